#include "server/api/event_stream.h"

#include <string.h>

#include "shared/memory.h"

/* Proxies close a response that is silent for a minute, so a comment is sent this often. */
enum { KEEP_ALIVE_US = 15 * 1000000 };

struct sc_event_stream {
    SC_ARRAY(sc_request *) subscribers;
    sc_buffer *comment;
    int64_t next_keep_alive_us;
};

sc_event_stream *sc_event_stream_create(void) {
    sc_event_stream *stream = SC_NEW(sc_event_stream);
    stream->comment = sc_buffer_from(":\n\n", 3);
    return stream;
}

void sc_event_stream_destroy(sc_event_stream *stream) {
    for (size_t i = 0; i < stream->subscribers.count; i++) sc_request_end(stream->subscribers.items[i]);
    free(stream->subscribers.items);
    sc_buffer_release(stream->comment);
    free(stream);
}

bool sc_event_stream_subscribe(sc_event_stream *stream, sc_request *request) {
    if (stream->subscribers.count >= SC_MAX_SUBSCRIBERS) return false;
    SC_PUSH(stream->subscribers, request);
    sc_request_stream(request, "text/event-stream");
    sc_request_write(request, stream->comment);
    return true;
}

size_t sc_event_stream_subscribers(const sc_event_stream *stream) { return stream->subscribers.count; }

static void broadcast(sc_event_stream *stream, sc_buffer *text) {
    for (size_t i = 0; i < stream->subscribers.count; i++) sc_request_write(stream->subscribers.items[i], text);
}

void sc_event_stream_publish(sc_event_stream *stream, const char *name, sc_bytes payload) {
    if (!stream->subscribers.count) return;
    sc_buffer *text = sc_buffer_create(strlen(name) + payload.size + 24);
    sc_buffer_printf(text, "event: %s\ndata: %.*s\n\n", name, (int)payload.size, (const char *)payload.data);
    broadcast(stream, text);
    sc_buffer_release(text);
}

void sc_event_stream_tick(sc_event_stream *stream, int64_t now_us) {
    size_t kept = 0;
    for (size_t i = 0; i < stream->subscribers.count; i++) {
        sc_request *subscriber = stream->subscribers.items[i];
        if (sc_request_connected(subscriber))
            stream->subscribers.items[kept++] = subscriber;
        else
            sc_request_end(subscriber);
    }
    stream->subscribers.count = kept;
    if (!kept || now_us < stream->next_keep_alive_us) return;
    stream->next_keep_alive_us = now_us + KEEP_ALIVE_US;
    broadcast(stream, stream->comment);
}
