/* The mixer plays sounds against the scene's clock, each starting on the sample that its tick names. It has no device
 * and no thread: one thread sets what should play, a second decodes, and a third takes the mixed samples. */
#pragma once

#include "client/core/media_list.h"
#include "client/view/media/decoder.h"

typedef struct sc_mixer sc_mixer;

typedef struct {
    int (*open)(void *context, sc_asset_id asset); /* This returns a new descriptor of a file that is held, or -1. */
    /* The decoding thread calls this hook when some or all of a file cannot be decoded. */
    void (*fault)(void *context, const sc_media_file *file, const char *message);
    void *context;
} sc_mixer_hooks;

sc_mixer *sc_mixer_create(sc_mixer_hooks hooks);
/* No other thread may still use the mixer. Accepts NULL. */
void sc_mixer_destroy(sc_mixer *mixer);

/* Makes the scene's sounds the ones that play, at `volume` times their own. Returns how many there are. */
size_t sc_mixer_set(sc_mixer *mixer, const sc_media_scene *scene, double volume, int64_t now_us);
/* Stops the voices of a file. The next sc_mixer_set opens it again. */
void sc_mixer_stop_file(sc_mixer *mixer, sc_asset_id asset);
/* Decodes a little for the sound that needs it most. Returns false if every sound has enough. */
bool sc_mixer_decode(sc_mixer *mixer);
/* Writes the next samples, which the device asks for at `now_us`. */
void sc_mixer_render(sc_mixer *mixer, sc_sample *samples, size_t count, int64_t now_us);
