/* Inside a player, time runs on through the laps of a loop: the frame at position p of lap n is at n * duration + p.
 * So the end of one lap and the start of the next are decoded as one run of frames, with no gap between them. */
#include "client/view/media/player.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "shared/clock.h"
#include "shared/memory.h"

enum {
    QUEUED_FRAMES = 4,
    /* A decoder that cannot keep up still hands over a late frame this often, so that the picture moves. */
    LATE_FRAME_PERIOD_US = 100000,
};
/* WebM rounds timestamps to milliseconds, so a frame is taken to be due this many seconds early. */
#define TIMESTAMP_SLACK 0.0006
/* A key frame must be this many seconds ahead of the decoder to be worth a seek. */
#define SHORTEST_SEEK 0.25

struct sc_video_player {
    sc_video_player_desc desc;
    pthread_t thread;
    bool started;
    sc_video_frame *current; /* Only the caller's thread uses this frame and the serial. */
    uint64_t serial;

    pthread_mutex_t lock; /* The lock guards the fields from here to `fault`. */
    pthread_cond_t changed;
    double target;
    bool went_back; /* The target has moved to before every frame that is held. */
    sc_video_frame *queue[QUEUED_FRAMES];
    size_t queued;
    double first_held; /* The player has, or will decode, every frame from this time on. */
    bool stopping, given_up;
    sc_error fault;

    /* Only the player's thread uses the remaining fields. */
    sc_video_decoder *decoder;
    sc_video_frame *pending; /* This frame waits for the next one, whose start is its end. */
    double lap_start, sought;
    int64_t published_us;
};

static void drop_queued(sc_video_player *player, size_t count) {
    for (size_t i = 0; i < count; i++) sc_video_frame_destroy(player->queue[i]);
    player->queued -= count;
    memmove(player->queue, player->queue + count, player->queued * sizeof(sc_video_frame *));
}

/* ---- The player's thread. It holds the lock except while it decodes. */

static void report_fault(sc_video_player *player, const char *message, bool fatal) {
    bool is_new = fatal || !*player->fault.message;
    if (!*player->fault.message) sc_error_set(&player->fault, "%s", message);
    player->given_up |= fatal;
    if (is_new) player->desc.wake(player->desc.context);
}

static double lap_start_of(const sc_video_player *player, double time) {
    return floor(time / player->desc.file.duration) * player->desc.file.duration;
}

static bool should_seek(const sc_video_player *player) {
    if (player->went_back) return true;
    if (!player->pending || player->target < player->pending->start + SHORTEST_SEEK) return false;
    double lap_start = lap_start_of(player, player->target);
    double key_frame = lap_start + sc_video_decoder_key_frame(player->decoder, player->target - lap_start);
    /* A file without an index may seem to have a key frame anywhere, so one seek is finished before the next. */
    return key_frame > fmax(player->pending->start, player->sought) + SHORTEST_SEEK;
}

static void seek(sc_video_player *player) {
    drop_queued(player, player->queued);
    sc_video_frame_destroy(player->pending);
    player->pending = NULL;
    player->went_back = false;
    player->first_held = player->sought = player->target;
    player->lap_start = lap_start_of(player, player->target);
    player->published_us = 0;
    pthread_mutex_unlock(&player->lock);
    sc_video_decoder_seek(player->decoder, player->sought - player->lap_start);
    pthread_mutex_lock(&player->lock);
}

/* Returns the next frame, going on into the next lap at the end of the file, or NULL if a whole lap has none. */
static sc_video_frame *read_frame(sc_video_player *player, bool *damaged) {
    sc_video_frame *frame = sc_video_decoder_read(player->decoder, damaged);
    bool wrapped = !frame;
    if (wrapped) {
        player->lap_start += player->desc.file.duration;
        sc_video_decoder_seek(player->decoder, 0);
        frame = sc_video_decoder_read(player->decoder, damaged);
    }
    if (!frame) return NULL;
    /* The first frame of a lap also covers any time before it, as does the first frame after a seek. */
    frame->start = player->lap_start + (wrapped ? 0 : fmin(frame->start, player->desc.file.duration));
    if (!player->pending) frame->start = fmin(frame->start, player->sought);
    return frame;
}

static bool is_worth_showing(const sc_video_player *player, const sc_video_frame *frame) {
    if (frame->end <= player->sought) return false;
    return frame->end > player->target || sc_clock_monotonic_us() - player->published_us > LATE_FRAME_PERIOD_US;
}

static void publish(sc_video_player *player, sc_video_frame *frame) {
    pthread_mutex_unlock(&player->lock);
    bool prepared = sc_video_decoder_prepare(player->decoder, frame);
    pthread_mutex_lock(&player->lock);
    if (!prepared) {
        sc_video_frame_destroy(frame);
        report_fault(player, "its pixels cannot be converted", true);
        return;
    }
    assert(player->queued < QUEUED_FRAMES);
    player->queue[player->queued++] = frame;
    player->published_us = sc_clock_monotonic_us();
    if (frame->start <= player->target) player->desc.wake(player->desc.context);
}

