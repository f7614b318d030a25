/* The media list gathers the videos and sounds that a session knows of: those on its stages, those in frames that have
 * yet to be played, and those that are preloaded. A viewer plays from it, and the server hears when their files are
 * held. */
#pragma once

#include "protocol/mirror.h"

typedef enum {
    SC_MEDIA_ON_STAGE,
    /* The media's frame has not been played yet, so a viewer can prepare it. A cue of A.sound is only ever this. */
    SC_MEDIA_UPCOMING,
    SC_MEDIA_PRELOADED, /* Only the media's file is set. */
} sc_media_role;

typedef struct {
    sc_media media;
    sc_media_role role;
    uint32_t stream;
    uint64_t named_tick; /* The server counts the file as needed from this tick on. */
    double volume;
} sc_listed_media;

/* A media scene is all that a viewer needs in order to play the media of one instant. Its times are in the scene's
 * seconds, which are ticks divided by `hz`. */
typedef struct {
    const sc_listed_media *items;
    size_t count;
    bool timed; /* The clock is known and belongs to the picture. Otherwise videos stand still and sounds are silent. */
    int hz;
    double time;                /* This is the instant that is shown. It runs on while no frame comes. */
    double server_time;         /* This is the estimate of the server's own time. */
    double delay;               /* The picture is meant to be this far behind the server. */
    double volume, audio_delay; /* These are the screen's settings. */
} sc_media_scene;

typedef struct {
    bool held;   /* The viewer has the file. */
    bool failed; /* The file could not be downloaded, or not all of it could be decoded. */
} sc_media_status;

/* This hook starts loading a file if need be, and returns its status. */
typedef sc_media_status sc_media_status_hook(void *context, const sc_media_file *file);

typedef SC_ARRAY(sc_listed_media) sc_media_items;

/* A zeroed list is empty. */
typedef struct {
    sc_media_items upcoming, preloaded; /* These two change as messages arrive. */
    sc_media_items items;               /* These were gathered by the last update. */
    bool in_use;                        /* Some message has named media, so the mirrors are worth searching. */
    bool has_missing;
    uint64_t first_missing_tick; /* While `has_missing` is set, this is the first tick whose files are not all held. */
    uint64_t newest_tick;        /* This is the last tick that named a file which the list did not have. */
    uint32_t failed;
} sc_media_list;

void sc_media_list_finish(sc_media_list *list);
/* Forgets the frames of an earlier connection. After a new run, ticks count from 0 again. */
void sc_media_list_restart(sc_media_list *list, bool new_run);
/* Notes the media in a frame that has arrived. Cues from before `view_tick` were meant for earlier viewers. */
void sc_media_list_add_frame(sc_media_list *list, sc_bytes frame, uint32_t stream, uint64_t tick, uint64_t view_tick);
/* Replaces the previous list of preloads. */
void sc_media_list_preload(sc_media_list *list, const sc_media_file *files, size_t count, uint64_t tick);

/* Gathers the items from the shown mirrors, either of which may be NULL, and asks the hook about each one's file. The
 * scene's times must be set, and its items are valid until the next update. */
void sc_media_list_update(sc_media_list *list, sc_mirror *const mirrors[2], sc_media_scene *scene,
                          sc_media_status_hook *status, void *context);
