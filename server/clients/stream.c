#include "server/clients/stream.h"

#include "server/clients/state.h"

enum {
    KEYS_PER_S = 4,
    BUILT_KEY_BYTES_PER_S = 16 * 1024 * 1024, /* a huge key frame is built more rarely still */
    SENT_KEY_BYTES_PER_S = 128 * 1024 * 1024, /* to all joiners together */
    CHECK_BYTES = 64 * 1024,                  /* queued for a line between two looks at its backlog */
    /* A JSON delta is a hundred times the size of a binary one, and any stranger can ask for them. Each copy that is
     * sent counts against this, and so does the writing, which takes as long as a few copies. */
    JSON_BYTES_PER_S = 256 * 1024 * 1024,
    JSON_BURST_BYTES = 8 * 1024 * 1024,
    JSON_WRITING_COPIES = 4,
};

static void make_busy(sc_clients *audience, sc_stream *stream) {
    if (stream->busy) return;
    stream->busy = true;
    DL_APPEND2(audience->busy_streams, stream, busy_prev, busy_next);
}

static void make_idle(sc_clients *audience, sc_stream *stream) {
    if (stream->busy) DL_DELETE2(audience->busy_streams, stream, busy_prev, busy_next);
    stream->busy = false;
}

sc_stream *sc_stream_of(sc_clients *audience, sc_stage *stage) {
    if (stage->audience) return stage->audience;
    if (!++audience->last_stream_id) audience->last_stream_id = 1;
    sc_stream *stream = SC_NEW(sc_stream);
    *stream = (sc_stream){.id = audience->last_stream_id, .stage = stage, .changed_tick = audience->tick};
    stream->encoder = sc_encoder_create(&stage->table, stream->id);
    stage->audience = stream;
    DL_APPEND(audience->streams, stream);
    audience->stream_count++;
    make_busy(audience, stream);
    return stream;
}

static void drop_frames(sc_catch_up *catch_up) {
    for (size_t i = 0; i < catch_up->frames.count; i++) sc_buffer_release(catch_up->frames.items[i]);
    free(catch_up->frames.items);
    *catch_up = (sc_catch_up){.next_tick = catch_up->next_tick};
}

void sc_stream_destroy(sc_clients *audience, sc_stream *stream) {
    make_idle(audience, stream);
    DL_DELETE(audience->streams, stream);
    audience->stream_count--;
    for (int form = 0; form < SC_FORM_COUNT; form++) {
        drop_frames(&stream->catch_ups[form]);
        sc_buffer_release(stream->deltas[form]);
    }
    sc_buffer_release(stream->heartbeat);
    sc_encoder_destroy(stream->encoder);
    free(stream);
}

void sc_stream_end(sc_clients *audience, sc_stream *stream) {
    while (stream->feeds) {
        sc_line *line = stream->feeds->line;
        sc_delivery_tune(audience, line, (int)(stream->feeds - line->feeds), NULL);
        sc_client_unsettle(audience, line->client);
    }
    stream->stage->audience = NULL;
    sc_stream_destroy(audience, stream);
}

void sc_stream_add_feed(sc_stream *stream, sc_feed *feed) {
    *feed = (sc_feed){.line = feed->line, .stream = stream};
    DL_APPEND(stream->feeds, feed);
}

void sc_stream_remove_feed(sc_clients *audience, sc_feed *feed) {
    sc_stream *stream = feed->stream;
    DL_DELETE(stream->feeds, feed);
    *feed = (sc_feed){.line = feed->line};
    if (!stream->feeds) make_busy(audience, stream);
}

/* ---- Deltas. */

static void send_frame(sc_clients *audience, sc_line *line, sc_buffer *frame) {
    sc_line_send(audience, line, frame);
    line->framed_tick = audience->tick;
    if (!line->unacked) line->unacked_tick = audience->tick;
    line->unacked = true;
    line->unchecked_bytes += frame->size;
    if (line->unchecked_bytes > CHECK_BYTES) sc_delivery_owe(audience, line, SC_OWED_CHECK);
}

