#include "server/streams/streams.h"

#include <assert.h>
#include <uthash.h>
#include <utlist.h>

#include "protocol/encoder.h"
#include "server/streams/preloads.h"
#include "shared/fetch.h"

/* A huge key frame is built more rarely than SC_KEY_FRAMES_PER_S, so that a stream builds at most this much. */
enum { BUILT_KEY_BYTES_PER_S = 16 * 1024 * 1024 };

/* Every member of a utlist has a `prev`, so NULL there means that the stream is not in that list. */
struct sc_stream {
    sc_stage *stage;
    sc_encoder *encoder;
    sc_fanout_stream *outlet;
    sc_buffer *deltas[SC_FORMAT_COUNT];
    sc_stream_viewer *viewers;
    sc_stream *busy_prev, *busy_next, *unhashed_prev, *unhashed_next;
    uint64_t next_key_tick[SC_FORMAT_COUNT]; /* No other key frame is built before this tick. */
    uint32_t id, hash_slot;
    UT_hash_handle hh;
};

struct sc_streams {
    int hz;
    const sc_router *router;
    sc_stream_counters *counters;
    sc_engine *engine;
    sc_preloads preloads;
    sc_stream *by_id;
    sc_stream *busy;      /* These streams are visited in each tick. The others are still. */
    sc_stream **unhashed; /* For each tick of a second, these streams have changed and are hashed then. */
    uint32_t last_id;
};

static void make_busy(sc_streams *streams, sc_stream *stream) {
    if (!stream->busy_prev) DL_APPEND2(streams->busy, stream, busy_prev, busy_next);
}

static void make_idle(sc_streams *streams, sc_stream *stream) {
    if (stream->busy_prev) DL_DELETE2(streams->busy, stream, busy_prev, busy_next);
    stream->busy_prev = NULL;
}

static void schedule_hash(sc_streams *streams, sc_stream *stream) {
    if (!stream->unhashed_prev) DL_APPEND2(streams->unhashed[stream->hash_slot], stream, unhashed_prev, unhashed_next);
}

static void cancel_hash(sc_streams *streams, sc_stream *stream) {
    if (stream->unhashed_prev) DL_DELETE2(streams->unhashed[stream->hash_slot], stream, unhashed_prev, unhashed_next);
    stream->unhashed_prev = NULL;
}

static sc_stream *find_stream(const sc_streams *streams, uint32_t id) {
    sc_stream *stream;
    HASH_FIND(hh, streams->by_id, &id, sizeof id, stream);
    return stream;
}

static sc_stream *start_stream(sc_streams *streams, sc_stage *stage) {
    do streams->last_id++;
    while (!streams->last_id || find_stream(streams, streams->last_id));
    uint32_t id = streams->last_id;
    sc_stream *stream = SC_NEW(sc_stream);
    *stream = (sc_stream){.id = id,
                          .stage = stage,
                          .encoder = sc_encoder_create(&stage->table, id),
                          .outlet = sc_fanout_open_stream(streams->router->fanout, id),
                          .hash_slot = id % (uint32_t)streams->hz};
    stage->stream = stream;
    HASH_ADD(hh, streams->by_id, id, sizeof stream->id, stream);
    make_busy(streams, stream);
    schedule_hash(streams, stream);
    return stream;
}

static void destroy_stream(sc_streams *streams, sc_stream *stream) {
    make_idle(streams, stream);
    cancel_hash(streams, stream);
    HASH_DEL(streams->by_id, stream);
    sc_fanout_close_stream(streams->router->fanout, stream->outlet);
    for (int format = 0; format < SC_FORMAT_COUNT; format++) sc_buffer_release(stream->deltas[format]);
    sc_encoder_destroy(stream->encoder);
    free(stream);
}

void sc_streams_forget_stage(sc_streams *streams, sc_stage *stage) {
    if (!stage->stream) return;
    assert(!stage->stream->viewers);
    destroy_stream(streams, stage->stream);
    stage->stream = NULL;
}

sc_streams *sc_streams_create(int hz, const sc_router *router, sc_stream_counters *counters) {
    sc_streams *streams = SC_NEW(sc_streams);
    *streams = (sc_streams){hz, router, counters, .unhashed = sc_alloc((size_t)hz, sizeof(sc_stream *))};
    return streams;
}

void sc_streams_destroy(sc_streams *streams) {
    if (!streams) return;
    while (streams->by_id) destroy_stream(streams, streams->by_id);
    free(streams->unhashed);
    free(streams);
}

