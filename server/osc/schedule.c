#include "server/osc/schedule.h"

#include <arpa/inet.h>
#include <utlist.h>

#include "server/osc/osc.h"
#include "shared/memory.h"

#define SECONDS_FROM_1900_TO_1970 INT64_C(2208988800)

/* A time tag's seconds wrap in 2036, so this takes the nearest time that fits them. */
static int64_t delay_of(uint64_t time_tag, int64_t unix_us) {
    if (time_tag <= SC_OSC_IMMEDIATELY) return 0;
    uint32_t now_s = (uint32_t)(unix_us / 1000000 + SECONDS_FROM_1900_TO_1970);
    int64_t seconds = (int32_t)((uint32_t)(time_tag >> 32) - now_s);
    int64_t delay_us = seconds * 1000000 + (int64_t)((time_tag & UINT32_MAX) * 1000000 >> 32) - unix_us % 1000000;
    return SC_MAX(delay_us, 0);
}

typedef struct {
    int64_t unix_us, now_us, latest_delay_us;
    size_t runs; /* This counts the runs of messages that share a time. */
    int64_t run_delay_us;
    sc_osc_schedule *schedule; /* This is NULL while the packet is only being measured. */
    const sc_endpoint *from;
    sc_buffer *bundle;
} packet_splitter;

static sc_buffer *add_bundle(sc_osc_schedule *schedule, int64_t due_us, const sc_endpoint *from) {
    sc_scheduled_packet *packet = SC_NEW(sc_scheduled_packet);
    *packet = (sc_scheduled_packet){due_us, *from, .bundle = sc_buffer_from("#bundle\0\0\0\0\0\0\0\0\1", 16)};
    sc_scheduled_packet *before = schedule->packets ? schedule->packets->prev : NULL;
    while (before && before->due_us > due_us) before = before == schedule->packets ? NULL : before->prev;
    DL_APPEND_ELEM(schedule->packets, before, packet);
    schedule->count++;
    schedule->bytes += packet->bundle->size;
    return packet->bundle;
}

static void take_message(void *context, const sc_osc_message *message) {
    packet_splitter *splitter = context;
    int64_t delay_us = delay_of(message->time_tag, splitter->unix_us);
    splitter->latest_delay_us = SC_MAX(splitter->latest_delay_us, delay_us);
    bool new_run = !splitter->runs || delay_us != splitter->run_delay_us;
    splitter->runs += new_run;
    splitter->run_delay_us = delay_us;
    if (!splitter->schedule) return;
    if (new_run) splitter->bundle = add_bundle(splitter->schedule, splitter->now_us + delay_us, splitter->from);
    uint32_t size = htonl((uint32_t)message->bytes.size);
    sc_buffer_append(splitter->bundle, &size, sizeof size);
    sc_buffer_append(splitter->bundle, message->bytes.data, message->bytes.size);
    splitter->schedule->bytes += sizeof size + message->bytes.size;
}

static packet_splitter measure(sc_bytes packet, int64_t unix_us) {
    packet_splitter splitter = {.unix_us = unix_us};
    if (sc_osc_is_bundle(packet)) sc_osc_read(packet, take_message, &splitter, NULL);
    return splitter;
}

int64_t sc_osc_delay_us(sc_bytes packet, int64_t unix_us) { return measure(packet, unix_us).latest_delay_us; }

bool sc_osc_schedule_add(sc_osc_schedule *schedule, sc_bytes packet, const sc_endpoint *from, int64_t unix_us,
                         int64_t now_us, sc_error *err) {
    packet_splitter size = measure(packet, unix_us);
    if (size.latest_delay_us > SC_MAX_SCHEDULED_HOURS * INT64_C(3600000000))
        return sc_fail(err, "a time tag is more than %d hours ahead; are both clocks right?", SC_MAX_SCHEDULED_HOURS);
    if (schedule->count + size.runs > SC_MAX_SCHEDULED_PACKETS ||
        schedule->bytes + packet.size > SC_MAX_SCHEDULED_BYTES)
        return sc_fail(err, "at most %d bundles, of %d bytes in all, may wait for their time", SC_MAX_SCHEDULED_PACKETS,
                       SC_MAX_SCHEDULED_BYTES);
    packet_splitter splitter = {unix_us, now_us, .schedule = schedule, .from = from};
    return sc_osc_read(packet, take_message, &splitter, err);
}

void sc_osc_schedule_remove_first(sc_osc_schedule *schedule) {
    sc_scheduled_packet *packet = schedule->packets;
    DL_DELETE(schedule->packets, packet);
    schedule->count--;
    schedule->bytes -= packet->bundle->size;
    sc_buffer_release(packet->bundle);
    free(packet);
}