static void keep_frame(sc_catch_up *catch_up, sc_buffer *frame) {
    SC_PUSH(catch_up->frames, sc_buffer_retain(frame));
    catch_up->bytes += frame->size;
}

/* Those for whom the allowance does not stretch skip, as if their links were too slow. */
static void send_json_delta(sc_clients *audience, sc_stream *stream) {
    sc_buffer *text = sc_buffer_reuse(&stream->deltas[SC_FORM_JSON]);
    sc_json_outcome outcome = audience->spare_json_bytes > 0
                                  ? sc_encoder_json_delta(stream->encoder, audience->tick, text)
                                  : SC_JSON_TOO_LARGE;
    if (outcome == SC_JSON_NOTHING) return;
    sc_catch_up *catch_up = &stream->catch_ups[SC_FORM_JSON];
    if (catch_up->frames.count && outcome == SC_JSON_WRITTEN) keep_frame(catch_up, text);
    if (catch_up->frames.count && outcome == SC_JSON_TOO_LARGE) drop_frames(catch_up);
    sc_feed *feed;
    DL_FOREACH(stream->feeds, feed) {
        if (!feed->live || feed->line->form != SC_FORM_JSON) continue;
        if (outcome == SC_JSON_WRITTEN && audience->spare_json_bytes > 0) {
            send_frame(audience, feed->line, text);
            audience->spare_json_bytes -= (int64_t)text->size;
        } else {
            sc_lag_skip(audience, feed->line);
        }
    }
    audience->spare_json_bytes -= JSON_WRITING_COPIES * (int64_t)text->size;
}

static void send_delta(sc_clients *audience, sc_stream *stream) {
    sc_buffer *frame = sc_buffer_reuse(&stream->deltas[SC_FORM_BINARY]);
    if (!sc_encoder_delta(stream->encoder, audience->tick, frame)) return;
    audience->counters.deltas_built++;
    stream->changed_tick = audience->tick;
    stream->hashed = false;
    if (stream->catch_ups[SC_FORM_BINARY].frames.count) keep_frame(&stream->catch_ups[SC_FORM_BINARY], frame);
    bool json_wanted = stream->catch_ups[SC_FORM_JSON].frames.count;
    sc_feed *feed;
    DL_FOREACH(stream->feeds, feed) {
        if (feed->live && feed->line->form == SC_FORM_BINARY)
            send_frame(audience, feed->line, frame);
        else
            json_wanted |= feed->live;
    }
    if (json_wanted && stream->stage->table.changed) send_json_delta(audience, stream);
}

/* Drops the key frames that have grown old, and says whether the last one still bars a new one. */
static bool age_key_frames(const sc_clients *audience, sc_stream *stream) {
    bool recent = false;
    for (int form = 0; form < SC_FORM_COUNT; form++) {
        sc_catch_up *catch_up = &stream->catch_ups[form];
        if (catch_up->frames.count && audience->tick >= catch_up->drop_tick) drop_frames(catch_up);
        recent |= audience->tick < catch_up->next_tick;
    }
    return recent;
}

/* The nearer a stream's turn is, the deeper its encoder is fetched. */
static void fetch_ahead(const sc_stream *stream) {
    for (unsigned depth = SC_ENCODER_FETCH_DEPTHS; stream && depth--; stream = stream->busy_next) {
        sc_encoder_fetch(stream->encoder, depth);
        __builtin_prefetch(stream->feeds);
        __builtin_prefetch(stream->deltas[SC_FORM_BINARY]);
    }
}

static void top_up(int64_t *spare, int64_t bytes, int64_t most) { *spare = SC_MIN(*spare + bytes, most); }

