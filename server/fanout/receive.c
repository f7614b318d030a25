/* Reading what a connection sends, within its rate limits. */
#include "server/fanout/backpressure.h"
#include "server/fanout/heartbeat.h"
#include "server/fanout/state.h"

enum {
    /* These are both the steady rate and the burst. Ten fingers, each reported alone at 120 Hz, are 1,200 messages. */
    MESSAGES_PER_S = 2000,
    BYTES_PER_S = 512 * 1024,
    SCREEN_RESERVE = 128, /* When it is full, fanout still passes on this many hellos of screens and previews. */
    PONG_BACKLOG_BYTES = 16 * 1024, /* A pong that waited behind more than this would say nothing about the clock. */
};

_Static_assert(SC_CAUSE_SIZE - SC_CAUSE_SYNTAX == SC_REFUSED_SIZE - SC_REFUSED_SYNTAX,
               "the reader's causes come first");

static bool accepts(sc_fanout *fanout, sc_connection *connection, const sc_msg_hello *hello) {
    size_t limit = fanout->max_clients + (*hello->screen || hello->previews ? SCREEN_RESERVE : 0);
    if (hello->previews && fanout->is_relay)
        sc_connection_refuse(fanout, connection, SC_CAUSE_WRONG_KEY, "a relay serves no preview");
    else if (fanout->max_clients && fanout->connections.greeted_count >= limit)
        sc_connection_refuse(fanout, connection, SC_CAUSE_FULL, "the server is full");
    return !connection->closed;
}

static void receive_hello(sc_fanout *fanout, sc_connection *connection, const sc_message *hello) {
    if (!accepts(fanout, connection, &hello->hello)) return;
    connection->greeted = true;
    fanout->connections.greeted_count++;
    sc_input input = {SC_INPUT_HELLO, .connection = {.id = connection->id,
                                                     .message = *hello,
                                                     .time_us = connection->opened_us,
                                                     .json = connection->format == SC_FORMAT_JSON,
                                                     .peer = connection->peer}};
    sc_input_queue_push(fanout->inputs, SC_QUOTA_UNLIMITED, &input);
}

static void receive_ping(sc_fanout *fanout, sc_connection *connection, double client_time, int64_t now_us) {
    if (fanout->clock_is_stale || connection->progress.behind) return;
    if (sc_connection_backlog(fanout, connection) > PONG_BACKLOG_BYTES) return;
    int64_t server_us = now_us + fanout->clock_offset_us;
    sc_connection_send_message(fanout, connection, &(sc_message){SC_MSG_PONG, .pong = {client_time, server_us}});
    sc_heartbeat_join_pong(fanout, connection);
    sc_connection_flush_now(fanout, connection);
}

static void receive_ack(sc_fanout *fanout, sc_connection *connection, uint64_t tick) {
    if (!connection->admitted) return;
    if (!connection->inflow.acknowledged) sc_connection_report(fanout, connection, SC_INPUT_WELCOMED);
    connection->inflow.acknowledged = true;
    sc_backpressure_acknowledge(fanout, connection, tick);
}

static void receive_resync(sc_fanout *fanout, sc_connection *connection, uint32_t stream) {
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        sc_subscription *subscription = &connection->subscriptions[layer];
        if (!subscription->live || subscription->stream->id != stream) continue;
        fanout->counters->desyncs++;
        sc_subscription_interrupt(fanout, subscription);
    }
}

static void forward(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    sc_forward_message(&(sc_forwarder){fanout->inputs, fanout->counters, fanout->tick}, &connection->inflow.forwarding,
                       &(sc_input){SC_INPUT_MESSAGE, .connection = {connection->id, .message = *message}});
}

/* The digest leaves out the figures that differ in every status. */
static uint32_t digest_of(sc_fanout *fanout, const sc_connection *connection, sc_message message) {
    message.status.fps = 0;
    message.status.rtt = message.status.rtt > 0;
    message.status.ready_tick = 0;
    const sc_buffer *bytes = sc_connection_encode(fanout, connection, &message);
    uint32_t digest;
    HASH_FNV(bytes->data, bytes->size, digest);
    return digest;
}

/* Every client sends a status every few seconds. A relay passes on those of screens, and of other clients only those
 * that say something new, so that an idle client costs the server nothing. */
static bool is_news(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    sc_inflow *inflow = &connection->inflow;
    uint32_t digest = digest_of(fanout, connection, *message);
    uint64_t assets_named_tick = SC_MAX(connection->progress.framed_tick, connection->announced_tick);
    bool may_have_become_ready = inflow->ready_tick < SC_MIN(assets_named_tick, message->status.ready_tick);
    if (!connection->is_screen && digest == inflow->status_digest && !may_have_become_ready) return false;
    inflow->status_digest = digest;
    inflow->ready_tick = message->status.ready_tick;
    return true;
}

