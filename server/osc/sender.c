#include "server/osc/sender.h"

#include <errno.h>
#include <string.h>
#include <utlist.h>

#include "server/net/worker.h"
#include "shared/memory.h"
#include "shared/rate_limited_log.h"
#include "shared/table.h"

enum {
    MAX_WAITING = 1024,
    MAX_PEERS = 1024,
    CACHED_NAMES = 64,
    FOUND_US = 60 * 1000000, /* A successful lookup is cached for this long. */
    NOT_FOUND_US = 10 * 1000000,
};

typedef struct {
    sc_endpoint name;
    sc_address address; /* The address has size 0 if the name was not found. */
    int64_t until_us;
} cached_lookup;

/* The worker fills in the lookup, and the tick's thread then sends the packet. */
typedef struct {
    sc_job job;
    cached_lookup lookup;
    size_t size;
    uint8_t bytes[];
} send_job;

/* The scene has sent to this numeric address and port, so replies from there are heard. */
typedef struct {
    sc_endpoint endpoint;
    UT_hash_handle hh;
} known_peer;

struct sc_osc_sender {
    sc_net *net;
    sc_osc_port *replies;
    sc_udp_port *sockets[2]; /* These are for IPv4 and IPv6, and are NULL until they are needed. */
    known_peer *peers;       /* The one that was sent to longest ago is first. */
    sc_worker *worker;
    size_t waiting;
    sc_osc_sender_counts counts;
    int64_t next_log_us, next_reply_log_us;
    cached_lookup lookups[CACHED_NAMES];
    cached_lookup worker_lookups[CACHED_NAMES]; /* Only the worker uses these. */
};

/* ---- Replies. */

static known_peer *find_peer(const sc_osc_sender *sender, const sc_endpoint *endpoint) {
    known_peer *peer;
    HASH_FIND(hh, sender->peers, endpoint, sizeof *endpoint, peer);
    return peer;
}

static void remember_peer(sc_osc_sender *sender, const sc_address *address) {
    sc_endpoint endpoint = sc_address_name(address);
    known_peer *peer = find_peer(sender, &endpoint);
    if (!peer && HASH_COUNT(sender->peers) == MAX_PEERS) peer = sender->peers;
    if (peer)
        HASH_DEL(sender->peers, peer);
    else
        peer = SC_NEW(known_peer);
    peer->endpoint = endpoint;
    HASH_ADD(hh, sender->peers, endpoint, sizeof endpoint, peer);
}

static bool receive_reply(void *context, sc_bytes packet, const sc_endpoint *from) {
    sc_osc_sender *sender = context;
    if (!sender->replies) return false;
    if (find_peer(sender, from)) return sc_osc_port_receive(sender->replies, packet, from);
    sc_log_warning_rate_limited(&sender->next_reply_log_us,
                                "ignored an OSC reply from %s port %d, to which the scene has sent nothing", from->host,
                                from->port);
    return false;
}

/* ---- Sending. */

static void count_failure(sc_osc_sender *sender, const sc_endpoint *to, const char *cause) {
    sender->counts.failed++;
    sc_log_warning_rate_limited(&sender->next_log_us, "cannot send OSC to %s port %d: %s", to->host, to->port, cause);
}

static void send_now(sc_osc_sender *sender, const sc_endpoint *to, const sc_address *address, sc_bytes packet) {
    if (!address->size) {
        count_failure(sender, to, "no such host was found");
        return;
    }
    int family = address->storage.ss_family;
    sc_udp_port **socket = &sender->sockets[family == AF_INET6];
    if (!*socket) *socket = sc_udp_open(sender->net, family, receive_reply, sender);
    if (!*socket || !sc_udp_send(*socket, address, packet)) {
        count_failure(sender, to, strerror(errno));
        return;
    }
    sender->counts.sent++;
    if (sender->replies) remember_peer(sender, address);
}

/* Returns the cache's entry for a name, or else its oldest entry, emptied. */
static cached_lookup *cache_entry(cached_lookup *cache, const sc_endpoint *name) {
    cached_lookup *oldest = cache;
    for (cached_lookup *known = cache; known < cache + CACHED_NAMES; known++) {
        if (known->name.port == name->port && strcmp(known->name.host, name->host) == 0) return known;
        if (known->until_us < oldest->until_us) oldest = known;
    }
    *oldest = (cached_lookup){.name = *name};
    return oldest;
}

static void look_up_names(void *context, sc_job *jobs) {
    sc_osc_sender *sender = context;
    for (sc_job *job = jobs; job; job = job->next) {
        cached_lookup *wanted = &((send_job *)job)->lookup, *known = cache_entry(sender->worker_lookups, &wanted->name);
        if (sc_clock_monotonic_us() >= known->until_us) {
            known->address.size = 0;
            bool found = sc_endpoint_resolve(&known->name, true, &known->address, NULL);
            known->until_us = sc_clock_monotonic_us() + (found ? FOUND_US : NOT_FOUND_US);
        }
        *wanted = *known;
    }
}

void sc_osc_sender_send(sc_osc_sender *sender, const sc_endpoint *to, sc_bytes packet) {
    sc_address address;
    if (sc_endpoint_resolve(to, false, &address, NULL)) {
        send_now(sender, to, &address, packet);
        return;
    }
    /* A packet must not overtake those that wait for the worker. */
    const cached_lookup *known = cache_entry(sender->lookups, to);
    if (!sender->waiting && sc_clock_monotonic_us() < known->until_us) {
        send_now(sender, to, &known->address, packet);
        return;
    }
    if (!sender->worker) sender->worker = sc_worker_create(look_up_names, sender);
    if (!sender->worker || sender->waiting >= MAX_WAITING) {
        count_failure(sender, to, "too many messages are waiting for their host to be found");
        return;
    }
    send_job *job = sc_alloc(1, sizeof *job + packet.size);
    job->lookup.name = *to;
    job->size = packet.size;
    memcpy(job->bytes, packet.data, packet.size);
    sender->waiting++;
    sc_worker_submit(sender->worker, &job->job);
}

static void collect(sc_osc_sender *sender, bool wait) {
    if (!sender->waiting) return;
    sc_job *jobs = sc_worker_collect(sender->worker, wait), *each, *next;
    DL_FOREACH_SAFE(jobs, each, next) {
        send_job *job = (send_job *)each;
        *cache_entry(sender->lookups, &job->lookup.name) = job->lookup;
        send_now(sender, &job->lookup.name, &job->lookup.address, (sc_bytes){job->bytes, job->size});
        sender->waiting--;
        free(job);
    }
}

void sc_osc_sender_poll(sc_osc_sender *sender) {
    collect(sender, false);
    for (size_t i = 0; i < SC_COUNT(sender->sockets); i++) sc_udp_tick(sender->sockets[i]);
}

sc_osc_sender_counts sc_osc_sender_count(const sc_osc_sender *sender) { return sender->counts; }

sc_osc_sender *sc_osc_sender_create(sc_net *net, sc_osc_port *replies) {
    sc_osc_sender *sender = SC_NEW(sc_osc_sender);
    sender->net = net;
    sender->replies = replies;
    return sender;
}

void sc_osc_sender_destroy(sc_osc_sender *sender) {
    if (!sender) return;
    collect(sender, true);
    sc_worker_destroy(sender->worker);
    for (size_t i = 0; i < SC_COUNT(sender->sockets); i++) sc_udp_close(sender->sockets[i]);
    SC_TABLE_FREE(sender->peers);
    free(sender);
}
