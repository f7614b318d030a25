#include "server/broker/nats.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "shared/buffer.h"
#include "shared/log.h"
#include "shared/memory.h"

enum {
    SUBJECT_SIZE = SC_MAX_SHOW_BYTES + 64,
    MAX_QUEUED_BYTES = 256 * 1024 * 1024, /* Each direction queues at most this much, and drops the rest. */
    CONNECT_TIMEOUT_MS = 2000,
    WRITE_TIMEOUT_MS = 5000,
    PING_PERIOD_MS = 1000, /* The broker counts as lost once MAX_PINGS of these are unanswered. */
    MAX_PINGS = 5,
    RETRY_MS = 200,
    FAREWELL_MS = 500,
};

/* In a queue, each packet follows one of these. */
typedef struct {
    sc_broker_address to;
    size_t size;
} packet_head;

struct sc_nats {
    natsOptions *options;
    char *show, *brokers; /* `brokers` names the hosts for the log. */
    const char *meanwhile;
    sc_broker_address address;
    int descriptor;
    pthread_t thread;
    bool started;
    atomic_size_t max_packet_size;

    pthread_mutex_t lock; /* The lock guards the next five fields. */
    bool stopping, lost;
    int subscriptions; /* This counts those that the library has not yet finished with. */
    sc_buffer *outgoing, *incoming;
    pthread_cond_t changed;
    sc_buffer *publishing; /* The thread owns this queue, and the caller the next. */
    sc_buffer *receiving;
};

/* Once it has used TLS, libnats frees one of OpenSSL's tables as it shuts down, and OpenSSL would free it again at exit
 * (nats.c issue 904). OpenSSL takes this option only before its first use. */
__attribute__((constructor)) static void keep_openssl_from_cleaning_up(void) {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

/* ---- The library's threads call these. */

/* Call this with the lock held. Returns whether the queue was empty before. */
static bool enqueue(sc_buffer *queue, sc_broker_address to, sc_bytes packet) {
    bool was_empty = !queue->size;
    if (queue->size + packet.size > MAX_QUEUED_BYTES) return false;
    sc_buffer_append(queue, &(packet_head){to, packet.size}, sizeof(packet_head));
    if (packet.size) sc_buffer_append(queue, packet.data, packet.size);
    return was_empty;
}

static bool dequeue(const sc_buffer *queue, size_t *at, sc_broker_address *to, sc_bytes *packet) {
    if (*at == queue->size) return false;
    packet_head head;
    memcpy(&head, queue->data + *at, sizeof head);
    *to = head.to;
    *packet = (sc_bytes){queue->data + *at + sizeof head, head.size};
    *at += sizeof head + head.size;
    return true;
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *context) {
    (void)connection, (void)subscription;
    sc_nats *nats = context;
    sc_bytes packet = {(const uint8_t *)natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
    pthread_mutex_lock(&nats->lock);
    bool first = enqueue(nats->incoming, nats->address, packet);
    pthread_mutex_unlock(&nats->lock);
    if (first) eventfd_write(nats->descriptor, 1);
    natsMsg_Destroy(message);
}

static void on_closed(natsConnection *connection, void *context) {
    (void)connection;
    sc_nats *nats = context;
    pthread_mutex_lock(&nats->lock);
    nats->lost = true;
    pthread_cond_signal(&nats->changed);
    pthread_mutex_unlock(&nats->lock);
}

static void on_subscription_ended(void *context) {
    sc_nats *nats = context;
    pthread_mutex_lock(&nats->lock);
    nats->subscriptions--;
    pthread_cond_signal(&nats->changed);
    pthread_mutex_unlock(&nats->lock);
}

/* The broker reports a subject that these credentials may not use in this way, and keeps the connection. */
static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *context) {
    (void)subscription, (void)context;
    const char *text = NULL;
    natsConnection_GetLastError(connection, &text);
    sc_log_warning("the broker reports: %s", text && *text ? text : natsStatus_GetText(status));
}

/* ---- Our thread. */

static void write_subject(const sc_nats *nats, sc_broker_address to, char subject[SUBJECT_SIZE]) {
    if (to >= SC_FIRST_BROKER_ID)
        snprintf(subject, SUBJECT_SIZE, "scenecast.%s.relay.%" PRIx64, nats->show, to);
    else
        snprintf(subject, SUBJECT_SIZE, "scenecast.%s.%s", nats->show, to == SC_TO_SERVER ? "server" : "relays");
}

static natsStatus subscribe(sc_nats *nats, natsConnection *connection, sc_broker_address address,
                            natsSubscription **subscription) {
    char subject[SUBJECT_SIZE];
    write_subject(nats, address, subject);
    natsStatus status = natsConnection_Subscribe(subscription, connection, subject, on_message, nats);
    if (!status) status = natsSubscription_SetOnCompleteCB(*subscription, on_subscription_ended, nats);
    pthread_mutex_lock(&nats->lock);
    nats->subscriptions += !status;
    pthread_mutex_unlock(&nats->lock);
    return status;
}

static void swap_queues(sc_buffer **full, sc_buffer **spare) {
    sc_buffer *taken = *full;
    (*spare)->size = 0;
    *full = *spare;
    *spare = taken;
}

/* Returns false once the caller is stopping, and true if the connection is lost. */
static bool publish_until_lost(sc_nats *nats, natsConnection *connection) {
    for (bool stopping = false; !stopping;) {
        pthread_mutex_lock(&nats->lock);
        while (!nats->outgoing->size && !nats->stopping && !nats->lost) pthread_cond_wait(&nats->changed, &nats->lock);
        swap_queues(&nats->outgoing, &nats->publishing);
        stopping = nats->stopping;
        nats->lost = false; /* The callback may have been about an earlier connection, so this one is asked. */
        pthread_mutex_unlock(&nats->lock);
        if (natsConnection_IsClosed(connection)) return !stopping;
        sc_broker_address to;
        sc_bytes packet;
        for (size_t at = 0; dequeue(nats->publishing, &at, &to, &packet);) {
            char subject[SUBJECT_SIZE];
            write_subject(nats, to, subject);
            if (natsConnection_Publish(connection, subject, packet.data, (int)packet.size) != NATS_OK) return !stopping;
        }
    }
    natsConnection_FlushTimeout(connection, FAREWELL_MS);
    return false;
}

static struct timespec time_after(long milliseconds) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    time.tv_sec += (time.tv_nsec + milliseconds * 1000000) / 1000000000;
    time.tv_nsec = (time.tv_nsec + milliseconds * 1000000) % 1000000000;
    return time;
}

