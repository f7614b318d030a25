#include "server/net/lws_workarounds.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "shared/text.h"

_Static_assert(LWS_PRE <= SC_BUFFER_HEADROOM, "libwebsockets writes its header in front of a buffer");

enum { MAX_CLOSE_REASON_BYTES = 123 };

const lws_retry_bo_t sc_lws_no_idle_checks = {0};

void sc_lws_destroy_context(struct lws_context **context, sc_loop *loop) {
    lws_context_destroy(*context);
    sc_loop_drain(loop);
    if (*context) lws_context_destroy(*context);
}

bool sc_lws_write(struct lws *wsi, uint8_t *bytes, size_t size, int how) {
    uint8_t saved[LWS_PRE];
    memcpy(saved, bytes - LWS_PRE, LWS_PRE);
    int written = lws_write(wsi, bytes, size, (enum lws_write_protocol)how);
    memcpy(bytes - LWS_PRE, saved, LWS_PRE);
    return written >= 0;
}

void sc_lws_close_soon(struct lws *wsi) {
    lws_callback_on_writable(wsi);
    lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    lws_cancel_service(lws_get_context(wsi)); /* The library looks at its timeouts only after an event of its own. */
}

bool sc_lws_body_is_unbounded(struct lws *wsi, int method) {
    return lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH) <= 0 &&
           (method == LWSHUMETH_POST || method == LWSHUMETH_PUT || method == LWSHUMETH_PATCH);
}

bool sc_lws_can_keep_alive(struct lws *wsi) { return lws_service_adjust_timeout(lws_get_context(wsi), 1, 0) != 0; }

void sc_lws_cancel_timeouts(struct lws *wsi, bool long_response) {
    lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
    if (long_response) lws_http_headers_detach(wsi);
}

void sc_lws_decline_upgrade(char *protocol_name) { protocol_name[0] = '-'; }

bool sc_lws_input_watch_start(sc_lws_input_watch *input, struct lws *wsi, sc_loop *loop, void (*ready)(void *context),
                              void *context) {
    input->descriptor = fcntl(lws_get_socket_fd(wsi), F_DUPFD_CLOEXEC, 0);
    if (input->descriptor < 0) return false;
    input->watch = sc_loop_watch(loop, input->descriptor, ready, context);
    if (!input->watch) close(input->descriptor);
    return input->watch != NULL;
}

bool sc_lws_input_watch_stop(sc_lws_input_watch *input) {
    if (!input->watch) return false;
    sc_watch_cancel(input->watch);
    close(input->descriptor);
    input->watch = NULL;
    return true;
}

bool sc_lws_write_ping(struct lws *wsi) {
    uint8_t ping[LWS_PRE + 1] = {0};
    return lws_write(wsi, ping + LWS_PRE, 1, LWS_WRITE_PING) >= 0;
}

sc_buffer *sc_lws_close_frame(uint16_t code, const char *reason) {
    size_t size = 0, total = strlen(reason), next;
    while ((next = sc_text_character_size(reason + size, total - size)) && size + next <= MAX_CLOSE_REASON_BYTES)
        size += next;
    const uint8_t head[] = {0x88, (uint8_t)(size + 2), (uint8_t)(code >> 8), (uint8_t)code};
    sc_buffer *frame = sc_buffer_from(head, sizeof head);
    sc_buffer_append(frame, reason, size);
    return frame;
}
