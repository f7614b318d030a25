#include "server/broker/hub.h"

#include "protocol/wire.h"
#include "server/broker/relay_session.h"
#include "shared/log.h"
#include "shared/text.h"

enum {
    SILENCE_TIMEOUT_S = 5, /* Viewers give up on a silent connection after as long. */
    SLOTS = SC_MAX_WIRE_INTEGER / SC_RELAY_CONNECTION_IDS,
    DISCONNECTS_PER_TICK = 1000,
    KEY_FRAMES_PER_TICK = 2000,
    KEY_BYTES_PER_S = 64 * 1024 * 1024,
    MAX_UNACKNOWLEDGED_BYTES = 64 * 1024 * 1024,
    MAX_WAITING_FETCHES = 4096,
    MAX_URL_BYTES = 300,
};

/* The latest shared message of one kind, as a SHARE record for relays that come later. */
typedef struct {
    sc_message_type type;
    sc_buffer *record;
} kept_share;

struct sc_hub {
    int hz;
    sc_broker_channel channel;
    sc_forwarder forwarder; /* Its tick is the one under way, or between ticks the last one. */
    int64_t due_us;
    sc_reader *reader;

    SC_ARRAY(sc_relay_session *) sessions;
    sc_relay_session *by_slot[SLOTS];
    uint32_t last_slot;
    sc_stream_routes routes;
    SC_ARRAY(kept_share) shares;
    SC_ARRAY(sc_relay_fetch) fetches;

    sc_buffer *shared_frames; /* These records go to all relays at the end of this tick. */
    sc_buffer *encoded, *private_message, *tick_message;
    int64_t spare_key_bytes;
    size_t spare_key_frames;
};

sc_hub *sc_hub_create(const sc_hub_desc *desc) {
    sc_hub *hub = SC_NEW(sc_hub);
    hub->hz = desc->hz;
    hub->channel = (sc_broker_channel){.port = desc->port, .id = desc->id};
    hub->forwarder = (sc_forwarder){.inputs = desc->inputs, .counters = desc->counters};
    hub->reader = sc_reader_create();
    hub->shared_frames = sc_buffer_create(0);
    return hub;
}

void sc_hub_destroy(sc_hub *hub) {
    if (!hub) return;
    sc_broker_channel_send_record(&hub->channel, SC_TO_ALL_RELAYS, &(sc_broker_record){.type = SC_BROKER_GOODBYE});
    for (size_t i = 0; i < hub->sessions.count; i++) {
        sc_relay_session_disconnect(hub->sessions.items[i], &hub->routes, NULL, SIZE_MAX);
        sc_relay_session_destroy(hub->sessions.items[i]);
    }
    for (size_t i = 0; i < hub->shares.count; i++) sc_buffer_release(hub->shares.items[i].record);
    for (size_t i = 0; i < hub->fetches.count; i++) free((char *)hub->fetches.items[i].fetch.path);
    free(hub->sessions.items);
    free(hub->shares.items);
    free(hub->fetches.items);
    sc_stream_routes_finish(&hub->routes);
    sc_broker_channel_finish(&hub->channel);
    sc_buffer *buffers[] = {hub->shared_frames, hub->encoded, hub->private_message, hub->tick_message};
    for (size_t i = 0; i < SC_COUNT(buffers); i++) sc_buffer_release(buffers[i]);
    sc_reader_destroy(hub->reader);
    free(hub);
}

/* ---- Sessions. */

static void end_session(sc_relay_session *session, sc_log_level level, const char *why) {
    sc_log(level, "the relay at %s %s; its %u clients are away", session->report.url, why,
           HASH_COUNT(session->connections));
    session->ended = true;
    sc_resend_log_finish(&session->sent);
}

static sc_relay_session *start_session(sc_hub *hub, uint64_t relay, uint64_t number, int64_t now_us) {
    if (hub->sessions.count >= SC_MAX_RELAYS) {
        sc_broker_channel_refuse(&hub->channel, "it is from one relay too many");
        return NULL;
    }
    do hub->last_slot = hub->last_slot % (SLOTS - 1) + 1;
    while (hub->by_slot[hub->last_slot]);
    sc_relay_session *session = sc_relay_session_create(relay, number, hub->last_slot, now_us);
    hub->by_slot[session->slot] = session;
    SC_PUSH(hub->sessions, session);
    for (size_t i = 0; i < hub->shares.count; i++)
        sc_buffer_append(session->commands, hub->shares.items[i].record->data, hub->shares.items[i].record->size);
    return session;
}

