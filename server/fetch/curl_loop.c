#include "server/fetch/curl_loop.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "shared/memory.h"

enum { MAX_IDLE_CONNECTIONS = 8 };

struct sc_curl_loop {
    CURLM *multi;
    int epoll, timer;
    sc_watch *watch;
    void (*ended)(CURL *transfer, CURLcode result);
};

static int watch_socket(CURL *transfer, curl_socket_t socket, int what, void *context, void *socket_context) {
    (void)transfer, (void)socket_context;
    const sc_curl_loop *loop = context;
    struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0),
                                .data.fd = socket};
    if (what == CURL_POLL_REMOVE)
        epoll_ctl(loop->epoll, EPOLL_CTL_DEL, socket, NULL);
    else if (epoll_ctl(loop->epoll, EPOLL_CTL_MOD, socket, &event) != 0)
        epoll_ctl(loop->epoll, EPOLL_CTL_ADD, socket, &event);
    return 0;
}

static int set_timer(CURLM *multi, long timeout_ms, void *context) {
    (void)multi;
    /* A time of zero would stop the timer, so a nanosecond is added. */
    struct itimerspec when = {0};
    if (timeout_ms >= 0) when.it_value = (struct timespec){timeout_ms / 1000, timeout_ms % 1000 * 1000000 + 1};
    return timerfd_settime(((const sc_curl_loop *)context)->timer, 0, &when, NULL);
}

/* Handles one event at a time, so that the event loop can start a tick between two TLS handshakes. */
static void handle_event(void *context) {
    sc_curl_loop *loop = context;
    struct epoll_event event;
    int running, waiting;
    uint64_t expirations;
    if (epoll_wait(loop->epoll, &event, 1, 0) != 1) return;
    if (event.data.fd != loop->timer)
        curl_multi_socket_action(loop->multi, event.data.fd, 0, &running);
    else if (read(loop->timer, &expirations, sizeof expirations) > 0)
        curl_multi_socket_action(loop->multi, CURL_SOCKET_TIMEOUT, 0, &running);
    for (const CURLMsg *message; (message = curl_multi_info_read(loop->multi, &waiting));) {
        CURLMsg ended = *message; /* Removing the transfer frees the message. */
        sc_curl_loop_remove(loop, ended.easy_handle);
        loop->ended(ended.easy_handle, ended.data.result);
    }
}

sc_curl_loop *sc_curl_loop_create(sc_net *net, void (*ended)(CURL *transfer, CURLcode result), sc_error *err) {
    sc_curl_loop *loop = SC_NEW(sc_curl_loop);
    *loop = (sc_curl_loop){.multi = curl_multi_init(),
                           .epoll = epoll_create1(EPOLL_CLOEXEC),
                           .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
                           .ended = ended};
    struct epoll_event expiry = {.events = EPOLLIN, .data.fd = loop->timer};
    if (!loop->multi || loop->epoll < 0 || loop->timer < 0 ||
        epoll_ctl(loop->epoll, EPOLL_CTL_ADD, loop->timer, &expiry) != 0 ||
        !(loop->watch = sc_net_watch(net, loop->epoll, handle_event, loop))) {
        sc_error_set(err, "libcurl cannot start: %s", strerror(errno));
        sc_curl_loop_destroy(loop);
        return NULL;
    }
    curl_multi_setopt(loop->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(loop->multi, CURLMOPT_SOCKETDATA, loop);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERDATA, loop);
    curl_multi_setopt(loop->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    return loop;
}

void sc_curl_loop_destroy(sc_curl_loop *loop) {
    if (!loop) return;
    curl_multi_cleanup(loop->multi);
    sc_watch_cancel(loop->watch);
    if (loop->epoll >= 0) close(loop->epoll);
    if (loop->timer >= 0) close(loop->timer);
    free(loop);
}

void sc_curl_loop_add(sc_curl_loop *loop, CURL *transfer) { curl_multi_add_handle(loop->multi, transfer); }
void sc_curl_loop_remove(sc_curl_loop *loop, CURL *transfer) { curl_multi_remove_handle(loop->multi, transfer); }
