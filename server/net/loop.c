#include "server/net/loop.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include <uv.h>

#include "shared/clock.h"
#include "shared/memory.h"

struct sc_watch {
    uv_poll_t poll;
    int events;
    void (*ready)(void *context);
    void (*socket_ready)(void *context, bool readable, bool writable); /* A watch has one of the two callbacks. */
    void *context;
};

struct sc_loop {
    uv_loop_t uv;
    uv_async_t waker;
    uv_timer_t seconds;
    int alarm; /* This is a timerfd, because libuv's own timers count only milliseconds. */
    sc_watch *alarm_watch;
    int64_t alarm_us; /* The timerfd is set to this time. */
    bool woken;
    void (*each_second)(void *context);
    void *context;
};

static void on_event(uv_poll_t *poll, int status, int events) {
    sc_watch *watch = poll->data;
    /* libuv stops watching after an error. On a datagram socket the error is temporary, and the next read clears it. */
    if (status < 0) {
        uv_poll_start(poll, watch->events, on_event);
        events = UV_READABLE | UV_WRITABLE;
    }
    if (watch->ready)
        watch->ready(watch->context);
    else
        watch->socket_ready(watch->context, events & UV_READABLE, events & UV_WRITABLE);
}

void sc_watch_set_events(sc_watch *watch, bool readable, bool writable) {
    int events = (readable ? UV_READABLE : 0) | (writable ? UV_WRITABLE : 0);
    if (events == watch->events) return;
    watch->events = events;
    uv_poll_start(&watch->poll, events, on_event);
}

sc_watch *sc_loop_watch(sc_loop *loop, int descriptor, void (*ready)(void *context), void *context) {
    sc_watch *watch = SC_NEW(sc_watch);
    *watch = (sc_watch){.ready = ready, .context = context};
    if (uv_poll_init(&loop->uv, &watch->poll, descriptor) != 0) {
        free(watch);
        return NULL;
    }
    watch->poll.data = watch;
    sc_watch_set_events(watch, true, false);
    return watch;
}

sc_watch *sc_loop_watch_socket(sc_loop *loop, int descriptor,
                               void (*ready)(void *context, bool readable, bool writable), void *context) {
    sc_watch *watch = sc_loop_watch(loop, descriptor, NULL, context);
    if (watch) watch->socket_ready = ready;
    return watch;
}

static void free_watch(uv_handle_t *handle) { free(handle->data); }

void sc_watch_cancel(sc_watch *watch) {
    if (watch) uv_close((uv_handle_t *)&watch->poll, free_watch);
}

static void on_wake(uv_async_t *waker) { ((sc_loop *)waker->data)->woken = true; }

static void on_second(uv_timer_t *timer) {
    sc_loop *loop = timer->data;
    loop->each_second(loop->context);
}

/* An alarm only has to end the wait. Setting the timerfd again clears it. */
static void on_alarm(void *context) { (void)context; }

static void set_alarm(sc_loop *loop, int64_t deadline_us) {
    if (loop->alarm_us == deadline_us) return;
    struct itimerspec when = {.it_value = {deadline_us / 1000000, deadline_us % 1000000 * 1000}};
    timerfd_settime(loop->alarm, TFD_TIMER_ABSTIME, &when, NULL);
    loop->alarm_us = deadline_us;
}

sc_loop *sc_loop_create(void (*each_second)(void *context), void *context, sc_error *err) {
    sc_loop *loop = SC_NEW(sc_loop);
    *loop = (sc_loop){.each_second = each_second, .context = context};
    int status = uv_loop_init(&loop->uv);
    if (status == 0 && (status = uv_async_init(&loop->uv, &loop->waker, on_wake)) != 0) uv_loop_close(&loop->uv);
    if (status != 0) {
        sc_error_set(err, "cannot start the event loop: %s", uv_strerror(status));
        free(loop);
        return NULL;
    }
    uv_timer_init(&loop->uv, &loop->seconds);
    loop->waker.data = loop->seconds.data = loop;
    uv_timer_start(&loop->seconds, on_second, 1000, 1000);
    loop->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (loop->alarm >= 0) loop->alarm_watch = sc_loop_watch(loop, loop->alarm, on_alarm, NULL);
    if (loop->alarm_watch) return loop;
    sc_error_set(err, "cannot start the event loop's timer: %s", strerror(errno));
    sc_loop_destroy(loop);
    return NULL;
}

void sc_loop_destroy(sc_loop *loop) {
    if (!loop) return;
    sc_watch_cancel(loop->alarm_watch);
    uv_close((uv_handle_t *)&loop->waker, NULL);
    uv_close((uv_handle_t *)&loop->seconds, NULL);
    uv_run(&loop->uv, UV_RUN_NOWAIT); /* This finishes closing the handles. */
    uv_loop_close(&loop->uv);
    if (loop->alarm >= 0) close(loop->alarm);
    free(loop);
}

bool sc_loop_poll(sc_loop *loop, int64_t deadline_us) {
    bool waiting = sc_clock_monotonic_us() < deadline_us;
    if (waiting) set_alarm(loop, deadline_us);
    uv_run(&loop->uv, waiting ? UV_RUN_ONCE : UV_RUN_NOWAIT);
    bool woken = loop->woken;
    loop->woken = false;
    return woken;
}

void sc_loop_wake(sc_loop *loop) { uv_async_send(&loop->waker); }
