/* Builds and writes HTTP responses. */
#include "server/net/http.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/net/page_cache.h"
#include "server/net/verified_file.h"
#include "shared/clock.h"
#include "shared/json.h"

enum {
    MAX_STREAM_BACKLOG_BYTES = 4 * 1024 * 1024,
    DOWNLOAD_BYTES = 2 * SC_PIECE_BYTES, /* A response with more than this left to write counts as a download. */
    DOWNLOAD_PIECES_AT_ONCE = 4,
};

/* ---- Writing. */

static uint64_t bytes_left(const sc_request *request) { return request->socket->outbox.bytes + request->file_left; }

void sc_response_schedule(sc_request *request) {
    sc_socket *socket = request->socket;
    if (!sc_request_connected(request) || request->reading || !(request->answered || request->streaming)) return;
    if (!socket->deadline_us) sc_socket_set_timeout(socket, SC_PROGRESS_SECONDS);
    if (socket->queue || socket->awaits_writable) return;
    sc_socket_enqueue(socket, bytes_left(request) > DOWNLOAD_BYTES ? &socket->net->downloads : &socket->net->responses);
}

/* Returns the next piece of the file, which is empty if it cannot be read. */
static sc_bytes read_piece(const sc_request *request) {
    _Static_assert((int)SC_VERIFIED_BLOCK_BYTES <= (int)SC_PIECE_BYTES, "a block is read into the scratch buffer");
    uint8_t *scratch = request->socket->net->output;
    if (request->verified) {
        sc_bytes piece = sc_verified_file_read(request->verified, request->file_offset, scratch);
        return (sc_bytes){piece.data, (size_t)SC_MIN(piece.size, request->file_left)};
    }
    size_t size = (size_t)SC_MIN(request->file_left, (uint64_t)SC_PIECE_BYTES);
    ssize_t got = pread(request->file, scratch, size, (off_t)request->file_offset);
    return (sc_bytes){scratch, (size_t)SC_MAX(got, 0)};
}

/* Returns true if the next piece is of the file, and reading it now would make the tick wait for the disk. */
static bool must_wait_for_disk(sc_request *request) {
    if (!sc_outbox_empty(&request->socket->outbox) || request->ignores_page_cache) return false;
    if (request->verified ? sc_verified_file_is_cached(request->verified, request->file_offset, 1)
                          : sc_page_cache_has(request->file, request->file_offset,
                                              (size_t)SC_MIN(request->file_left, (uint64_t)SC_PIECE_BYTES))) {
        request->disk_wait_us = 0;
        return false;
    }
    int64_t now_us = sc_clock_monotonic_us();
    if (!request->disk_wait_us) request->disk_wait_us = now_us;
    request->ignores_page_cache = now_us - request->disk_wait_us > SC_MAX_DISK_WAIT_US;
    return !request->ignores_page_cache;
}

static void write_piece(sc_request *request) {
    sc_socket *socket = request->socket;
    sc_outbox *outbox = &socket->outbox;
    size_t size;
    if (!sc_outbox_empty(outbox)) {
        const sc_buffer *buffer = sc_outbox_first(outbox);
        size = SC_MIN(buffer->size - outbox->offset, (size_t)SC_PIECE_BYTES);
        sc_socket_write(socket, buffer->data + outbox->offset, size);
        sc_outbox_advance(outbox, size);
    } else {
        sc_bytes piece = read_piece(request);
        size = piece.size;
        if (!size) { /* The file has changed or the disk has failed, and only closing can tell the peer now. */
            sc_socket_drop(socket);
            return;
        }
        sc_socket_write(socket, piece.data, size);
        request->file_offset += size;
        request->file_left -= size;
    }
    socket->net->counts.http_bytes_sent += size;
}

bool sc_response_write(sc_socket *socket) {
    sc_request *request = socket->request;
    for (int piece = 0; piece < DOWNLOAD_PIECES_AT_ONCE && bytes_left(request) && !socket->awaits_writable; piece++) {
        if (must_wait_for_disk(request)) {
            sc_socket_enqueue(socket, &socket->net->disk_waits);
            break;
        }
        write_piece(request);
        if (!sc_request_connected(request)) return false;
    }
    socket->deadline_us = 0;
    if (!request->streaming) sc_socket_set_evictable(socket, true);
    if (!bytes_left(request) && !socket->awaits_writable) return request->answered;
    sc_response_schedule(request);
    return false;
}

/* ---- Building. */

/* Returns the status line and the headers. */
static sc_buffer *build_head(sc_request *request, const sc_response *response, uint64_t length) {
    bool too_long_to_discard = request->length > request->arrived + SC_MAX_DISCARDED_BYTES;
    if (request->reading && (request->expects_continue || too_long_to_discard))
        request->reading = request->keep_alive = false;
    if (request->reading) sc_socket_pause_input(request->socket, false);
    sc_buffer *head = sc_buffer_create(512);
    sc_buffer_printf(head, "HTTP/1.1 %d %s\r\nCache-Control: %s\r\nX-Content-Type-Options: nosniff\r\n%s%s",
                     response->status, http_status_str((enum http_status)response->status),
                     response->caching ? response->caching : "no-store",
                     request->keep_alive ? "" : "Connection: close\r\n", response->headers ? response->headers : "");
    if (response->media_type) sc_buffer_printf(head, "Content-Type: %s\r\n", response->media_type);
    if (request->cors_origin) sc_buffer_printf(head, "Access-Control-Allow-Origin: %s\r\n", request->cors_origin);
    if (!request->streaming && response->status != 204)
        sc_buffer_printf(head, "Content-Length: %" PRIu64 "\r\n", length);
    sc_buffer_printf(head, "Vary: Origin\r\n\r\n");
    return head;
}

