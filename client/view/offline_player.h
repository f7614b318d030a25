/* The offline player plays a screen's offline list while the server is gone. It puts one item at a time on a stage of
 * its own, so the ordinary painters draw it. */
#pragma once

#include "client/view/offline_files.h"
#include "client/view/offline_image.h"

typedef struct {
    sc_msg_offline message; /* Its `items` point at the array below. */
    sc_offline_item items[SC_MAX_OFFLINE_ITEMS];
} sc_offline_playlist;

/* A slide is an item that is showing, or that is being made ready to. */
typedef struct {
    bool chosen;
    size_t index;
    sc_offline_item item;
    sc_offline_image stage; /* A clip's stage has a table and no image. */
    bool has_stage;
    sc_media media;
} sc_offline_slide;

typedef struct {
    sc_offline_files *files;
    /* A list from the server waits in `incoming` until one of its files is here, so there is always one that plays. */
    sc_offline_playlist list, incoming;
    bool has_incoming;
    bool has_files; /* Some item of the list can be played. */
    sc_offline_slide current, next;
    int64_t ends_us;
    uint32_t last_take;
    sc_listed_media media[2];
} sc_offline_player;

/* Starts with the list that an earlier run kept. The player must not move in memory. */
void sc_offline_player_init(sc_offline_player *player, const sc_offline_files_desc *desc);
/* A zeroed player may be finished. */
void sc_offline_player_finish(sc_offline_player *player);
/* Takes an `offline` message, as it was encoded. */
void sc_offline_player_receive(sc_offline_player *player, sc_bytes message);

/* Fetches what the list lacks. Call it at least once a second. */
void sc_offline_player_keep_up(sc_offline_player *player, bool online);
/* Plays up to now, or stops. Returns whether the picture has changed, and brings *next_us forward if need be. */
bool sc_offline_player_advance(sc_offline_player *player, bool playing, int64_t now_us, int64_t *next_us);

static inline bool sc_offline_player_is_showing(const sc_offline_player *player) { return player->current.has_stage; }
/* These two are for a player that is showing. */
sc_pane sc_offline_player_pane(sc_offline_player *player);
sc_media_scene sc_offline_player_media(sc_offline_player *player, int64_t now_us);