/* A relay that speaks of a session that the hub has ended gets no answer. It then misses itself in the next roster. */
static sc_relay_session *session_of(sc_hub *hub, uint64_t relay, const sc_broker_record *head, int64_t now_us) {
    for (size_t i = 0; i < hub->sessions.count; i++) {
        sc_relay_session *session = hub->sessions.items[i];
        if (session->relay != relay || session->ended) continue;
        if (session->number >= head->uplink.session) return session->number == head->uplink.session ? session : NULL;
        end_session(session, SC_LOG_WARNING, "has started afresh");
    }
    return head->uplink.listed ? NULL : start_session(hub, relay, head->uplink.session, now_us);
}

static void review_sessions(sc_hub *hub) {
    size_t kept = 0;
    for (size_t i = 0; i < hub->sessions.count; i++) {
        sc_relay_session *session = hub->sessions.items[i];
        if (!session->ended && hub->forwarder.tick - session->heard_tick > (uint64_t)SILENCE_TIMEOUT_S * hub->hz)
            end_session(session, SC_LOG_WARNING, "has been silent for 5 seconds");
        if (!session->ended && session->sent.bytes > MAX_UNACKNOWLEDGED_BYTES)
            end_session(session, SC_LOG_WARNING, "does not take what it is sent");
        if (session->ended)
            sc_relay_session_disconnect(session, &hub->routes, hub->forwarder.inputs, DISCONNECTS_PER_TICK);
        if (session->ended && !session->connections) {
            hub->by_slot[session->slot] = NULL;
            sc_relay_session_destroy(session);
        } else {
            hub->sessions.items[kept++] = session;
        }
    }
    hub->sessions.count = kept;
}

/* ---- Receiving. */

static void take_inputs(sc_hub *hub, sc_relay_session *session, sc_bytes rest) {
    session->batches_received++;
    for (sc_input input; rest.size;) {
        if (sc_input_read(hub->reader, &rest, &input) &&
            sc_relay_session_forward(session, &hub->routes, &hub->forwarder, &input))
            continue;
        sc_broker_channel_refuse(&hub->channel, "it has a malformed input");
        return;
    }
}

static void take_report(sc_hub *hub, sc_relay_session *session, sc_broker_report report, int64_t now_us) {
    sc_broker_record pong = {SC_BROKER_PONG, .pong = {report.sent_us, now_us}};
    sc_broker_channel_send_record(&hub->channel, session->relay, &pong);
    const sc_broker_report *last = &session->report;
    size_t size = strlen(report.url);
    if (!*last->url && size && size <= MAX_URL_BYTES && sc_text_valid(report.url, size)) {
        free((char *)last->url);
        session->report.url = sc_copy_text(report.url);
        sc_log_info("a relay has joined, at %s", report.url);
    }
    if (last->sent_us && report.sent_us > last->sent_us && report.cpu_us >= last->cpu_us) {
        double share = (double)(report.cpu_us - last->cpu_us) / (double)(report.sent_us - last->sent_us);
        session->cpu_share += (share - session->cpu_share) / 4;
    }
    report.url = last->url;
    session->report = report;
}

static void take_fetch(sc_hub *hub, uint64_t relay, sc_broker_fetch fetch) {
    if (hub->fetches.count == MAX_WAITING_FETCHES) return; /* The relay asks again. */
    fetch.path = sc_copy_text(fetch.path);
    SC_PUSH(hub->fetches, (sc_relay_fetch){relay, fetch});
}

static void take_record(sc_hub *hub, sc_relay_session *session, const sc_broker_record *record, int64_t now_us) {
    switch (record->type) {
    case SC_BROKER_BATCH:
        if (record->batch.number == session->batches_received) take_inputs(hub, session, record->batch.bytes);
        break;
    case SC_BROKER_KEY_REQUEST:
        sc_stream_routes_request_key(
            &hub->routes,
            (sc_key_frame_request){record->frame.stream, record->frame.json ? SC_FORMAT_JSON : SC_FORMAT_BINARY});
        break;
    case SC_BROKER_REPORT: take_report(hub, session, record->report, now_us); break;
    case SC_BROKER_FETCH: take_fetch(hub, session->relay, record->fetch); break;
    case SC_BROKER_GOODBYE: end_session(session, SC_LOG_INFO, "has shut down"); break;
    default: sc_broker_channel_refuse(&hub->channel, "it has a record that no relay sends"); break;
    }
}

