#include "client/view/media/mixer.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "protocol/timing.h"
#include "shared/geometry.h"

enum {
    RING_SAMPLES = 32768,
    CHUNK_SAMPLES = 4096,
    HISTORY_SAMPLES = 2, /* Interpolation reads this many samples on each side of a position. */
};
#define LEAST_DELAY (SC_LEAST_SOUND_DELAY_US / 1e6)
/* The mixer counts samples, and follows the scene's clock by running at most this fraction fast or slow. */
#define MOST_SLEW (SC_SOUND_SLEW_PPM / 1e6)
/* The error of the mixer's clock is averaged over this many seconds, since a device asks for samples in bursts. */
#define SMOOTHING_SECONDS 0.5
/* The mixer's clock jumps when its average error passes the first figure, or its momentary error the second. */
#define JUMP_SECONDS (SC_SOUND_JUMP_US / 1e6)
#define SUDDEN_JUMP_SECONDS 1.0
#define SILENCE_SECONDS (SC_SOUND_SILENCE_US / 1e6)
#define LATEST_CUE_SECONDS (SC_LATEST_CUE_US / 1e6)

/* A voice plays one take of one node. Its ring holds `count` samples from number `first` on, and in a loop the file's
 * first sample follows its last. */
typedef struct {
    sc_media media;
    uint32_t stream;
    double start;       /* The take began at this time, in the scene's seconds. */
    double anchor_time; /* The media's position is for this time. */
    double stop;        /* The voice stops at this time, which is infinite while the scene still lists it. */
    float gain, volume; /* The gain moves to the volume within one block, so that a change makes no click. */
    bool listed, faulty;
    int64_t length, first;
    size_t head, count;
    sc_sample ring[RING_SAMPLES];
    int descriptor; /* Only the decoding thread uses this and the decoder, and only it frees a voice. */
    sc_audio_decoder *decoder;
} mixer_voice;

struct sc_mixer {
    sc_mixer_hooks hooks;
    pthread_mutex_t lock; /* The lock guards everything else. It is never held while decoding. */
    SC_ARRAY(mixer_voice *) voices;
    double offset;     /* The scene's time should be this far ahead of the local time. */
    double time;       /* This is the scene's time of the next sample. */
    double error;      /* This is the average of how far `time` is behind where it should be. */
    double held_back;  /* This is the screen's `audio_delay`, which `offset` and `time` include. */
    double silent_for; /* No voice has played for this many seconds. */
};

sc_mixer *sc_mixer_create(sc_mixer_hooks hooks) {
    sc_mixer *mixer = SC_NEW(sc_mixer);
    mixer->hooks = hooks;
    mixer->silent_for = INFINITY;
    pthread_mutex_init(&mixer->lock, NULL);
    return mixer;
}

static void destroy_voice(mixer_voice *voice) {
    sc_audio_decoder_close(voice->decoder);
    close(voice->descriptor);
    free(voice);
}

void sc_mixer_destroy(sc_mixer *mixer) {
    if (!mixer) return;
    for (size_t i = 0; i < mixer->voices.count; i++) destroy_voice(mixer->voices.items[i]);
    free(mixer->voices.items);
    pthread_mutex_destroy(&mixer->lock);
    free(mixer);
}

/* Returns the number of the sample that plays at a time. It may lie outside the file, and is not wrapped. */
static double sample_at(const mixer_voice *voice, double time) {
    return (voice->media.position + (time - voice->anchor_time) * voice->media.rate) * SC_SAMPLE_RATE;
}

static int64_t wrapped(const mixer_voice *voice, int64_t sample) {
    return voice->media.loop ? (sample % voice->length + voice->length) % voice->length : sample;
}

static bool is_over(const mixer_voice *voice, double time) {
    return time >= voice->stop || (!voice->media.loop && sample_at(voice, time) >= (double)voice->length);
}

/* ---- Setting what plays. */

