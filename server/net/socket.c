#include "server/net/private.h"

#include <string.h>
#include <utlist.h>

#include "shared/clock.h"

_Static_assert(LWS_PRE <= SC_BUFFER_HEADROOM, "libwebsockets writes its header in front of a buffer");

enum { KEPT_OUTBOX_ENTRIES = 32 };

void sc_outbox_push(sc_outbox *outbox, sc_buffer *buffer) {
    if (!buffer->size) return;
    if (outbox->first > outbox->buffers.count / 2) {
        outbox->buffers.count -= outbox->first;
        memmove(outbox->buffers.items, outbox->buffers.items + outbox->first,
                outbox->buffers.count * sizeof(sc_buffer *));
        outbox->first = 0;
    }
    SC_PUSH(outbox->buffers, sc_buffer_retain(buffer));
    outbox->bytes += buffer->size;
}

void sc_outbox_advance(sc_outbox *outbox, size_t size) {
    sc_buffer *buffer = outbox->buffers.items[outbox->first];
    outbox->bytes -= size;
    outbox->offset += size;
    if (outbox->offset < buffer->size) return;
    sc_buffer_release(buffer);
    outbox->offset = 0;
    if (++outbox->first < outbox->buffers.count) return;
    outbox->first = outbox->buffers.count = 0;
    if (outbox->buffers.capacity > KEPT_OUTBOX_ENTRIES) sc_outbox_finish(outbox);
}

void sc_outbox_finish(sc_outbox *outbox) {
    for (size_t i = outbox->first; i < outbox->buffers.count; i++) sc_buffer_release(outbox->buffers.items[i]);
    free(outbox->buffers.items);
    *outbox = (sc_outbox){0};
}

/* The timeout alone will not do: libwebsockets clears it if it reads the end of a body first. So the callback, which
 * refuses a link that is gone, is asked for too, and each second tries again. */
void sc_socket_drop(sc_socket *link) {
    link->state = SC_SOCKET_GONE;
    sc_outbox_finish(&link->outbox);
    lws_callback_on_writable(link->wsi);
    lws_set_timeout(link->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    lws_cancel_service(link->net->context); /* it looks at its timeouts only after an event of its own */
}

void sc_socket_allow(sc_socket *link, int seconds) {
    link->deadline_us = sc_clock_monotonic_us() + seconds * INT64_C(1000000);
}

bool sc_socket_write(sc_socket *link, uint8_t *bytes, size_t size, int how) {
    /* In the middle of a buffer the header lands on bytes that other connections have yet to send. */
    uint8_t saved[LWS_PRE];
    memcpy(saved, bytes - LWS_PRE, LWS_PRE);
    int written = lws_write(link->wsi, bytes, size, (enum lws_write_protocol)how);
    memcpy(bytes - LWS_PRE, saved, LWS_PRE);
    return written >= 0;
}

char *sc_socket_header(const sc_socket *link, enum lws_token_indexes token) {
    int size = lws_hdr_total_length(link->wsi, token);
    if (size <= 0) return NULL;
    char *text = sc_alloc((size_t)size + 2, 1);
    lws_hdr_copy(link->wsi, text, size + 2, token);
    return text;
}

void sc_socket_destroy(sc_socket *link) {
    sc_net *net = link->net;
    link->state = SC_SOCKET_GONE;
    sc_request_orphan(link);
    sc_websocket_finish(link);
    sc_outbox_finish(&link->outbox);
    DL_DELETE(net->links, link);
    net->counts.sockets--;
    free(link);
}

bool sc_socket_header_has(const sc_socket *link, enum lws_token_indexes token, const char *word) {
    char *text = sc_socket_header(link, token);
    bool found = text && strcasestr(text, word);
    free(text);
    return found;
}

bool sc_socket_check_host(sc_socket *link, const char *host, sc_error *err) {
    if (sc_origins_accept_host(&link->net->origins, host)) return true;
    sc_error_set(err, "the Host '%.200s' is not this machine; behind a proxy, give the server --public-url", host);
    sc_net_refuse(link->net, SC_NET_REFUSED_HOST, "refused a request: %s", err->message);
    return false;
}
