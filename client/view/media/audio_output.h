/* The audio output connects a mixer to the sound card through SDL, and runs the thread that decodes for it. */
#pragma once

#include "client/view/media/mixer.h"

typedef struct sc_audio_output sc_audio_output;

/* Starts at once, and opens the device in the background. Without a device the viewer is silent, and tries again now
 * and then. The mixer must outlive the output. */
sc_audio_output *sc_audio_output_create(sc_mixer *mixer);
/* Accepts NULL. */
void sc_audio_output_destroy(sc_audio_output *output);
/* Returns whether a device is taking samples. */
bool sc_audio_output_is_open(const sc_audio_output *output);
/* Tells the decoding thread that the mixer's sounds have changed. */
void sc_audio_output_wake(sc_audio_output *output);