/* A server that restarts counts its takes and streams afresh, so the file is compared too. */
static mixer_voice *find_voice(const sc_mixer *mixer, const sc_listed_media *item) {
    for (size_t i = 0; i < mixer->voices.count; i++) {
        mixer_voice *voice = mixer->voices.items[i];
        if (voice->media.take == item->media.take && voice->stream == item->stream && voice->stop == INFINITY &&
            sc_asset_id_equal(voice->media.file.asset, item->media.file.asset))
            return voice;
    }
    return NULL;
}

static mixer_voice *add_voice(sc_mixer *mixer, const sc_listed_media *item, double start) {
    size_t playing = 0;
    for (size_t i = 0; i < mixer->voices.count; i++) playing += !is_over(mixer->voices.items[i], start);
    bool has_room = playing < SC_MAX_PLAYING_SOUNDS && mixer->voices.count < 4 * (size_t)SC_MAX_PLAYING_SOUNDS;
    int descriptor = has_room ? mixer->hooks.open(mixer->hooks.context, item->media.file.asset) : -1;
    if (descriptor < 0) return NULL;
    mixer_voice *voice = SC_NEW(mixer_voice);
    voice->media = item->media;
    voice->stream = item->stream;
    voice->start = voice->anchor_time = start;
    voice->stop = INFINITY;
    voice->gain = -1;
    voice->length = SC_MAX(llround(item->media.file.duration * SC_SAMPLE_RATE), 1);
    voice->descriptor = descriptor;
    SC_PUSH(mixer->voices, voice);
    return voice;
}

static void set_voice(sc_mixer *mixer, const sc_listed_media *item, const sc_media_scene *scene, double volume) {
    double time = (double)item->media.tick / scene->hz;
    mixer_voice *voice = find_voice(mixer, item);
    if (voice && item->role == SC_MEDIA_UPCOMING) {
        voice->listed = true;
        return;
    }
    double late = mixer->time - time;
    if (item->media.once && late > 0 && late < LATEST_CUE_SECONDS) time = mixer->time + LEAST_DELAY / 2;
    /* A sound that has ended still has its node, and one that cannot be heard need not be decoded. */
    bool ended = !item->media.loop &&
                 item->media.position + (mixer->time - time) * item->media.rate >= item->media.file.duration;
    if (!voice && (ended || volume * item->volume <= 0 || !(voice = add_voice(mixer, item, time)))) return;
    if (voice->media.loop != item->media.loop) voice->count = 0;
    voice->media = item->media;
    voice->anchor_time = time;
    voice->volume = (float)(volume * item->volume);
    voice->listed = true;
}

size_t sc_mixer_set(sc_mixer *mixer, const sc_media_scene *scene, double volume, int64_t now_us) {
    pthread_mutex_lock(&mixer->lock);
    double now = (double)now_us / 1e6;
    if (scene->timed) {
        mixer->offset = scene->server_time - fmax(scene->delay, LEAST_DELAY) - scene->audio_delay - now;
        /* A new `audio_delay` applies at once, because somebody sets it by ear and slewing would take a minute. */
        mixer->time -= scene->audio_delay - mixer->held_back;
        mixer->held_back = scene->audio_delay;
    }
    /* Without a device nothing else moves the time on, and voices would never end. */
    if (fabs(now + mixer->offset - mixer->time) > SUDDEN_JUMP_SECONDS) mixer->time = now + mixer->offset;
    for (size_t i = 0; i < mixer->voices.count; i++) mixer->voices.items[i]->listed = false;
    for (size_t i = 0; scene->timed && i < scene->count; i++) {
        const sc_listed_media *item = &scene->items[i];
        if (item->role != SC_MEDIA_PRELOADED && item->media.file.has_audio && item->media.rate > 0)
            set_voice(mixer, item, scene, volume);
    }
    /* Sound may run behind the picture, so a voice that the scene has dropped plays on to the time of that change. */
    double dropped_at =
        scene->timed ? fmin(ceil(scene->time * scene->hz) / scene->hz, mixer->time + 2 * SC_MAX_AUDIO_DELAY_SECONDS)
                     : -INFINITY;
    for (size_t i = 0; i < mixer->voices.count; i++)
        if (!mixer->voices.items[i]->listed && !(mixer->voices.items[i]->media.once && scene->timed))
            mixer->voices.items[i]->stop = fmin(mixer->voices.items[i]->stop, dropped_at);
    size_t count = mixer->voices.count;
    pthread_mutex_unlock(&mixer->lock);
    return count;
}