void sc_streams_set_show(sc_streams *streams, sc_engine *engine, struct sc_content *content) {
    while (streams->by_id) sc_streams_forget_stage(streams, streams->by_id->stage);
    streams->engine = engine;
    sc_preloads_set_content(&streams->preloads, content);
}

size_t sc_streams_count(const sc_streams *streams) { return HASH_COUNT(streams->by_id); }

/* ---- Viewers. */

bool sc_streams_watch(sc_streams *streams, sc_stream_viewer *viewer, sc_stage *stage) {
    sc_stream *old = viewer->stream;
    if ((old ? old->stage : NULL) == stage) return false;
    if (old) DL_DELETE(old->viewers, viewer);
    if (old && !old->viewers) make_busy(streams, old);
    *viewer = (sc_stream_viewer){.owner = viewer->owner};
    if (!stage) return true;
    viewer->stream = stage->stream ? stage->stream : start_stream(streams, stage);
    viewer->since_tick = streams->engine->tick;
    DL_APPEND(viewer->stream->viewers, viewer);
    return true;
}

sc_feature_set sc_stream_viewer_features(const sc_stream_viewer *viewer, sc_feature_set among) {
    return viewer->stream ? sc_encoder_features(viewer->stream->encoder, among) : 0;
}

uint32_t sc_stream_viewer_id(const sc_stream_viewer *viewer) { return viewer->stream ? viewer->stream->id : 0; }

void sc_streams_align_hashes(sc_streams *streams, const sc_stream_viewer *overlay, const sc_stream_viewer *stage) {
    sc_stream *stream = overlay->stream;
    if (!stream) return;
    bool scheduled = stream->unhashed_prev;
    cancel_hash(streams, stream);
    stream->hash_slot = (stage->stream ? stage->stream : stream)->id % (uint32_t)streams->hz;
    if (scheduled) schedule_hash(streams, stream);
}

sc_stream_viewer *sc_streams_first_viewer(const sc_stage *stage) {
    return stage->stream ? stage->stream->viewers : NULL;
}

bool sc_streams_need_assets(const sc_streams *streams, const sc_stream_viewer *viewers, size_t count, uint64_t *tick) {
    const sc_preloads *preloads = &streams->preloads;
    bool changed = sc_preloads_changed(preloads), needed = changed || preloads->shared_count;
    *tick = changed ? UINT64_MAX : preloads->shared_tick;
    for (const sc_stream_viewer *viewer = viewers; viewer < viewers + count; viewer++) {
        uint64_t image_tick;
        *tick = SC_MAX(*tick, viewer->since_tick);
        if (!viewer->stream || !sc_encoder_image_tick(viewer->stream->encoder, &image_tick)) continue;
        needed = true;
        *tick = SC_MAX(*tick, image_tick);
    }
    return needed;
}

/* ---- The tick. */

static void send_json_delta(sc_streams *streams, sc_stream *stream) {
    sc_buffer *text = sc_buffer_reuse(&stream->deltas[SC_FORMAT_JSON]);
    sc_json_outcome outcome = sc_fanout_can_send_json(streams->router->fanout)
                                  ? sc_encoder_json_delta(stream->encoder, streams->engine->tick, text)
                                  : SC_JSON_TOO_LARGE;
    if (outcome == SC_JSON_NOTHING) return;
    sc_fanout_send_json_delta(streams->router->fanout, stream->outlet, text, outcome == SC_JSON_WRITTEN);
    if (streams->router->hub)
        sc_hub_send_json_delta(streams->router->hub, stream->id, text, outcome == SC_JSON_WRITTEN);
}

static void send_delta(sc_streams *streams, sc_stream *stream) {
    sc_buffer *frame = sc_buffer_reuse(&stream->deltas[SC_FORMAT_BINARY]);
    if (!sc_encoder_delta(stream->encoder, streams->engine->tick, frame)) return;
    streams->counters->deltas_built++;
    schedule_hash(streams, stream);
    bool json_wanted = sc_fanout_send_delta(streams->router->fanout, stream->outlet, frame);
    if (streams->router->hub) json_wanted |= sc_hub_send_delta(streams->router->hub, stream->id, frame);
    if (json_wanted && stream->stage->table.changed) send_json_delta(streams, stream);
}