void sc_hub_receive(sc_hub *hub, sc_bytes packet, int64_t now_us) {
    uint64_t relay;
    sc_bytes rest;
    sc_broker_record record;
    if (!sc_broker_channel_receive(&hub->channel, packet, &relay, &rest)) return;
    if (!sc_broker_record_read(&rest, &record) || record.type != SC_BROKER_UPLINK) {
        sc_broker_channel_refuse(&hub->channel, "it is not from a relay");
        return;
    }
    sc_relay_session *session =
        record.uplink.server == hub->channel.id ? session_of(hub, relay, &record, now_us) : NULL;
    if (!session) return;
    session->heard_tick = hub->forwarder.tick;
    session->heard_us = now_us;
    session->wants_resend |= record.uplink.wants_resend;
    sc_resend_log_acknowledge(&session->sent, record.uplink.batches_received);
    while (!session->ended && sc_broker_record_read(&rest, &record)) take_record(hub, session, &record, now_us);
}

/* ---- Messages to connections. */

static sc_relay_session *session_holding(const sc_hub *hub, sc_connection_id id) {
    return hub->by_slot[id / SC_RELAY_CONNECTION_IDS % SLOTS];
}

static sc_bytes encode(sc_hub *hub, const sc_message *message) {
    sc_message_write(sc_buffer_reuse(&hub->encoded), message);
    return sc_buffer_bytes(hub->encoded);
}

void sc_hub_deliver(sc_hub *hub, sc_connection_id id, const sc_message *message) {
    sc_relay_session *session = session_holding(hub, id);
    if (session) sc_relay_session_deliver(session, &hub->routes, id, message, encode(hub, message));
}

bool sc_hub_status(const sc_hub *hub, sc_connection_id id, sc_connection_status *status) {
    const sc_relay_session *session = session_holding(hub, id);
    if (!session || !sc_relay_session_find(session, id)) return false;
    *status = (sc_connection_status){.heard_us = session->heard_us, .up_to_date = !session->ended};
    return true;
}

void sc_hub_share(sc_hub *hub, const sc_message *message, bool for_joiners) {
    size_t index = 0;
    while (index < hub->shares.count && hub->shares.items[index].type != message->type) index++;
    if (index == hub->shares.count) SC_PUSH(hub->shares, (kept_share){message->type, NULL});
    sc_buffer *record = sc_buffer_reuse(&hub->shares.items[index].record);
    sc_broker_record_write(record,
                           &(sc_broker_record){SC_BROKER_SHARE, .command = {0, for_joiners, encode(hub, message)}});
    for (size_t i = 0; i < hub->sessions.count; i++)
        sc_buffer_append(hub->sessions.items[i]->commands, record->data, record->size);
}

/* ---- The tick. */

void sc_hub_begin_tick(sc_hub *hub, uint64_t tick, int64_t due_us) {
    int64_t key_bytes = KEY_BYTES_PER_S / hub->hz;
    hub->forwarder.tick = tick;
    hub->due_us = due_us;
    hub->spare_key_bytes = SC_MIN(hub->spare_key_bytes + key_bytes, key_bytes);
    hub->spare_key_frames = KEY_FRAMES_PER_TICK;
    review_sessions(hub);
}

/* A stream that one relay has, such as an overlay, goes to that relay alone. Any other is published once for all. */
static void send_on_route(sc_hub *hub, const sc_stream_route *route, const sc_broker_record *record) {
    bool shared = route->destinations.count > 1;
    sc_broker_record_write(shared ? hub->shared_frames : hub->by_slot[route->destinations.items[0].slot]->frames,
                           record);
}

static void send_frame(sc_hub *hub, const sc_stream_route *route, sc_broker_record_type type, bool json,
                       const sc_buffer *frame, bool complete) {
    sc_bytes bytes = complete ? sc_buffer_bytes(frame) : (sc_bytes){0};
    send_on_route(hub, route, &(sc_broker_record){type, .frame = {route->stream, json, complete, bytes}});
}

static bool wants_json(const sc_hub *hub, const sc_stream_route *route) {
    return route && (route->json_subscribers || hub->forwarder.tick < route->json_until_tick);
}

bool sc_hub_send_delta(sc_hub *hub, uint32_t stream, const sc_buffer *frame) {
    const sc_stream_route *route = sc_stream_routes_find(&hub->routes, stream);
    if (route) send_frame(hub, route, SC_BROKER_DELTA, false, frame, true);
    return wants_json(hub, route);
}

void sc_hub_send_json_delta(sc_hub *hub, uint32_t stream, const sc_buffer *text, bool complete) {
    const sc_stream_route *route = sc_stream_routes_find(&hub->routes, stream);
    if (wants_json(hub, route)) send_frame(hub, route, SC_BROKER_DELTA, true, text, complete);
}

