#include "server/broker/channel.h"

#include "shared/rate_limited_log.h"

enum {
    HEADER_BYTES = 48, /* A packet's own fields take at most this much. */
    MIN_PART_BYTES = 64,
    MAX_PART_BYTES = 512 * 1024, /* NATS passes on nothing of a packet until it has all of it. */
    MAX_PARTIALS = 256,
    MAX_PARTIAL_BYTES = 512 * 1024 * 1024, /* All unfinished messages together are at most this large. */
};

void sc_broker_channel_finish(sc_broker_channel *channel) {
    for (size_t i = 0; i < channel->partials.count; i++) sc_buffer_release(channel->partials.items[i].bytes);
    free(channel->partials.items);
    sc_buffer_release(channel->packet);
    sc_buffer_release(channel->joined);
}

void sc_broker_channel_send(sc_broker_channel *channel, sc_broker_address to, sc_bytes message) {
    size_t most = channel->port.max_packet_size(channel->port.context);
    if (most < HEADER_BYTES + MIN_PART_BYTES) return;
    size_t part_size = SC_MIN(most - HEADER_BYTES, (size_t)MAX_PART_BYTES);
    sc_broker_record record = {SC_BROKER_PACKET,
                               .packet = {SC_BROKER_VERSION, channel->id, ++channel->sent_count,
                                          .parts = (uint32_t)((message.size + part_size - 1) / part_size)}};
    for (size_t at = 0; at < message.size; at += part_size, record.packet.part++) {
        record.packet.bytes = (sc_bytes){message.data + at, SC_MIN(part_size, message.size - at)};
        sc_broker_record_write(sc_buffer_reuse(&channel->packet), &record);
        channel->port.publish(channel->port.context, to, sc_buffer_bytes(channel->packet));
    }
    channel->counters.messages_sent++;
    channel->counters.bytes_sent += message.size;
}

void sc_broker_channel_send_record(sc_broker_channel *channel, sc_broker_address to, const sc_broker_record *record) {
    sc_buffer *message = sc_buffer_create(0);
    sc_broker_record_write(message, record);
    sc_broker_channel_send(channel, to, sc_buffer_bytes(message));
    sc_buffer_release(message);
}

void sc_broker_channel_refuse(sc_broker_channel *channel, const char *why) {
    channel->counters.malformed++;
    sc_log_warning_rate_limited(&channel->quiet_until_us, "dropped a message from the broker: %s", why);
}

/* Takes the sender's unfinished message out of the list. Its bytes are NULL if there is none. */
static sc_partial_message take_partial(sc_broker_channel *channel, uint64_t sender) {
    for (size_t i = 0; i < channel->partials.count; i++) {
        sc_partial_message partial = channel->partials.items[i];
        if (partial.sender != sender) continue;
        channel->partials.count--;
        memmove(channel->partials.items + i, channel->partials.items + i + 1,
                (channel->partials.count - i) * sizeof partial);
        return partial;
    }
    return (sc_partial_message){0};
}

/* The messages that have waited longest make room, since their senders have probably died. */
static void keep_partial(sc_broker_channel *channel, sc_partial_message partial) {
    SC_PUSH(channel->partials, partial);
    size_t bytes = 0;
    for (size_t i = 0; i < channel->partials.count; i++) bytes += channel->partials.items[i].bytes->size;
    while (channel->partials.count > MAX_PARTIALS || bytes > MAX_PARTIAL_BYTES) {
        sc_buffer *oldest = take_partial(channel, channel->partials.items[0].sender).bytes;
        bytes -= oldest->size;
        sc_buffer_release(oldest);
    }
}

static bool join(sc_broker_channel *channel, const sc_broker_record *record, sc_bytes *message) {
    sc_partial_message partial = take_partial(channel, record->packet.sender);
    if (partial.number != record->packet.number || partial.parts != record->packet.part) {
        sc_buffer_release(partial.bytes);
        partial = (sc_partial_message){record->packet.sender, record->packet.number, 0, NULL};
        if (record->packet.part) return false;
    }
    *message = record->packet.bytes;
    if (record->packet.parts == 1) return true;
    if (!partial.bytes) partial.bytes = sc_buffer_create(0);
    sc_buffer_append(partial.bytes, message->data, message->size);
    if (++partial.parts < record->packet.parts) {
        keep_partial(channel, partial);
        return false;
    }
    channel->joined = partial.bytes;
    *message = sc_buffer_bytes(partial.bytes);
    return true;
}

bool sc_broker_channel_receive(sc_broker_channel *channel, sc_bytes packet, uint64_t *sender, sc_bytes *message) {
    sc_buffer_release(channel->joined);
    channel->joined = NULL;
    sc_broker_record record;
    if (!sc_broker_record_read(&packet, &record) || record.type != SC_BROKER_PACKET || packet.size ||
        record.packet.sender < SC_FIRST_BROKER_ID) {
        sc_broker_channel_refuse(channel, "it is not from scenecast");
        return false;
    }
    if (record.packet.version != SC_BROKER_VERSION) {
        sc_broker_channel_refuse(channel, "it is from another version; a server and its relays must have the same one");
        return false;
    }
    if (!join(channel, &record, message)) return false;
    if (!sc_broker_message_is_valid(*message)) {
        sc_broker_channel_refuse(channel, "it is malformed");
        return false;
    }
    *sender = record.packet.sender;
    channel->counters.messages_received++;
    channel->counters.bytes_received += message->size;
    return true;
}
