/* Shares out the time between two ticks. WebSocket output comes first, then short HTTP responses and input, and
 * downloads get a part of what is left. */
#include "server/net/http.h"

#include "shared/clock.h"

enum {
    SLICE_US = 1000, /* Input is polled after this much of any kind of writing. */
    /* Downloads rest for as long as they have written, so they take half of the time at most. They may make up for a
     * rest that was longer by this much. */
    DOWNLOAD_CREDIT_US = 4000,
    DISK_RETRY_US = 2000,
    IDLE_MARGIN_US = 3000, /* Idle work ends this long before the deadline, since a slice of it may overrun. */
};

/* Writes to the sockets of an HTTP queue in turn, for one slice. */
static void write_responses(sc_socket **queue, int64_t start_us) {
    do {
        sc_socket *socket = *queue;
        sc_socket_enqueue(socket, NULL);
        if (sc_response_write(socket)) sc_http_next_request(socket);
    } while (*queue && sc_clock_monotonic_us() < start_us + SLICE_US);
}

static void write_downloads(sc_net *net) {
    int64_t start_us = sc_clock_monotonic_us();
    if (net->disk_waits && start_us >= net->disk_retry_us) {
        while (net->disk_waits) sc_socket_enqueue(net->disk_waits, &net->downloads);
        net->disk_retry_us = start_us + DISK_RETRY_US;
    }
    if (!net->downloads || start_us < net->download_resume_us) return;
    write_responses(&net->downloads, start_us);
    int64_t spent_us = sc_clock_monotonic_us() - start_us;
    net->download_resume_us = SC_MAX(net->download_resume_us, start_us - DOWNLOAD_CREDIT_US) + 2 * spent_us;
}

/* Returns until when the loop may sleep, if no event arrives. */
static int64_t next_work_us(const sc_net *net) {
    if (sc_write_queue_length(net) || net->responses || net->closed) return 0;
    if (!net->downloads && !net->disk_waits) return net->deadline_us;
    int64_t resume_us = net->downloads ? net->download_resume_us : net->disk_retry_us;
    int64_t download_us = SC_MAX(resume_us, sc_clock_monotonic_us());
    return download_us + SLICE_US < net->deadline_us ? download_us : net->deadline_us;
}

void sc_net_on_idle(sc_net *net, bool (*handler)(void *context, int64_t until_us), void *context) {
    net->on_idle = handler;
    net->idle_context = context;
}

/* Returns true if the idle handler has used a slice and wants another. */
static bool offer_idle_time(const sc_net *net) {
    if (!net->on_idle) return false;
    int64_t now_us = sc_clock_monotonic_us();
    return now_us + IDLE_MARGIN_US < net->deadline_us && net->on_idle(net->idle_context, now_us + SLICE_US);
}

bool sc_net_serve(sc_net *net, int64_t deadline_us) {
    net->deadline_us = deadline_us;
    net->http_input_us = 0;
    int64_t now_us = sc_clock_monotonic_us();
    bool downloads_offered = false;
    do {
        if (now_us < deadline_us) sc_write_queue_run(net, SC_MIN(now_us + SLICE_US, deadline_us));
        bool idle_work = false;
        if (!sc_write_queue_length(net) && sc_clock_monotonic_us() + SLICE_US < deadline_us) {
            write_downloads(net);
            downloads_offered = true;
            idle_work = offer_idle_time(net);
        }
        bool woken = sc_loop_poll(net->loop, idle_work ? 0 : next_work_us(net));
        if (net->responses) write_responses(&net->responses, sc_clock_monotonic_us());
        sc_accept_free_closed(net);
        if (woken) return false;
    } while ((now_us = sc_clock_monotonic_us()) < deadline_us);
    /* Even a server with no idle time gives downloads one slice, or no new viewer could get its pictures. */
    if (!downloads_offered) write_downloads(net);
    net->counts.deferred_writes += sc_write_queue_length(net);
    return true;
}
