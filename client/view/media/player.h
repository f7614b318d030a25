/* A video player decodes one file on a thread of its own, a few frames ahead of the position that it was last given.
 * It has no clock: when the position stands still, so does the thread. Call every function from one thread. */
#pragma once

#include "client/view/media/decoder.h"
#include "protocol/media_file.h"

typedef struct sc_video_player sc_video_player;

typedef struct {
    sc_media_file file;
    int descriptor; /* The player closes the descriptor. */
    bool keep_yuv;
    /* The player's thread calls this hook when a frame that is overdue has been decoded. */
    void (*wake)(void *context);
    void *context;
} sc_video_player_desc;

/* Starts decoding at the position. */
sc_video_player *sc_video_player_create(const sc_video_player_desc *desc, double position);
/* Accepts NULL. */
void sc_video_player_destroy(sc_video_player *player);

typedef struct {
    /* This is the frame for the position, or else the last one shown, or NULL. It is valid until the next call. */
    const sc_video_frame *frame;
    uint64_t serial;  /* The serial changes whenever the frame does. */
    bool exact;       /* The frame is the right one, or the right one will never come. */
    double remaining; /* An exact frame lasts this much longer, in the file's seconds. */
} sc_shown_frame;

/* Moves to a position from 0 to the file's duration. The player takes the start to follow the end, as in a loop. */
sc_shown_frame sc_video_player_show(sc_video_player *player, double position);
/* Returns how far the position is ahead of the player's, the shorter way round the loop. It is negative if behind. */
double sc_video_player_distance(const sc_video_player *player, double position);
/* Returns whether the player has decoded the frame for the position. */
bool sc_video_player_has(sc_video_player *player, double position);
/* Returns why some or all of the file could not be decoded, or NULL. */
const char *sc_video_player_fault(sc_video_player *player);