static void report_damage(sc_video_player *player, bool fatal) {
    double last_good = player->pending ? player->pending->start : player->sought;
    sc_error err;
    sc_error_set(&err, "it is damaged near %.1f s", last_good - lap_start_of(player, last_good));
    report_fault(player, err.message, fatal);
}

static void decode_frame(sc_video_player *player) {
    bool damaged = false;
    pthread_mutex_unlock(&player->lock);
    sc_video_frame *next = read_frame(player, &damaged);
    pthread_mutex_lock(&player->lock);
    if (damaged || !next) report_damage(player, !next);
    if (!next) return;
    sc_video_frame *frame = player->pending;
    player->pending = next;
    if (!frame) return;
    frame->end = next->start;
    if (frame->end > frame->start && is_worth_showing(player, frame))
        publish(player, frame);
    else
        sc_video_frame_destroy(frame);
}

static void *run_decoder(void *context) {
    sc_video_player *player = context;
    sc_error err;
    player->decoder = sc_video_decoder_open(player->desc.descriptor, player->desc.keep_yuv, &err);
    pthread_mutex_lock(&player->lock);
    if (!player->decoder) report_fault(player, err.message, true);
    while (!player->stopping && !player->given_up) {
        if (should_seek(player))
            seek(player);
        else if (player->queued < QUEUED_FRAMES)
            decode_frame(player);
        else
            pthread_cond_wait(&player->changed, &player->lock);
    }
    pthread_mutex_unlock(&player->lock);
    sc_video_frame_destroy(player->pending);
    sc_video_decoder_close(player->decoder);
    return NULL;
}

/* ---- The caller's thread. */

/* The end of the file shows its last frame, and not the first of the next lap. */
static double within_lap(const sc_video_player *player, double position) {
    return fmax(fmin(position + TIMESTAMP_SLACK, player->desc.file.duration - TIMESTAMP_SLACK), 0);
}

sc_video_player *sc_video_player_create(const sc_video_player_desc *desc, double position) {
    assert(desc->file.duration > 0);
    sc_video_player *player = SC_NEW(sc_video_player);
    player->desc = *desc;
    player->target = within_lap(player, position);
    player->went_back = true;
    pthread_mutex_init(&player->lock, NULL);
    pthread_cond_init(&player->changed, NULL);
    player->started = pthread_create(&player->thread, NULL, run_decoder, player) == 0;
    if (!player->started) report_fault(player, "no thread can be started for it", true);
    return player;
}

void sc_video_player_destroy(sc_video_player *player) {
    if (!player) return;
    pthread_mutex_lock(&player->lock);
    player->stopping = true;
    pthread_cond_signal(&player->changed);
    pthread_mutex_unlock(&player->lock);
    if (player->started) pthread_join(player->thread, NULL);
    drop_queued(player, player->queued);
    sc_video_frame_destroy(player->current);
    close(player->desc.descriptor);
    pthread_cond_destroy(&player->changed);
    pthread_mutex_destroy(&player->lock);
    free(player);
}

/* Only the caller's thread writes the target, so that thread may read it without the lock. */
double sc_video_player_distance(const sc_video_player *player, double position) {
    return remainder(within_lap(player, position) - player->target, player->desc.file.duration);
}

static bool covers(const sc_video_frame *frame, double time) {
    return frame && frame->start <= time && time < frame->end;
}

bool sc_video_player_has(sc_video_player *player, double position) {
    double time = player->target + sc_video_player_distance(player, position);
    bool found = covers(player->current, time);
    pthread_mutex_lock(&player->lock);
    for (size_t i = 0; i < player->queued; i++) found |= covers(player->queue[i], time);
    pthread_mutex_unlock(&player->lock);
    return found;
}

/* Makes the newest frame that is due the current one. */
static void take_due_frame(sc_video_player *player) {
    size_t due = 0;
    while (due < player->queued && player->queue[due]->start <= player->target) due++;
    if (!due) return;
    sc_video_frame_destroy(player->current);
    player->current = player->queue[due - 1];
    player->queue[due - 1] = NULL;
    drop_queued(player, due);
    player->first_held = player->current->start;
    player->serial++;
}

sc_shown_frame sc_video_player_show(sc_video_player *player, double position) {
    double target = player->target + sc_video_player_distance(player, position);
    pthread_mutex_lock(&player->lock);
    player->target = target;
    player->went_back |= target < player->first_held;
    if (!player->went_back) take_due_frame(player);
    bool covered = covers(player->current, target);
    sc_shown_frame shown = {player->current, player->serial, covered || player->given_up,
                            covered ? player->current->end - target : INFINITY};
    if (player->went_back || player->queued < QUEUED_FRAMES || !covered) pthread_cond_signal(&player->changed);
    pthread_mutex_unlock(&player->lock);
    return shown;
}

const char *sc_video_player_fault(sc_video_player *player) {
    pthread_mutex_lock(&player->lock);
    bool has_fault = *player->fault.message;
    pthread_mutex_unlock(&player->lock);
    return has_fault ? player->fault.message : NULL; /* The message is written only once. */
}