void sc_mixer_stop_file(sc_mixer *mixer, sc_asset_id asset) {
    pthread_mutex_lock(&mixer->lock);
    for (size_t i = 0; i < mixer->voices.count; i++) {
        mixer_voice *voice = mixer->voices.items[i];
        /* A cue plays out, since opening it again would repeat it. */
        if (!voice->media.once && sc_asset_id_equal(voice->media.file.asset, asset)) voice->stop = -INFINITY;
    }
    pthread_mutex_unlock(&mixer->lock);
}

/* ---- Decoding. */

/* Drops the samples that have been played. If the ring does not hold the next one, it is emptied and moved there. */
static void move_ring(mixer_voice *voice, double time) {
    int64_t next = (int64_t)floor(sample_at(voice, fmax(time, voice->start))) - HISTORY_SAMPLES;
    next = wrapped(voice, SC_MAX(next, 0));
    int64_t played = wrapped(voice, next - voice->first);
    /* A change of rate may set the position back a little, which is not worth a seek. */
    int64_t early = wrapped(voice, voice->first - next);
    if (voice->count && early > 0 && early < CHUNK_SAMPLES && (played < 0 || played > early)) return;
    if (played < 0 || played > (int64_t)voice->count) played = (int64_t)voice->count;
    voice->head = (voice->head + (size_t)played) % RING_SAMPLES;
    voice->count -= (size_t)played;
    voice->first = next;
}

static bool needs_samples(const mixer_voice *voice) {
    bool at_end = !voice->media.loop && voice->first + (int64_t)voice->count >= voice->length;
    return !at_end && voice->count + CHUNK_SAMPLES <= RING_SAMPLES && (voice->decoder || !voice->faulty);
}

static void decode_chunk(sc_mixer *mixer, mixer_voice *voice) {
    sc_media_file file = voice->media.file;
    int64_t first = wrapped(voice, voice->first + (int64_t)voice->count);
    size_t count = (size_t)SC_MIN(voice->length - first, (int64_t)CHUNK_SAMPLES);
    pthread_mutex_unlock(&mixer->lock);
    sc_sample chunk[CHUNK_SAMPLES];
    sc_error err;
    if (!voice->decoder) voice->decoder = sc_audio_decoder_open(voice->descriptor, &err);
    bool whole = voice->decoder && sc_audio_decoder_read(voice->decoder, first, chunk, count);
    if (!whole && voice->decoder)
        sc_error_set(&err, "its sound is damaged near %.1f s", (double)first / SC_SAMPLE_RATE);
    if (!whole && !voice->faulty) mixer->hooks.fault(mixer->hooks.context, &file, err.message);
    pthread_mutex_lock(&mixer->lock);
    voice->faulty |= !whole;
    /* Only this thread moves a ring, but another may have emptied it meanwhile. */
    if (!voice->decoder || first != wrapped(voice, voice->first + (int64_t)voice->count)) return;
    for (size_t i = 0; i < count; i++) voice->ring[(voice->head + voice->count++) % RING_SAMPLES] = chunk[i];
}

bool sc_mixer_decode(sc_mixer *mixer) {
    pthread_mutex_lock(&mixer->lock);
    mixer_voice *neediest = NULL, *finished = NULL;
    for (size_t i = 0; i < mixer->voices.count; i++) {
        mixer_voice *voice = mixer->voices.items[i];
        if (is_over(voice, mixer->time) || voice->stop <= voice->start) {
            /* A cue stays for as long as it is listed, or it would be taken for a late one and played again. */
            if (!voice->media.once || !voice->listed) finished = voice;
            continue;
        }
        move_ring(voice, mixer->time);
        if (needs_samples(voice) && (!neediest || voice->count < neediest->count)) neediest = voice;
    }
    if (finished) SC_DROP(mixer->voices, finished);
    if (neediest) decode_chunk(mixer, neediest);
    pthread_mutex_unlock(&mixer->lock);
    if (!finished) return neediest != NULL;
    destroy_voice(finished);
    return true;
}

