/* Examines a video or a sound in a child process, under limits of time and memory, so the file need not be trusted. */
#pragma once

#include <stdatomic.h>

#include "server/probe/report.h"

typedef struct {
    sc_media_report report; /* Its warning names the file and gives the command that converts it. */
    sc_bytes checksums;     /* These suit sc_verified_file_create. */
    sc_bytes poster;        /* The poster is an upright JPEG, and is empty for a sound. */
    sc_buffer *reply;       /* The two fields above point into this. */
} sc_probed_media;

/* Reads the whole file at `real_path`, so it blocks for a while; any thread may call it. `name` stands for the file in
 * messages. An error says why the file cannot be used and how to convert it. `cancelled` may be NULL. */
bool sc_media_probe(const char *real_path, const char *name, const atomic_bool *cancelled, sc_probed_media *probed,
                    sc_error *err);
void sc_probed_media_finish(sc_probed_media *probed);

/* Returns whether a name ends as those of videos and sounds do, including the kinds that cannot be played. */
bool sc_media_has_ending(const char *name);