void sc_streams_send_deltas(sc_clients *audience) {
    top_up(&audience->spare_key_bytes, SENT_KEY_BYTES_PER_S / audience->hz, SENT_KEY_BYTES_PER_S / audience->hz);
    top_up(&audience->spare_json_bytes, JSON_BYTES_PER_S / audience->hz, JSON_BURST_BYTES);
    const sc_node_table_list *changed = &audience->screen_table->engine->changed;
    for (size_t i = 0; i < changed->count; i++) {
        sc_stream *stream = ((sc_stage *)changed->items[i])->audience;
        if (stream) make_busy(audience, stream);
    }
    sc_stream *stream, *next;
    DL_FOREACH_SAFE2(audience->busy_streams, stream, next, busy_next) {
        fetch_ahead(next);
        /* It outlives its last watcher by that much, or a client that came and went could order key frames and new
         * encoders at will. */
        bool recent = age_key_frames(audience, stream) || !sc_encoder_ready(stream->encoder);
        if (!stream->feeds && !recent) {
            sc_stream_end(audience, stream);
            continue;
        }
        if (stream->stage->table.changed || !sc_encoder_still(stream->encoder)) send_delta(audience, stream);
        if (!recent && sc_encoder_still(stream->encoder)) make_idle(audience, stream);
    }
    audience->sent_tick = audience->tick;
}

/* ---- Key frames and hashes. */

static void build_key_frame(sc_clients *audience, sc_stream *stream, sc_form form) {
    sc_buffer *key = sc_buffer_create(0);
    sc_catch_up *catch_up = &stream->catch_ups[form];
    if (form == SC_FORM_JSON)
        catch_up->too_large = sc_encoder_json_key(stream->encoder, audience->tick, key) == SC_JSON_TOO_LARGE;
    else
        sc_encoder_key(stream->encoder, audience->tick, key);
    uint64_t hz = (uint64_t)audience->hz;
    catch_up->tick = audience->tick;
    catch_up->drop_tick = audience->tick + (hz + KEYS_PER_S - 1) / KEYS_PER_S;
    catch_up->next_tick = SC_MAX(catch_up->drop_tick, audience->tick + key->size * hz / BUILT_KEY_BYTES_PER_S);
    if (catch_up->too_large) {
        audience->spare_key_bytes -= (int64_t)key->size;
    } else {
        keep_frame(catch_up, key);
        audience->counters.key_frames_built++;
    }
    sc_buffer_release(key);
    make_busy(audience, stream);
}

size_t sc_stream_catch_up(sc_clients *audience, sc_feed *feed) {
    sc_line *line = feed->line;
    const sc_catch_up *catch_up = &feed->stream->catch_ups[line->form];
    if (!sc_encoder_ready(feed->stream->encoder)) return 0;
    if (audience->tick >= catch_up->next_tick) build_key_frame(audience, feed->stream, line->form);
    if (catch_up->too_large)
        sc_line_refuse(audience, line, SC_CAUSE_JSON_FRAME,
                       "this stage is more than 6 MB as JSON; watch it with the subprotocol scenecast.v1");
    if (!catch_up->frames.count || catch_up->tick < feed->oldest_key) return 0;
    for (size_t i = 0; i < catch_up->frames.count; i++) send_frame(audience, line, catch_up->frames.items[i]);
    feed->live = true;
    feed->hashed_tick = 0;
    audience->counters.key_frames_sent++;
    audience->spare_key_bytes -= (int64_t)catch_up->bytes;
    return catch_up->bytes;
}

uint32_t sc_stream_state_hash(const sc_clients *audience, sc_stream *stream) {
    if (!stream->hashed) stream->hash = sc_encoder_hash(stream->encoder, audience->tick);
    stream->hashed = true;
    return stream->hash;
}

sc_buffer *sc_stream_heartbeat(const sc_clients *audience, sc_stream *stream) {
    if (stream->heartbeat && stream->heartbeat_tick == audience->tick) return stream->heartbeat;
    sc_stream_hash pair = {stream->id, sc_stream_state_hash(audience, stream)};
    sc_message_write(sc_buffer_reuse(&stream->heartbeat),
                     &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {audience->tick, &pair, 1}});
    stream->heartbeat_tick = audience->tick;
    return stream->heartbeat;
}