/* ---- Mixing. */

/* Returns how many of the scene's seconds each sample of the next block takes. */
static double follow_clock(sc_mixer *mixer, double seconds, int64_t now_us) {
    double error = (double)now_us / 1e6 + mixer->offset - mixer->time;
    mixer->error += (error - mixer->error) * fmin(seconds / SMOOTHING_SECONDS, 1);
    bool sudden = fabs(error) > SUDDEN_JUMP_SECONDS || mixer->silent_for == INFINITY;
    if (sudden || fabs(mixer->error) > JUMP_SECONDS || mixer->silent_for > SILENCE_SECONDS) {
        mixer->time += sudden ? error : mixer->error;
        mixer->error = 0;
    }
    mixer->silent_for = fmin(mixer->silent_for, 2 * SILENCE_SECONDS) + seconds;
    return (1 + sc_clamp(mixer->error / 10, -MOST_SLEW, MOST_SLEW)) / SC_SAMPLE_RATE;
}

static sc_sample ring_sample(const mixer_voice *voice, int64_t index) {
    bool held = index >= 0 && index < (int64_t)voice->count;
    return held ? voice->ring[(voice->head + (size_t)index) % RING_SAMPLES] : (sc_sample){0};
}

/* This is the Catmull-Rom spline from b to c. A straight line would dull the treble as the fraction drifts. */
static float interpolate(float a, float b, float c, float d, float t) {
    return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static void mix_voice(mixer_voice *voice, double time, double step, sc_sample *samples, size_t count) {
    if (voice->gain < 0) voice->gain = voice->volume;
    /* A voice fades out over the block in which it stops. */
    float goal = time + step * (double)count >= voice->stop ? 0 : voice->volume;
    double from = sample_at(voice, fmax(time, voice->start));
    int64_t base = (int64_t)floor(from) - wrapped(voice, (int64_t)floor(from) - voice->first);
    for (size_t i = 0; i < count; i++, time += step) {
        if (time < voice->start) continue;
        double exact = sample_at(voice, time) - (double)base;
        int64_t at = (int64_t)floor(exact);
        sc_sample a = ring_sample(voice, at - 1), b = ring_sample(voice, at);
        sc_sample c = ring_sample(voice, at + 1), d = ring_sample(voice, at + 2);
        float t = (float)(exact - (double)at), gain = voice->gain + (goal - voice->gain) * (float)i / (float)count;
        samples[i].left += gain * interpolate(a.left, b.left, c.left, d.left, t);
        samples[i].right += gain * interpolate(a.right, b.right, c.right, d.right, t);
    }
    voice->gain = goal;
}

/* A NaN, which a floating-point file may hold, becomes silence. */
static float clipped(float value) { return isnan(value) ? 0 : fminf(fmaxf(value, -1), 1); }

void sc_mixer_render(sc_mixer *mixer, sc_sample *samples, size_t count, int64_t now_us) {
    memset(samples, 0, count * sizeof *samples);
    pthread_mutex_lock(&mixer->lock);
    double step = follow_clock(mixer, (double)count / SC_SAMPLE_RATE, now_us), end = mixer->time + step * (double)count;
    for (size_t i = 0; i < mixer->voices.count; i++) {
        mixer_voice *voice = mixer->voices.items[i];
        if (is_over(voice, mixer->time)) continue;
        mixer->silent_for = 0;
        if (voice->start < end) mix_voice(voice, mixer->time, step, samples, count);
    }
    mixer->time = end;
    pthread_mutex_unlock(&mixer->lock);
    for (size_t i = 0; i < count; i++) samples[i] = (sc_sample){clipped(samples[i].left), clipped(samples[i].right)};
}
