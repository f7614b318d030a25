/* Reads and writes one socket, with or without TLS. */
#include "server/net/private.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

#include "shared/clock.h"

/* Only a peer that sends pings and never reads can make the unsent bytes exceed one piece by this much. */
enum { MAX_UNSENT_BYTES = 2 * SC_PIECE_BYTES };

static void update_watch(const sc_socket *socket) {
    if (socket->watch) sc_watch_set_events(socket->watch, !socket->input_paused, socket->awaits_writable);
}

void sc_socket_await_writable(sc_socket *socket) {
    socket->awaits_writable = true;
    update_watch(socket);
}

void sc_socket_pause_input(sc_socket *socket, bool paused) {
    socket->input_paused = paused;
    update_watch(socket);
}

/* Turns the result of an OpenSSL call into that of a system call: a count, 0 at the end, or -1 with errno set. */
static ssize_t tls_result(sc_socket *socket, int result) {
    if (result > 0) return result;
    int cause = SSL_get_error(socket->tls, result);
    ERR_clear_error();
    if (cause == SSL_ERROR_WANT_WRITE) sc_socket_await_writable(socket);
    errno = cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE ? EAGAIN : EPROTO;
    return cause == SSL_ERROR_ZERO_RETURN ? 0 : -1;
}

sc_bytes sc_socket_read(sc_socket *socket, bool *ended) {
    /* The buffer holds a whole TLS record, so OpenSSL keeps no input that polling would miss. */
    _Static_assert(SC_PIECE_BYTES >= SSL3_RT_MAX_PLAIN_LENGTH, "a TLS record must fit");
    uint8_t *input = socket->net->input;
    ssize_t size;
    if (socket->tls) {
        ERR_clear_error();
        size = tls_result(socket, SSL_read(socket->tls, input, SC_PIECE_BYTES));
    } else {
        size = recv(socket->descriptor, input, SC_PIECE_BYTES, 0);
    }
    *ended = size == 0;
    if (size < 0 && errno != EAGAIN && errno != EINTR) sc_socket_drop(socket);
    return (sc_bytes){input, size > 0 ? (size_t)size : 0};
}

/* Returns how many of the bytes the kernel took. */
static size_t write_some(sc_socket *socket, const uint8_t *bytes, size_t size) {
    size_t done = 0;
    ssize_t written;
    do {
        if (socket->tls) {
            ERR_clear_error();
            written = tls_result(socket, SSL_write(socket->tls, bytes + done, (int)(size - done)));
        } else {
            written = send(socket->descriptor, bytes + done, size - done, MSG_NOSIGNAL);
        }
        if (written > 0) done += (size_t)written;
    } while (socket->tls && written > 0 && done < size); /* OpenSSL writes one record at a time. */
    if (written == 0 || (written < 0 && errno != EAGAIN && errno != EINTR)) sc_socket_drop(socket);
    return done;
}

void sc_socket_write(sc_socket *socket, const uint8_t *bytes, size_t size) {
    if (socket->state == SC_SOCKET_CLOSED) return;
    size_t done = socket->unsent ? 0 : write_some(socket, bytes, size);
    if (done == size || socket->state == SC_SOCKET_CLOSED) return;
    if (!socket->unsent) socket->unsent = sc_buffer_create(size - done);
    sc_buffer_append(socket->unsent, bytes + done, size - done);
    sc_socket_await_writable(socket);
    if (socket->unsent->size > MAX_UNSENT_BYTES) sc_socket_drop(socket);
}

static void end_output(sc_socket *socket) {
    if (socket->tls) tls_result(socket, SSL_shutdown(socket->tls));
    shutdown(socket->descriptor, SHUT_WR);
}

bool sc_socket_resume_writing(sc_socket *socket) {
    sc_buffer *unsent = socket->unsent;
    if (unsent) {
        size_t done = write_some(socket, unsent->data, unsent->size);
        unsent->size -= done;
        memmove(unsent->data, unsent->data + done, unsent->size);
        if (unsent->size) return false;
        sc_buffer_release(unsent);
        socket->unsent = NULL;
        if (socket->state == SC_SOCKET_LINGERING) end_output(socket);
    }
    socket->awaits_writable = false;
    update_watch(socket);
    return true;
}

void sc_socket_enqueue(sc_socket *socket, sc_socket **queue) {
    if (socket->queue) DL_DELETE2(*socket->queue, socket, queue_prev, queue_next);
    socket->queue = queue;
    if (queue) DL_APPEND2(*queue, socket, queue_prev, queue_next);
}

void sc_socket_set_timeout(sc_socket *socket, int seconds) {
    socket->deadline_us = sc_clock_monotonic_us() + seconds * INT64_C(1000000);
}

void sc_socket_set_evictable(sc_socket *socket, bool evictable) {
    if (evictable && socket->state != SC_SOCKET_CLOSED)
        sc_eviction_add(&socket->net->evictable, &socket->evictable, socket->peer, socket);
    else
        sc_eviction_remove(&socket->net->evictable, &socket->evictable);
}

void sc_socket_linger(sc_socket *socket) {
    if (socket->state >= SC_SOCKET_LINGERING) return;
    socket->state = SC_SOCKET_LINGERING;
    sc_outbox_finish(&socket->outbox);
    sc_socket_set_timeout(socket, SC_CLOSING_SECONDS);
    sc_socket_set_evictable(socket, true);
    sc_socket_pause_input(socket, false);
    if (!socket->unsent) end_output(socket);
}

void sc_socket_drop(sc_socket *socket) {
    if (socket->state == SC_SOCKET_CLOSED) return;
    sc_net *net = socket->net;
    socket->state = SC_SOCKET_CLOSED;
    sc_socket_set_evictable(socket, false);
    sc_socket_enqueue(socket, NULL);
    sc_watch_cancel(socket->watch);
    socket->watch = NULL;
    close(socket->descriptor);
    net->descriptors--;
    net->counts.sockets--;
    DL_DELETE(net->sockets, socket);
    DL_APPEND(net->closed, socket);
}

void sc_socket_enforce_limit(sc_net *net) {
    for (sc_socket *victim;
         net->descriptors > net->max_descriptors && (victim = sc_eviction_choose(&net->evictable));) {
        sc_net_refuse(net, SC_NET_REFUSED_DESCRIPTORS,
                      "refusing connections that are no client's, first the oldest from %s: the limit on open files "
                      "allows only %zu",
                      victim->peer, net->max_descriptors);
        /* Reading what it has sent lets the peer see an orderly close, and not a reset. */
        recv(victim->descriptor, NULL, SC_PIECE_BYTES, MSG_TRUNC);
        sc_socket_drop(victim);
    }
}
