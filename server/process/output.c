#include "server/process/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "server/net/worker.h"
#include "shared/memory.h"

enum { QUEUE_BYTES = 1024 * 1024, STREAM_COUNT = 2, STOP_WAIT_S = 1, ABORT_WAIT_MS = 200 };

/* The program writes into a pipe. One thread always empties it into the queue, and another empties the queue into the
 * real descriptor, blocking as long as it must. */
typedef struct {
    int descriptor, real, pipe;
    pthread_t reader, writer;
    pthread_mutex_t lock;
    pthread_cond_t filled;
    char queue[QUEUE_BYTES];
    size_t first, size, dropped_lines;
    bool running, dropping, ended;
} output_stream;

struct sc_output {
    output_stream streams[STREAM_COUNT];
};

static void enqueue(output_stream *s, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) s->queue[(s->first + s->size++) % QUEUE_BYTES] = bytes[i];
}

/* Queues or drops a piece of output, which ends at a newline or at the end of a read. */
static void take_piece(output_stream *s, const char *piece, size_t size) {
    bool ends_line = piece[size - 1] == '\n';
    if (s->size + size > QUEUE_BYTES - PIPE_BUF) s->dropping = true;
    if (!s->dropping) {
        enqueue(s, piece, size);
    } else if (ends_line) {
        s->dropped_lines++;
        s->dropping = false;
    }
}

static void *read_pipe(void *argument) {
    output_stream *s = argument;
    for (bool ended = false; !ended;) {
        char bytes[16 * PIPE_BUF];
        ssize_t got = read(s->pipe, bytes, sizeof bytes);
        ended = got == 0 || (got < 0 && errno != EINTR);
        pthread_mutex_lock(&s->lock);
        for (ssize_t at = 0, size; at < got; at += size) {
            const char *newline = memchr(bytes + at, '\n', (size_t)(got - at));
            size = newline ? newline + 1 - (bytes + at) : got - at;
            take_piece(s, bytes + at, (size_t)size);
        }
        s->ended = ended;
        pthread_cond_signal(&s->filled);
        pthread_mutex_unlock(&s->lock);
    }
    return NULL;
}

/* Removes the `written` bytes from the queue and waits for more. Returns how many are contiguous from s->first, or 0
 * when the stream has ended. */
static size_t wait_for_output(output_stream *s, size_t written) {
    pthread_mutex_lock(&s->lock);
    s->first = (s->first + written) % QUEUE_BYTES;
    s->size -= written;
    if (!s->size && s->dropped_lines) {
        char note[128];
        int size = snprintf(note, sizeof note, "warning: %zu lines were dropped: nothing was reading them\n",
                            s->dropped_lines);
        enqueue(s, note, (size_t)size);
        s->dropped_lines = 0;
    }
    if (!s->size) s->first = 0; /* Starting again at the front keeps few pages of memory in use. */
    while (!s->size && !s->ended) pthread_cond_wait(&s->filled, &s->lock);
    size_t run = SC_MIN(s->size, QUEUE_BYTES - s->first);
    pthread_mutex_unlock(&s->lock);
    return run;
}

static void *write_queue(void *argument) {
    output_stream *s = argument;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    for (size_t run, done = 0; (run = wait_for_output(s, done));) {
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        ssize_t written = write(s->real, s->queue + s->first, run);
        bool again = written < 0 && (errno == EINTR || errno == EAGAIN);
        if (again) poll(&(struct pollfd){s->real, POLLOUT, 0}, 1, -1);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        done = written >= 0 ? (size_t)written : again ? 0 : run;
    }
    return NULL;
}

static void start_stream(output_stream *s, int descriptor) {
    struct stat status;
    int ends[2];
    if (fstat(descriptor, &status) != 0 || pipe2(ends, O_CLOEXEC) != 0) return;
    s->descriptor = descriptor;
    s->pipe = ends[0];
    s->real = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    pthread_mutex_init(&s->lock, NULL);
    pthread_cond_init(&s->filled, NULL);
    bool reading = s->real >= 0 && sc_thread_start(&s->reader, read_pipe, s) == 0;
    s->running = reading && sc_thread_start(&s->writer, write_queue, s) == 0;
    if (s->running) dup2(ends[1], descriptor);
    close(ends[1]);
    if (s->running) return;
    if (reading) pthread_join(s->reader, NULL);
    if (s->real >= 0) close(s->real);
    close(s->pipe);
}

/* The lines logged just before an abort matter most, so this gives them time to leave the pipe. */
static void wait_before_abort(int number) {
    nanosleep(&(struct timespec){.tv_nsec = ABORT_WAIT_MS * 1000000L}, NULL);
    raise(number);
}

/* A scene's os.exit ends the process without a call of sc_output_stop. */
static void finish_at_exit(int status, void *output) {
    (void)status;
    sc_output_stop(output);
    free(output);
}

sc_output *sc_output_start(void) {
    sc_output *output = SC_NEW(sc_output);
    on_exit(finish_at_exit, output);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = wait_before_abort, .sa_flags = SA_RESETHAND}, NULL);
    fflush(stdout);
    start_stream(&output->streams[0], STDOUT_FILENO);
    start_stream(&output->streams[1], STDERR_FILENO);
    return output;
}

/* Joins a thread, and returns false if it had to be cancelled. */
static bool join_soon(pthread_t thread) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STOP_WAIT_S;
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0) return true;
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    return false;
}

static void stop_stream(output_stream *s) {
    s->running = false;
    dup2(s->real, s->descriptor);
    if (!join_soon(s->reader)) { /* A child process of the scene still holds the pipe. */
        pthread_mutex_lock(&s->lock);
        s->ended = true;
        pthread_cond_signal(&s->filled);
        pthread_mutex_unlock(&s->lock);
    }
    join_soon(s->writer);
    close(s->real);
    close(s->pipe);
}

void sc_output_stop(sc_output *output) {
    if (!output) return;
    fflush(stdout);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        if (output->streams[i].running) stop_stream(&output->streams[i]);
}
