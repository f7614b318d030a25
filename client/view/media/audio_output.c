#include "client/view/media/audio_output.h"

#include <SDL.h>
#include <stdatomic.h>

#include "shared/clock.h"
#include "shared/log.h"

enum {
    BLOCK_SAMPLES = SC_SAMPLE_RATE / 50,
    DECODE_PERIOD_MS = 50,
    REOPEN_US = 10000000, /* A display's sound card may appear only once the display is switched on. */
};

struct sc_audio_output {
    sc_mixer *mixer;
    SDL_Thread *thread;
    SDL_sem *wake;
    atomic_bool stopping, open;
    /* Only the decoding thread uses the remaining fields. */
    SDL_AudioDeviceID device;
    int64_t reopen_us;
    bool warned;
};

static void on_samples_wanted(void *mixer, Uint8 *bytes, int size) {
    sc_mixer_render(mixer, (sc_sample *)bytes, (size_t)size / sizeof(sc_sample), sc_clock_monotonic_us());
}

static void close_device(sc_audio_output *output) {
    if (output->device) SDL_CloseAudioDevice(output->device);
    SDL_AudioQuit();
    output->device = 0;
    output->open = false;
}

/* Opening a device can take seconds, which is why it is not done on the thread that draws. */
static void open_device(sc_audio_output *output) {
    close_device(output);
    SDL_AudioSpec wanted = {.freq = SC_SAMPLE_RATE,
                            .format = AUDIO_F32SYS,
                            .channels = 2,
                            .samples = BLOCK_SAMPLES,
                            .callback = on_samples_wanted,
                            .userdata = output->mixer};
    if (SDL_AudioInit(NULL) == 0) output->device = SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0);
    output->reopen_us = sc_clock_monotonic_us() + REOPEN_US;
    output->open = output->device != 0;
    if (output->device) {
        sc_log_info("playing sound with %s", SDL_GetCurrentAudioDriver());
        SDL_PauseAudioDevice(output->device, 0);
    } else if (!output->warned) {
        sc_log_warning("there is no audio device, so the show plays silently (%s)", SDL_GetError());
    }
    output->warned = !output->device;
}

static int run_decoding(void *context) {
    sc_audio_output *output = context;
    while (!output->stopping) {
        bool lost = !output->device || SDL_GetAudioDeviceStatus(output->device) == SDL_AUDIO_STOPPED;
        if (lost && sc_clock_monotonic_us() >= output->reopen_us) open_device(output);
        if (!sc_mixer_decode(output->mixer)) SDL_SemWaitTimeout(output->wake, DECODE_PERIOD_MS);
    }
    close_device(output);
    return 0;
}

sc_audio_output *sc_audio_output_create(sc_mixer *mixer) {
    sc_audio_output *output = SC_NEW(sc_audio_output);
    output->mixer = mixer;
    output->wake = SDL_CreateSemaphore(0);
    output->thread = SDL_CreateThread(run_decoding, "sound", output);
    return output;
}

void sc_audio_output_destroy(sc_audio_output *output) {
    if (!output) return;
    output->stopping = true;
    SDL_SemPost(output->wake);
    SDL_WaitThread(output->thread, NULL);
    SDL_DestroySemaphore(output->wake);
    free(output);
}

bool sc_audio_output_is_open(const sc_audio_output *output) { return output->open; }

void sc_audio_output_wake(sc_audio_output *output) {
    if (!SDL_SemValue(output->wake)) SDL_SemPost(output->wake);
}
