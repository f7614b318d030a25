#include "server/osc/sender.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "server/net/worker.h"
#include "shared/memory.h"
#include "shared/rate_limited_log.h"

enum {
    MAX_WAITING = 1024,
    CACHED_NAMES = 64,
    FOUND_US = 60 * 1000000, /* A successful lookup is cached for this long. */
    NOT_FOUND_US = 10 * 1000000,
};

/* Each thread has a socket for IPv4 and one for IPv6, which is -1 until it is needed. */
typedef struct {
    int descriptors[2];
} socket_pair;

typedef struct {
    sc_endpoint name;
    sc_address address; /* The address has size 0 if the name was not found. */
    int64_t until_us;
} cached_lookup;

typedef struct {
    sc_job job;
    sc_endpoint to;
    const char *failure; /* This is a string literal, or NULL. */
    int cause;           /* This is an errno, or 0. */
    size_t size;
    uint8_t bytes[];
} send_job;

struct sc_osc_sender {
    socket_pair tick_sockets;
    sc_worker *worker;
    size_t waiting;
    sc_osc_sender_counts counts;
    int64_t next_log_us;

    socket_pair worker_sockets; /* Only the worker uses these sockets and the lookups. */
    cached_lookup lookups[CACHED_NAMES];
};

/* Returns an errno, or 0 if the packet was sent. */
static int send_through(socket_pair *out, const sc_address *to, sc_bytes packet) {
    int *descriptor = &out->descriptors[to->storage.ss_family == AF_INET6];
    if (*descriptor < 0) {
        if ((*descriptor = socket(to->storage.ss_family, SOCK_DGRAM, 0)) < 0) return errno;
        fcntl(*descriptor, F_SETFD, FD_CLOEXEC);
        fcntl(*descriptor, F_SETFL, O_NONBLOCK);
        setsockopt(*descriptor, SOL_SOCKET, SO_BROADCAST, &(int){1}, sizeof(int));
    }
    return sendto(*descriptor, packet.data, packet.size, 0, (const struct sockaddr *)&to->storage, to->size) < 0 ? errno
                                                                                                                 : 0;
}

static const sc_address *look_up(sc_osc_sender *sender, const sc_endpoint *name) {
    cached_lookup *oldest = sender->lookups;
    for (cached_lookup *known = sender->lookups; known < sender->lookups + CACHED_NAMES; known++) {
        bool same = known->name.port == name->port && strcmp(known->name.host, name->host) == 0;
        if (same && sc_clock_monotonic_us() < known->until_us) return &known->address;
        if (known->until_us < oldest->until_us) oldest = known;
    }
    *oldest = (cached_lookup){.name = *name};
    bool found = sc_endpoint_resolve(name, true, &oldest->address, NULL);
    oldest->until_us = sc_clock_monotonic_us() + (found ? FOUND_US : NOT_FOUND_US);
    return &oldest->address;
}

static void send_jobs(void *context, sc_job *jobs) {
    sc_osc_sender *sender = context;
    for (sc_job *job = jobs; job; job = job->next) {
        send_job *p = (send_job *)job;
        const sc_address *address = look_up(sender, &p->to);
        if (address->size)
            p->cause = send_through(&sender->worker_sockets, address, (sc_bytes){p->bytes, p->size});
        else
            p->failure = "no such host was found";
    }
}

static void count_result(sc_osc_sender *sender, const sc_endpoint *to, const char *failure, int cause) {
    if (!failure && !cause) {
        sender->counts.sent++;
        return;
    }
    sender->counts.failed++;
    sc_log_warning_rate_limited(&sender->next_log_us, "cannot send OSC to %s port %d: %s", to->host, to->port,
                                failure ? failure : strerror(cause));
}

void sc_osc_sender_send(sc_osc_sender *sender, const sc_endpoint *to, sc_bytes packet) {
    sc_address address;
    if (sc_endpoint_resolve(to, false, &address, NULL)) {
        count_result(sender, to, NULL, send_through(&sender->tick_sockets, &address, packet));
        return;
    }
    if (!sender->worker) sender->worker = sc_worker_create(send_jobs, sender);
    if (!sender->worker || sender->waiting >= MAX_WAITING) {
        count_result(sender, to, "too many messages are waiting for their host to be found", 0);
        return;
    }
    send_job *p = sc_alloc(1, sizeof *p + packet.size);
    p->to = *to;
    p->size = packet.size;
    memcpy(p->bytes, packet.data, packet.size);
    sender->waiting++;
    sc_worker_submit(sender->worker, &p->job);
}

static void collect(sc_osc_sender *sender, bool wait) {
    if (!sender->waiting) return;
    sc_job *jobs = sc_worker_collect(sender->worker, wait), *job, *next;
    DL_FOREACH_SAFE(jobs, job, next) {
        send_job *p = (send_job *)job;
        count_result(sender, &p->to, p->failure, p->cause);
        sender->waiting--;
        free(p);
    }
}

void sc_osc_sender_poll(sc_osc_sender *sender) { collect(sender, false); }
sc_osc_sender_counts sc_osc_sender_count(const sc_osc_sender *sender) { return sender->counts; }

sc_osc_sender *sc_osc_sender_create(void) {
    sc_osc_sender *sender = SC_NEW(sc_osc_sender);
    sender->tick_sockets = sender->worker_sockets = (socket_pair){{-1, -1}};
    return sender;
}

static void close_sockets(const socket_pair *out) {
    for (size_t i = 0; i < SC_COUNT(out->descriptors); i++)
        if (out->descriptors[i] >= 0) close(out->descriptors[i]);
}

void sc_osc_sender_destroy(sc_osc_sender *sender) {
    if (!sender) return;
    collect(sender, true);
    sc_worker_destroy(sender->worker);
    close_sockets(&sender->tick_sockets);
    close_sockets(&sender->worker_sockets);
    free(sender);
}