static void queue_response(sc_request *request, const sc_response *response, uint64_t length) {
    sc_buffer *head = build_head(request, response, length), *body = request->headers_only ? NULL : response->body;
    bool inline_body = body && body->size <= SC_PIECE_BYTES / 2;
    if (inline_body) sc_buffer_append(head, body->data, body->size);
    sc_outbox_push(&request->socket->outbox, head);
    if (body && !inline_body) sc_outbox_push(&request->socket->outbox, body);
    sc_buffer_release(head);
}

void sc_request_end(sc_request *request) {
    request->answered = true;
    if (sc_request_connected(request) && !request->socket->deadline_us)
        sc_socket_set_timeout(request->socket, SC_PROGRESS_SECONDS);
    sc_response_schedule(request);
    sc_request_release(request);
}

/* Returns false for a request that is not local. */
static bool respond_locally(sc_request *request, const sc_response *response) {
    if (!request->respond_locally) return false;
    request->respond_locally(request->context, response);
    sc_request_release(request);
    return true;
}

void sc_request_respond(sc_request *request, const sc_response *response) {
    if (respond_locally(request, response)) return;
    if (sc_request_connected(request)) queue_response(request, response, response->body ? response->body->size : 0);
    sc_request_end(request);
}

void sc_request_refuse(sc_request *request, int status, const char *headers, const char *format, ...) {
    char message[sizeof(sc_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sc_buffer *body = sc_buffer_create(128);
    sc_json_open(body, NULL, '{');
    sc_json_text(body, "error", message);
    sc_json_put(body, "}\n");
    sc_request_respond(request, &(sc_response){status, "application/json", .headers = headers, .body = body});
    sc_buffer_release(body);
}

/* ---- Files. */

/* Reads "bytes=FIRST-LAST", "bytes=FIRST-" or "bytes=-COUNT" as the range from *start to before *end. Returns false for
 * anything else, such as several ranges, and then the whole file is sent, as RFC 9110 allows. */
static bool parse_range(const char *text, uint64_t length, uint64_t *start, uint64_t *end) {
    static const char unit[] = "bytes=", digits[] = "0123456789";
    if (!text || strncasecmp(text, unit, strlen(unit)) != 0) return false;
    const char *first = text + strlen(unit), *dash = first + strspn(first, digits);
    if (*dash != '-' || dash[1 + strspn(dash + 1, digits)] || (dash == first && !dash[1])) return false;
    uint64_t last = dash[1] ? strtoull(dash + 1, NULL, 10) : UINT64_MAX;
    uint64_t from = dash == first ? length - SC_MIN(last, length) : strtoull(first, NULL, 10);
    if (dash != first && last < from) return false;
    *start = from;
    *end = dash != first && last < length ? last + 1 : length;
    return true;
}

/* A Range header counts only if its If-Range, where there is one, quotes the response's ETag. */
static bool range_is_current(const sc_request *request, const sc_response *response) {
    const char *condition = sc_request_header(request, "If-Range");
    if (!condition) return true;
    char *line = sc_format("ETag: %s\r\n", condition);
    bool matches = response->headers && strstr(response->headers, line);
    free(line);
    return matches;
}

void sc_request_respond_file(sc_request *request, const sc_response *response, int file, uint64_t offset,
                             uint64_t length) {
    assert(!request->respond_locally || response->verified);
    if (respond_locally(request, response)) {
        close(file);
        return;
    }
    uint64_t start = 0, end = length;
    bool partial =
        range_is_current(request, response) && parse_range(sc_request_header(request, "Range"), length, &start, &end);
    if (!sc_request_connected(request) || (partial && start >= end)) {
        close(file);
        char *headers = sc_format("Content-Range: bytes */%" PRIu64 "\r\n", length);
        sc_request_refuse(request, 416, headers, "the file has %" PRIu64 " bytes", length);
        free(headers);
        return;
    }
    sc_buffer *headers = sc_buffer_create(256);
    sc_buffer_printf(headers, "%sAccept-Ranges: bytes\r\n", response->headers ? response->headers : "");
    if (partial)
        sc_buffer_printf(headers, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64 "\r\n", start, end - 1,
                         length);
    sc_response head = {partial ? 206 : response->status, response->media_type, response->caching,
                        .headers = (const char *)headers->data};
    queue_response(request, &head, end - start);
    sc_buffer_release(headers);
    request->file = file;
    request->verified = response->verified ? sc_verified_file_retain(response->verified) : NULL;
    request->file_offset = offset + start;
    request->file_left = request->headers_only ? 0 : end - start;
    request->socket->net->descriptors++;
    sc_socket_enforce_limit(request->socket->net);
    sc_request_end(request);
}

/* ---- Streams. */

void sc_request_stream(sc_request *request, const char *media_type) {
    request->streaming = true;
    request->keep_alive = false; /* Closing the connection is what ends a stream. */
    if (!sc_request_connected(request)) return;
    /* The extra header keeps nginx from holding events back. */
    queue_response(request, &(sc_response){200, media_type, .headers = "X-Accel-Buffering: no\r\n"}, 0);
    request->answered = request->headers_only;
    sc_socket_set_evictable(request->socket, false);
    sc_response_schedule(request);
}

void sc_request_write(sc_request *request, sc_buffer *piece) {
    if (!sc_request_connected(request) || request->headers_only) return;
    sc_socket *socket = request->socket;
    if (socket->outbox.bytes > MAX_STREAM_BACKLOG_BYTES) {
        sc_net_refuse(socket->net, SC_NET_REFUSED_SLOW_READER, "dropped a subscriber that stopped reading");
        sc_socket_drop(socket);
        return;
    }
    sc_outbox_push(&socket->outbox, piece);
    sc_response_schedule(request);
}