/* The nearer a stream's turn is, the deeper it is fetched. */
static void fetch_ahead(const sc_stream *stream) {
    for (unsigned depth = SC_ENCODER_FETCH_DEPTHS; stream && depth--; stream = stream->busy_next) {
        const sc_buffer *frame = stream->deltas[SC_FORMAT_BINARY];
        sc_encoder_fetch(stream->encoder, depth);
        sc_fanout_fetch_stream(stream->outlet, depth);
        if (frame) sc_fetch_at(depth ? (const void *)frame->data : frame, 0);
        if (!depth) sc_fetch(stream->busy_next, offsetof(sc_stream, hh));
    }
}

/* A stream outlives its last viewer for as long as this holds. Otherwise a client that came and went could order key
 * frames and new encoders at will. */
static bool must_linger(const sc_streams *streams, const sc_stream *stream) {
    uint64_t next_key_tick = SC_MAX(stream->next_key_tick[SC_FORMAT_BINARY], stream->next_key_tick[SC_FORMAT_JSON]);
    return streams->engine->tick < next_key_tick || !sc_encoder_ready(stream->encoder);
}

static void send_deltas(sc_streams *streams) {
    const sc_node_table_list *changed = &streams->engine->changed;
    for (size_t i = 0; i < changed->count; i++) {
        sc_stream *stream = ((sc_stage *)changed->items[i])->stream;
        if (stream) make_busy(streams, stream);
    }
    sc_stream *stream, *next;
    DL_FOREACH_SAFE2(streams->busy, stream, next, busy_next) {
        fetch_ahead(next);
        if (!stream->viewers && !must_linger(streams, stream)) {
            sc_streams_forget_stage(streams, stream->stage);
            continue;
        }
        if (stream->stage->table.changed || !sc_encoder_still(stream->encoder)) send_delta(streams, stream);
        if (stream->viewers && sc_encoder_ready(stream->encoder) && sc_encoder_still(stream->encoder))
            make_idle(streams, stream);
    }
}

static void send_hashes(sc_streams *streams) {
    uint64_t tick = streams->engine->tick;
    sc_stream *stream, *next;
    DL_FOREACH_SAFE2(streams->unhashed[tick % (uint64_t)streams->hz], stream, next, unhashed_next) {
        if (!sc_encoder_ready(stream->encoder)) continue;
        cancel_hash(streams, stream);
        sc_stream_hash hash = {stream->id, sc_encoder_hash(stream->encoder, tick)};
        sc_fanout_set_hash(stream->outlet, hash);
        if (streams->router->hub) sc_hub_set_hash(streams->router->hub, hash);
    }
}

/* Key frames are built rarely, so each goes to every fanout that has the stream, whichever asked for it. */
static void supply_key_frame(sc_streams *streams, sc_key_frame_request request) {
    uint64_t tick = streams->engine->tick;
    sc_stream *stream = find_stream(streams, request.stream);
    if (!stream || !sc_encoder_ready(stream->encoder) || tick < stream->next_key_tick[request.format]) return;
    sc_buffer *frame = sc_buffer_create(0);
    bool complete = true;
    if (request.format == SC_FORMAT_JSON)
        complete = sc_encoder_json_key(stream->encoder, tick, frame) != SC_JSON_TOO_LARGE;
    else
        sc_encoder_key(stream->encoder, tick, frame);
    uint64_t building_ticks = frame->size * (uint64_t)streams->hz / BUILT_KEY_BYTES_PER_S;
    stream->next_key_tick[request.format] = tick + SC_MAX(sc_key_frame_lifetime_ticks(streams->hz), building_ticks);
    streams->counters->key_frames_built += complete;
    if (sc_fanout_has_subscribers(stream->outlet))
        sc_fanout_supply_key_frame(streams->router->fanout, request, frame, complete);
    if (streams->router->hub) {
        sc_hub_supply_key_frame(streams->router->hub, request, frame, complete);
        schedule_hash(streams, stream); /* A relay that is new to a still stream has no hash for it. */
    }
    sc_buffer_release(frame);
}

void sc_streams_send(sc_streams *streams) {
    sc_preloads_share(&streams->preloads, streams->router, streams->engine->tick);
    sc_fanout_begin_frames(streams->router->fanout);
    send_deltas(streams);
    send_hashes(streams);
    sc_fanout_end_frames(streams->router->fanout);
    for (sc_key_frame_request request; sc_fanout_send_key_frames(streams->router->fanout, &request);)
        supply_key_frame(streams, request);
    sc_hub *hub = streams->router->hub;
    if (!hub) return;
    for (sc_key_frame_request request; sc_hub_next_key_request(hub, &request);) supply_key_frame(streams, request);
    sc_hub_end_tick(hub);
}
