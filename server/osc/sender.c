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
    REMEMBERED_NAMES = 64,
    FOUND_US = 60 * 1000000, /* how long a lookup's answer is used */
    NOT_FOUND_US = 10 * 1000000,
};

/* One thread's sockets, for IPv4 and IPv6; -1 until needed. */
typedef struct {
    int descriptors[2];
} outlet;

typedef struct {
    sc_endpoint name;
    sc_address address; /* its size is 0 if the name was not found */
    int64_t until_us;
} answer;

typedef struct {
    sc_job job;
    sc_endpoint to;
    const char *failure; /* a literal */
    int cause;           /* an errno */
    size_t size;
    uint8_t bytes[];
} parcel;

struct sc_sender {
    outlet direct;
    sc_worker *worker;
    size_t waiting;
    sc_sender_counts counts;
    int64_t quiet_until_us;

    outlet looked_up; /* these two are the worker's */
    answer answers[REMEMBERED_NAMES];
};

/* An errno, or 0. */
static int send_through(outlet *out, const sc_address *to, sc_bytes packet) {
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

static const sc_address *look_up(sc_sender *sender, const sc_endpoint *name) {
    answer *oldest = sender->answers;
    for (answer *known = sender->answers; known < sender->answers + REMEMBERED_NAMES; known++) {
        bool same = known->name.port == name->port && strcmp(known->name.host, name->host) == 0;
        if (same && sc_clock_monotonic_us() < known->until_us) return &known->address;
        if (known->until_us < oldest->until_us) oldest = known;
    }
    *oldest = (answer){.name = *name};
    bool found = sc_endpoint_resolve(name, true, &oldest->address, NULL);
    oldest->until_us = sc_clock_monotonic_us() + (found ? FOUND_US : NOT_FOUND_US);
    return &oldest->address;
}

static void deliver(void *context, sc_job *jobs) {
    sc_sender *sender = context;
    for (sc_job *job = jobs; job; job = job->next) {
        parcel *p = (parcel *)job;
        const sc_address *address = look_up(sender, &p->to);
        if (address->size)
            p->cause = send_through(&sender->looked_up, address, (sc_bytes){p->bytes, p->size});
        else
            p->failure = "no such host was found";
    }
}

static void note(sc_sender *sender, const sc_endpoint *to, const char *failure, int cause) {
    if (!failure && !cause) {
        sender->counts.sent++;
        return;
    }
    sender->counts.failed++;
    sc_log_warning_rate_limited(&sender->quiet_until_us, "cannot send OSC to %s port %d: %s", to->host, to->port,
                                failure ? failure : strerror(cause));
}

void sc_sender_send(sc_sender *sender, const sc_endpoint *to, sc_bytes packet) {
    sc_address address;
    if (sc_endpoint_resolve(to, false, &address, NULL)) {
        note(sender, to, NULL, send_through(&sender->direct, &address, packet));
        return;
    }
    if (!sender->worker) sender->worker = sc_worker_create(deliver, sender);
    if (!sender->worker || sender->waiting >= MAX_WAITING) {
        note(sender, to, "too many messages are waiting for their host to be found", 0);
        return;
    }
    parcel *p = sc_alloc(1, sizeof *p + packet.size);
    p->to = *to;
    p->size = packet.size;
    memcpy(p->bytes, packet.data, packet.size);
    sender->waiting++;
    sc_worker_submit(sender->worker, &p->job);
}

static void collect(sc_sender *sender, bool wait) {
    if (!sender->waiting) return;
    sc_job *jobs = sc_worker_collect(sender->worker, wait), *job, *next;
    DL_FOREACH_SAFE(jobs, job, next) {
        parcel *p = (parcel *)job;
        note(sender, &p->to, p->failure, p->cause);
        sender->waiting--;
        free(p);
    }
}

void sc_sender_poll(sc_sender *sender) { collect(sender, false); }
sc_sender_counts sc_sender_count(const sc_sender *sender) { return sender->counts; }

sc_sender *sc_sender_create(void) {
    sc_sender *sender = SC_NEW(sc_sender);
    sender->direct = sender->looked_up = (outlet){{-1, -1}};
    return sender;
}

static void close_outlet(const outlet *out) {
    for (size_t i = 0; i < SC_COUNT(out->descriptors); i++)
        if (out->descriptors[i] >= 0) close(out->descriptors[i]);
}

void sc_sender_destroy(sc_sender *sender) {
    if (!sender) return;
    collect(sender, true);
    sc_worker_destroy(sender->worker);
    close_outlet(&sender->direct);
    close_outlet(&sender->looked_up);
    free(sender);
}
