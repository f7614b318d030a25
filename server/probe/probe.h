/* scenecast-probe examines one video or sound for the server. It is a program of its own so that a file which crashes
 * or stalls FFmpeg cannot stop the show, and so that the server does not load FFmpeg. */
#pragma once

#include "server/probe/report.h"
#include "shared/container.h"

/* Fails if no browser could play the file's codecs, and sets the report's warning if some could not. */
bool sc_probe_codecs(const sc_container *container, sc_media_report *report, sc_error *err);
/* Reads every packet to find the true duration, and fails if the file is cut off. *first gets the first video frame. */
bool sc_probe_packets(sc_container *container, sc_media_report *report, AVFrame *first, sc_error *err);
/* Returns the frame as an upright JPEG, and sets the report's width and height. */
sc_buffer *sc_probe_poster(const sc_container *container, const AVFrame *frame, sc_media_report *report, sc_error *err);
