#include "server/relay/replay.h"

/* After a gap, every overlay needs a key frame. Those beyond this many are asked for in later ticks. */
enum { KEY_REQUESTS_PER_TICK = 1000 };

uint64_t sc_replay_count_batches(uint64_t batches_received, sc_bytes private_records) {
    for (sc_broker_record record; sc_broker_record_read(&private_records, &record);)
        batches_received += record.type == SC_BROKER_BATCH && record.batch.number == batches_received;
    return batches_received;
}

static bool apply_command(const sc_replay *replay, sc_broker_record *record) {
    sc_message message;
    if (record->type != SC_BROKER_DELIVER && record->type != SC_BROKER_SHARE) return false;
    if (sc_read_from_server(replay->reader, &record->command.message, &message, NULL) != SC_ACCEPTED) return false;
    if (message.type == SC_MSG_UNKNOWN || message.type == SC_MSG_KEY || message.type == SC_MSG_DELTA) return false;
    if (record->type == SC_BROKER_SHARE)
        sc_fanout_share(replay->fanout, &message, record->command.for_joiners);
    else
        sc_fanout_deliver(replay->fanout, record->command.connection, &message);
    return true;
}

static void apply_batch(const sc_replay *replay, const sc_broker_record *batch) {
    if (batch->type != SC_BROKER_BATCH || batch->batch.number != *replay->batches_received) return;
    ++*replay->batches_received;
    sc_broker_record record;
    for (sc_bytes rest = batch->batch.bytes; rest.size;)
        if (!sc_broker_record_read(&rest, &record) || !apply_command(replay, &record))
            sc_broker_channel_refuse(replay->channel, "it has a malformed message for a client");
}

static sc_buffer *copy_frame(const sc_broker_record *record) {
    return record->frame.complete ? sc_buffer_from(record->frame.bytes.data, record->frame.bytes.size)
                                  : sc_buffer_create(0);
}

/* Streams that only other relays have are skipped. */
static void apply_delta_or_hash(const sc_replay *replay, const sc_broker_record *record) {
    if (record->type != SC_BROKER_DELTA && record->type != SC_BROKER_HASH) return;
    uint32_t id = record->type == SC_BROKER_HASH ? record->hash.stream : record->frame.stream;
    sc_fanout_stream *stream = sc_fanout_find_stream(replay->fanout, id);
    if (!stream) return;
    if (record->type == SC_BROKER_HASH) {
        sc_fanout_set_hash(stream, (sc_stream_hash){id, (uint64_t)record->hash.high << 32 | record->hash.low});
        return;
    }
    sc_buffer *frame = copy_frame(record);
    if (record->frame.json)
        sc_fanout_send_json_delta(replay->fanout, stream, frame, record->frame.complete);
    else
        sc_fanout_send_delta(replay->fanout, stream, frame);
    sc_buffer_release(frame);
}

static void apply_key_frame(const sc_replay *replay, const sc_broker_record *record) {
    if (record->type != SC_BROKER_KEY_FRAME || !sc_fanout_find_stream(replay->fanout, record->frame.stream)) return;
    sc_buffer *frame = copy_frame(record);
    sc_key_frame_request request = {record->frame.stream, record->frame.json ? SC_FORMAT_JSON : SC_FORMAT_BINARY};
    sc_fanout_supply_key_frame(replay->fanout, request, frame, record->frame.complete);
    sc_buffer_release(frame);
}

static void apply_each(const sc_replay *replay, sc_bytes records,
                       void (*apply)(const sc_replay *replay, const sc_broker_record *record)) {
    for (sc_broker_record record; sc_broker_record_read(&records, &record);) apply(replay, &record);
}

void sc_replay_tick(const sc_replay *replay, const sc_broker_record *head, sc_bytes private_records,
                    sc_bytes shared_records) {
    sc_fanout *fanout = replay->fanout;
    sc_fanout_begin_tick(fanout, head->tick.number, head->tick.due_us);
    apply_each(replay, private_records, apply_batch);
    sc_fanout_begin_frames(fanout);
    apply_each(replay, shared_records, apply_delta_or_hash);
    apply_each(replay, private_records, apply_delta_or_hash);
    sc_fanout_end_frames(fanout);
    apply_each(replay, shared_records, apply_key_frame);
    apply_each(replay, private_records, apply_key_frame);
    sc_key_frame_request request;
    for (size_t count = 0; sc_fanout_send_key_frames(fanout, &request); count++) {
        sc_broker_record record = {SC_BROKER_KEY_REQUEST,
                                   .frame = {.stream = request.stream, .json = request.format == SC_FORMAT_JSON}};
        if (count < KEY_REQUESTS_PER_TICK) sc_broker_record_write(replay->requests, &record);
    }
}