/* If the library shuts down while a subscription is still ending, it leaks that subscription's last message. */
static void wait_for_subscriptions(sc_nats *nats) {
    struct timespec until = time_after(FAREWELL_MS);
    pthread_mutex_lock(&nats->lock);
    while (nats->subscriptions > 0 && pthread_cond_clockwait(&nats->changed, &nats->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    pthread_mutex_unlock(&nats->lock);
}

/* Returns false if the caller is stopping. */
static bool wait_to_retry(sc_nats *nats) {
    struct timespec until = time_after(RETRY_MS);
    pthread_mutex_lock(&nats->lock);
    while (!nats->stopping && pthread_cond_clockwait(&nats->changed, &nats->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    nats->outgoing->size = 0;
    bool going = !nats->stopping;
    pthread_mutex_unlock(&nats->lock);
    return going;
}

/* The library could reconnect by itself, but it would not say why an attempt fails, and would send stale packets. */
static void *run(void *context) {
    sc_nats *nats = context;
    natsStatus logged = NATS_OK;
    for (bool going = true; going;) {
        natsConnection *connection = NULL;
        natsSubscription *own = NULL, *all = NULL;
        natsStatus status = natsConnection_Connect(&connection, nats->options);
        if (!status) status = subscribe(nats, connection, nats->address, &own);
        if (!status && nats->address != SC_TO_SERVER) status = subscribe(nats, connection, SC_TO_ALL_RELAYS, &all);
        if (!status) {
            sc_log_info("connected to the broker at %s, for the show '%s'", nats->brokers, nats->show);
            nats->max_packet_size = (size_t)natsConnection_GetMaxPayload(connection);
            going = publish_until_lost(nats, connection);
            nats->max_packet_size = 0;
            if (going) sc_log_warning("lost the broker at %s; %s", nats->brokers, nats->meanwhile);
        } else if (status != logged) {
            sc_log_warning("cannot reach the broker at %s (%s); %s", nats->brokers, natsStatus_GetText(status),
                           nats->meanwhile);
        }
        logged = status;
        natsSubscription_Destroy(own);
        natsSubscription_Destroy(all);
        natsConnection_Destroy(connection);
        going = going && wait_to_retry(nats);
    }
    wait_for_subscriptions(nats);
    nats_ReleaseThreadMemory();
    return NULL;
}

/* ---- The caller's thread. */

static bool set_options(sc_nats *nats) {
    natsOptions *options = nats->options;
    /* One thread delivers the packets of all subscriptions, so that a private message stays ahead of its tick. */
    return !natsOptions_UseGlobalMessageDelivery(options, true) &&
           !natsOptions_SetName(options, nats->address == SC_TO_SERVER ? "scenecast-server" : "scenecast-relay") &&
           !natsOptions_SetAllowReconnect(options, false) && !natsOptions_SetSendAsap(options, true) &&
           !natsOptions_SetTimeout(options, CONNECT_TIMEOUT_MS) &&
           !natsOptions_SetWriteDeadline(options, WRITE_TIMEOUT_MS) &&
           !natsOptions_SetPingInterval(options, PING_PERIOD_MS) && !natsOptions_SetMaxPingsOut(options, MAX_PINGS) &&
           !natsOptions_SetClosedCB(options, on_closed, nats) && !natsOptions_SetErrorHandler(options, on_error, nats);
}

static bool start(sc_nats *nats, const sc_nats_settings *settings, sc_error *err) {
    if (natsOptions_Create(&nats->options) || !set_options(nats))
        return sc_fail(err, "libnats cannot start: %s", nats_GetLastError(NULL));
    if (!(nats->brokers = sc_nats_apply_settings(nats->options, settings, err))) return false;
    if ((nats->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return sc_fail(err, "cannot make a descriptor for the broker: %s", strerror(errno));
    nats->started = pthread_create(&nats->thread, NULL, run, nats) == 0;
    return nats->started || sc_fail(err, "cannot start a thread for the broker");
}

sc_nats *sc_nats_create(const sc_nats_settings *settings, sc_broker_address address, const char *meanwhile,
                        sc_error *err) {
    sc_nats *nats = SC_NEW(sc_nats);
    *nats = (sc_nats){.show = sc_copy_text(settings->show ? settings->show : "main"),
                      .meanwhile = meanwhile,
                      .address = address,
                      .descriptor = -1,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER,
                      .outgoing = sc_buffer_create(0),
                      .incoming = sc_buffer_create(0),
                      .publishing = sc_buffer_create(0),
                      .receiving = sc_buffer_create(0)};
    sigset_t all, before; /* Our thread and the library's block every signal, leaving them to the program. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = start(nats, settings, err);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) sc_nats_destroy(nats);
    return started ? nats : NULL;
}

void sc_nats_destroy(sc_nats *nats) {
    if (!nats) return;
    pthread_mutex_lock(&nats->lock);
    nats->stopping = true;
    pthread_cond_signal(&nats->changed);
    pthread_mutex_unlock(&nats->lock);
    if (nats->started) pthread_join(nats->thread, NULL);
    bool opened = nats->options != NULL;
    natsOptions_Destroy(nats->options);
    if (opened) nats_CloseAndWait(0); /* No callback runs after this. */
    if (nats->descriptor >= 0) close(nats->descriptor);
    sc_buffer *queues[] = {nats->outgoing, nats->incoming, nats->publishing, nats->receiving};
    for (size_t i = 0; i < SC_COUNT(queues); i++) sc_buffer_release(queues[i]);
    free(nats->show);
    free(nats->brokers);
    free(nats);
}

static void publish(void *context, sc_broker_address to, sc_bytes packet) {
    sc_nats *nats = context;
    pthread_mutex_lock(&nats->lock);
    bool first = enqueue(nats->outgoing, to, packet);
    pthread_mutex_unlock(&nats->lock);
    if (first) pthread_cond_signal(&nats->changed);
}

static size_t max_packet_size(void *context) { return ((sc_nats *)context)->max_packet_size; }

sc_broker_port sc_nats_port(sc_nats *nats) { return (sc_broker_port){nats, publish, max_packet_size}; }
int sc_nats_descriptor(const sc_nats *nats) { return nats->descriptor; }

void sc_nats_receive(sc_nats *nats, void (*receive)(void *context, sc_bytes packet), void *context) {
    eventfd_t count;
    eventfd_read(nats->descriptor, &count);
    pthread_mutex_lock(&nats->lock);
    swap_queues(&nats->incoming, &nats->receiving);
    pthread_mutex_unlock(&nats->lock);
    sc_broker_address to;
    sc_bytes packet;
    for (size_t at = 0; dequeue(nats->receiving, &at, &to, &packet);) receive(context, packet);
}