static void receive_status(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    if (connection->admitted && connection->hidden != message->status.hidden)
        sc_subscription_interrupt_all(fanout, connection);
    connection->hidden = message->status.hidden;
    if (!fanout->is_relay || is_news(fanout, connection, message)) forward(fanout, connection, message);
}

static void receive_message(sc_fanout *fanout, sc_connection *connection, const sc_message *message, int64_t now_us) {
    if (message->type == SC_MSG_UNKNOWN) return;
    if (connection->greeted == (message->type == SC_MSG_HELLO)) {
        sc_connection_refuse(fanout, connection, SC_CAUSE_OUT_OF_TURN,
                             connection->greeted ? "hello was sent twice" : "the first message must be hello");
        return;
    }
    switch (message->type) {
    case SC_MSG_HELLO: receive_hello(fanout, connection, message); break;
    case SC_MSG_PING: receive_ping(fanout, connection, message->ping.client_time, now_us); break;
    case SC_MSG_ACK: receive_ack(fanout, connection, message->ack.tick); break;
    case SC_MSG_RESYNC: receive_resync(fanout, connection, message->resync.stream); break;
    case SC_MSG_STATUS: receive_status(fanout, connection, message); break;
    default: forward(fanout, connection, message); break;
    }
}

/* Returns what is used of an allowance after some seconds. A quiet connection saves nothing up, except for the seconds
 * in which the server was stalled: what it sent then arrives all at once. */
static double leak(double used, double per_s, double seconds, double stalled_s) {
    return SC_MAX(used - seconds * per_s, SC_MIN(used, -stalled_s * per_s));
}

static void note_arrival(sc_fanout *fanout, sc_connection *connection, const sc_connection_event *event) {
    sc_inflow *inflow = &connection->inflow;
    double seconds = (double)SC_MAX(event->time_us - inflow->heard_us, 0) / 1e6;
    double stalled_s = SC_MAX(seconds - (double)(fanout->tick - inflow->heard_tick + 1) / fanout->hz, 0);
    if (!connection->admitted) stalled_s = 0;
    inflow->used_messages = leak(inflow->used_messages, MESSAGES_PER_S, seconds, stalled_s);
    inflow->used_bytes = leak(inflow->used_bytes, BYTES_PER_S, seconds, stalled_s) + (double)event->message.size;
    inflow->heard_us = event->time_us;
    if (connection->greeted) inflow->heard_tick = fanout->tick;
    fanout->counters->bytes_received += event->message.size;
}

/* Each finger that begins costs a hit test and the scene's callbacks, so it counts as a message of its own. */
static double cost_of(const sc_message *message) {
    bool begins = message->type == SC_MSG_TOUCH && message->touch.phase == SC_TOUCH_BEGAN;
    return begins ? (double)SC_MAX(message->touch.count, 1) : 1;
}

static void receive_bytes(sc_fanout *fanout, sc_connection *connection, const sc_connection_event *event) {
    sc_inflow *inflow = &connection->inflow;
    note_arrival(fanout, connection, event);
    sc_bytes rest = event->message;
    do {
        fanout->counters->messages_received++;
        sc_message message;
        sc_error err;
        sc_refusal refusal = (connection->format == SC_FORMAT_JSON ? sc_read_json_from_client : sc_read_from_client)(
            fanout->reader, &rest, &message, &err);
        inflow->used_messages += cost_of(&message);
        if (inflow->used_messages > MESSAGES_PER_S || inflow->used_bytes > BYTES_PER_S)
            sc_connection_refuse(fanout, connection, SC_CAUSE_FLOOD,
                                 "a flood: more than 2,000 messages or 512 KB in a second");
        else if (refusal)
            sc_connection_refuse(fanout, connection, (sc_cause)(SC_CAUSE_SYNTAX + refusal - SC_REFUSED_SYNTAX),
                                 err.message);
        else
            receive_message(fanout, connection, &message, event->time_us);
    } while (rest.size && !connection->closed);
}

void sc_fanout_receive(sc_fanout *fanout, const sc_connection_event *event) {
    if (event->type == SC_CONNECTION_OPENED) {
        sc_connection_open(fanout, event);
        return;
    }
    sc_connection *connection = sc_connection_of_socket(fanout, event->connection);
    if (!connection) return;
    if (event->type == SC_CONNECTION_CLOSED)
        sc_connection_mark_closed(fanout, connection);
    else
        receive_bytes(fanout, connection, event);
}
