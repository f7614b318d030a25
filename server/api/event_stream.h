/* The event stream sends server-sent events to every open GET /api/v1/events. */
#pragma once

#include "server/net/request.h"

enum { SC_MAX_SUBSCRIBERS = 256 };

typedef struct sc_event_stream sc_event_stream;

sc_event_stream *sc_event_stream_create(void);
/* Ends the response of each subscriber. */
void sc_event_stream_destroy(sc_event_stream *stream);

/* Takes over the request. Returns false, and leaves the request alone, if there are too many subscribers. */
bool sc_event_stream_subscribe(sc_event_stream *stream, sc_request *request);
size_t sc_event_stream_subscribers(const sc_event_stream *stream);
/* `payload` is JSON on one line. */
void sc_event_stream_publish(sc_event_stream *stream, const char *name, sc_bytes payload);
/* Forgets the subscribers that have gone, and keeps the others' connections alive. */
void sc_event_stream_tick(sc_event_stream *stream, int64_t now_us);
