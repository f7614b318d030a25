#include "client/bot/lane.h"

#include "shared/memory.h"

typedef struct sc_parcel {
    struct sc_parcel *next;
    int64_t due_us;
    sc_buffer *message;
} parcel;

void sc_lane_push(sc_lane *lane, const sc_impairment *how, sc_random *random, sc_bytes message, int64_t now_us) {
    int64_t sending_us = how->bytes_per_s > 0 ? (int64_t)((double)message.size * 1e6 / how->bytes_per_s) : 0;
    lane->busy_until_us = SC_MAX(lane->busy_until_us, now_us) + sending_us;
    parcel *added = SC_NEW(parcel);
    added->due_us = lane->busy_until_us + how->delay_us + (int64_t)sc_random_between(random, 0, (double)how->jitter_us);
    added->message = sc_buffer_from(message.data, message.size);
    *(lane->first ? &lane->last->next : &lane->first) = added;
    lane->last = added;
    lane->bytes += message.size;
}

int64_t sc_lane_due(const sc_lane *lane) { return lane->first ? lane->first->due_us : INT64_MAX; }

sc_buffer *sc_lane_pop(sc_lane *lane, int64_t now_us) {
    parcel *first = lane->first;
    if (!first || first->due_us > now_us) return NULL;
    sc_buffer *message = first->message;
    lane->first = first->next;
    lane->bytes -= message->size;
    free(first);
    return message;
}

void sc_lane_clear(sc_lane *lane) {
    while (lane->first) sc_buffer_release(sc_lane_pop(lane, INT64_MAX));
    *lane = (sc_lane){0};
}
