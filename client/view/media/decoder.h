/* The decoders are the viewer's only contact with FFmpeg. In a build without it, opening either kind fails. A decoder
 * belongs to one thread, and borrows the file's descriptor. Positions are in seconds. */
#pragma once

#include "client/view/draw/device.h"
#include "shared/error.h"

/* ---- Video. */

typedef struct {
    double start, end;        /* The frame shows from `start` until just before `end`. Only the player knows the end. */
    int turns;                /* This many quarter turns clockwise make the picture upright. */
    sc_video_picture picture; /* The picture is valid after sc_video_decoder_prepare. */
    struct AVFrame *decoded;
    uint32_t *rgb;
} sc_video_frame;

/* Accepts NULL. Any thread may destroy a frame, even after its decoder has been closed. */
void sc_video_frame_destroy(sc_video_frame *frame);

typedef struct sc_video_decoder sc_video_decoder;

/* Tries a hardware decoder first. Frames stay YUV where possible if `keep_yuv` is set, and are otherwise made RGB. */
sc_video_decoder *sc_video_decoder_open(int descriptor, bool keep_yuv, sc_error *err);
/* Accepts NULL. */
void sc_video_decoder_close(sc_video_decoder *decoder);
/* Goes to the last key frame at or before the position. */
void sc_video_decoder_seek(sc_video_decoder *decoder, double position);
/* Returns the position that a seek would go to, or `position` itself if the file does not say. */
double sc_video_decoder_key_frame(const sc_video_decoder *decoder, double position);
/* Returns the next frame, or NULL at the end. Damage is skipped up to the next key frame, and sets *damaged. */
sc_video_frame *sc_video_decoder_read(sc_video_decoder *decoder, bool *damaged);
/* Fills in the frame's picture. This is a separate step because it is costly, and skipped frames do not need it. */
bool sc_video_decoder_prepare(sc_video_decoder *decoder, sc_video_frame *frame);

/* ---- Audio, which is always converted to stereo at one rate. */

enum { SC_SAMPLE_RATE = 48000 };
typedef struct {
    float left, right;
} sc_sample;

typedef struct sc_audio_decoder sc_audio_decoder;

sc_audio_decoder *sc_audio_decoder_open(int descriptor, sc_error *err);
/* Accepts NULL. */
void sc_audio_decoder_close(sc_audio_decoder *decoder);
/* Writes `count` samples from sample number `first` on, with silence where the file has none. Reading on from the last
 * call needs no seek. Returns false if some of the samples were lost to damage. */
bool sc_audio_decoder_read(sc_audio_decoder *decoder, int64_t first, sc_sample *samples, size_t count);