void sc_hub_set_hash(sc_hub *hub, sc_stream_hash hash) {
    const sc_stream_route *route = sc_stream_routes_find(&hub->routes, hash.stream);
    sc_broker_record record = {SC_BROKER_HASH,
                               .hash = {hash.stream, (uint32_t)((uint64_t)hash.hash >> 32), (uint32_t)hash.hash}};
    if (route) send_on_route(hub, route, &record);
}

bool sc_hub_next_key_request(sc_hub *hub, sc_key_frame_request *request) {
    return hub->spare_key_bytes > 0 && hub->spare_key_frames && sc_stream_routes_take_request(&hub->routes, request);
}

void sc_hub_supply_key_frame(sc_hub *hub, sc_key_frame_request request, const sc_buffer *frame, bool complete) {
    sc_stream_route *route = sc_stream_routes_find(&hub->routes, request.stream);
    bool json = request.format == SC_FORMAT_JSON;
    if (!route || (json && !route->json_subscribers)) return;
    if (json) route->json_until_tick = hub->forwarder.tick + sc_key_frame_lifetime_ticks(hub->hz);
    hub->spare_key_bytes -= (int64_t)frame->size;
    hub->spare_key_frames -= hub->spare_key_frames > 0;
    send_frame(hub, route, SC_BROKER_KEY_FRAME, json, frame, complete);
}

static void publish_private(sc_hub *hub, sc_relay_session *session, sc_buffer *tick_message) {
    sc_buffer *message = sc_buffer_reuse(&hub->private_message);
    hub->channel.counters.resends += session->wants_resend && session->sent.batches.count;
    bool has_private = sc_relay_session_write_private(session, hub->forwarder.tick, message);
    if (session->ended) return;
    if (has_private) sc_broker_channel_send(&hub->channel, session->relay, sc_buffer_bytes(message));
    sc_broker_record roster = {SC_BROKER_ROSTER, .roster = {session->relay, session->number, session->batches_received,
                                                            sc_resend_log_sent(&session->sent), has_private}};
    sc_broker_record_write(tick_message, &roster);
}

void sc_hub_end_tick(sc_hub *hub) {
    if (!hub->forwarder.tick) return; /* A relay starts from the tick before the first that it hears. */
    sc_buffer *message = sc_buffer_reuse(&hub->tick_message);
    sc_broker_record head = {SC_BROKER_TICK, .tick = {hub->forwarder.tick, hub->due_us, (uint32_t)hub->hz}};
    sc_broker_record_write(message, &head);
    for (size_t i = 0; i < hub->sessions.count; i++) publish_private(hub, hub->sessions.items[i], message);
    sc_buffer_append(message, hub->shared_frames->data, hub->shared_frames->size);
    hub->shared_frames->size = 0;
    sc_broker_channel_send(&hub->channel, SC_TO_ALL_RELAYS, sc_buffer_bytes(message));
}

/* ---- Pages and assets. */

bool sc_hub_take_fetch(sc_hub *hub, sc_relay_fetch *fetch) {
    if (!hub->fetches.count) return false;
    *fetch = hub->fetches.items[0];
    memmove(hub->fetches.items, hub->fetches.items + 1, --hub->fetches.count * sizeof *fetch);
    return true;
}

void sc_hub_send_piece(sc_hub *hub, uint64_t relay, const sc_broker_piece *piece) {
    sc_broker_channel_send_record(&hub->channel, relay, &(sc_broker_record){SC_BROKER_PIECE, .piece = *piece});
}

/* ---- Reports. */

void sc_hub_each_relay(const sc_hub *hub, void (*visit)(void *context, const sc_relay_report *relay), void *context) {
    for (size_t i = 0; i < hub->sessions.count; i++) {
        const sc_relay_session *session = hub->sessions.items[i];
        if (session->ended) continue;
        visit(context, &(sc_relay_report){.id = session->relay,
                                          .url = session->report.url,
                                          .connections = HASH_COUNT(session->connections),
                                          .started_us = session->started_us,
                                          .heard_us = session->heard_us,
                                          .cpu_share = session->cpu_share,
                                          .bytes_sent = session->report.bytes_sent,
                                          .skips = session->report.skips,
                                          .gaps = session->report.gaps});
    }
}

bool sc_hub_is_connected(const sc_hub *hub) { return hub->channel.port.max_packet_size(hub->channel.port.context) > 0; }
const sc_broker_counters *sc_hub_counters(const sc_hub *hub) { return &hub->channel.counters; }
