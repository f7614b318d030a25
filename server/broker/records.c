#include "server/broker/records.h"

#include "server/input/record.h"
#include "shared/limits.h"

/* This is centuries at the highest rate, and keeps arithmetic on ticks from overflowing. */
#define MAX_TICK (UINT64_C(1) << 41)

#define FIELD(member) SC_RECORD_FIELD(sc_broker_record, member)

static const sc_record_layout layouts[SC_BROKER_RECORD_COUNT] = {
    [SC_BROKER_PACKET] = {FIELD(packet.version), FIELD(packet.sender), FIELD(packet.number), FIELD(packet.part),
                          FIELD(packet.parts), FIELD(packet.bytes)},
    [SC_BROKER_TICK] = {FIELD(tick.number), FIELD(tick.due_us), FIELD(tick.hz)},
    [SC_BROKER_PRIVATE] = {FIELD(private_part.tick), FIELD(private_part.session)},
    [SC_BROKER_UPLINK] = {FIELD(uplink.server), FIELD(uplink.session), FIELD(uplink.listed),
                          FIELD(uplink.batches_received), FIELD(uplink.wants_resend)},
    [SC_BROKER_PONG] = {FIELD(pong.sent_us), FIELD(pong.server_us)},
    [SC_BROKER_PIECE] = {FIELD(piece.id), FIELD(piece.offset), FIELD(piece.size), FIELD(piece.status),
                         FIELD(piece.media_type), FIELD(piece.caching), FIELD(piece.headers), FIELD(piece.bytes)},
    [SC_BROKER_ROSTER] = {FIELD(roster.relay), FIELD(roster.session), FIELD(roster.batches_received),
                          FIELD(roster.batches_sent), FIELD(roster.has_private)},
    [SC_BROKER_BATCH] = {FIELD(batch.number), FIELD(batch.bytes)},
    [SC_BROKER_DELTA] = {FIELD(frame.stream), FIELD(frame.json), FIELD(frame.complete), FIELD(frame.bytes)},
    [SC_BROKER_HASH] = {FIELD(hash.stream), FIELD(hash.high), FIELD(hash.low)},
    [SC_BROKER_KEY_FRAME] = {FIELD(frame.stream), FIELD(frame.json), FIELD(frame.complete), FIELD(frame.bytes)},
    [SC_BROKER_KEY_REQUEST] = {FIELD(frame.stream), FIELD(frame.json)},
    [SC_BROKER_REPORT] = {FIELD(report.sent_us), FIELD(report.url), FIELD(report.cpu_us), FIELD(report.bytes_sent),
                          FIELD(report.skips), FIELD(report.gaps)},
    [SC_BROKER_FETCH] = {FIELD(fetch.id), FIELD(fetch.offset), FIELD(fetch.path)},
    [SC_BROKER_GOODBYE] = {FIELD(goodbye.session)},
    [SC_BROKER_DELIVER] = {FIELD(command.connection), FIELD(command.message)},
    [SC_BROKER_SHARE] = {FIELD(command.for_joiners), FIELD(command.message)},
};

void sc_broker_record_write(sc_buffer *out, const sc_broker_record *record) {
    sc_record_write(out, layouts, record->type, record);
}

static bool is_in_range(const sc_broker_record *record) {
    switch (record->type) {
    case SC_BROKER_NONE: return false;
    case SC_BROKER_PACKET: return record->packet.part < record->packet.parts;
    case SC_BROKER_TICK:
        return record->tick.number && record->tick.number <= MAX_TICK && record->tick.hz &&
               record->tick.hz <= SC_MAX_HZ;
    case SC_BROKER_DELTA:
    case SC_BROKER_KEY_FRAME: return record->frame.complete ? record->frame.bytes.size > 0 : record->frame.json;
    case SC_BROKER_REPORT: return record->report.url != NULL;
    case SC_BROKER_FETCH: return record->fetch.path != NULL;
    case SC_BROKER_PIECE:
        return record->piece.status >= 200 && record->piece.status < 600 &&
               record->piece.offset + record->piece.bytes.size <= record->piece.size;
    default: return true;
    }
}

bool sc_broker_record_read(sc_bytes *rest, sc_broker_record *record) {
    *record = (sc_broker_record){0};
    if (rest->size) record->type = sc_record_read(NULL, rest, layouts, SC_BROKER_RECORD_COUNT, record);
    return is_in_range(record);
}

bool sc_broker_message_is_valid(sc_bytes message) {
    sc_broker_record record;
    do {
        if (!sc_broker_record_read(&message, &record)) return false;
    } while (message.size);
    return true;
}
