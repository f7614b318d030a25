#include "server/clients/inbox.h"

#include <string.h>

#include "shared/memory.h"

typedef struct {
    sc_letter_handler *handler;
    void *context;
    size_t size;
    max_align_t payload[];
} letter;

/* Letters lie end to end, so that posting allocates nothing once the tray has grown. */
typedef SC_ARRAY(char) tray;

struct sc_inbox {
    tray filling, spare;
    size_t used[SC_LANE_COUNT];
    uint64_t taken_bytes, ticket; /* a ticket is a payload's place among all the bytes ever posted */
};

static size_t letter_bytes(size_t size) {
    const size_t alignment = _Alignof(max_align_t);
    return sizeof(letter) + (size + alignment - 1) / alignment * alignment;
}

sc_inbox *sc_inbox_create(void) { return SC_NEW(sc_inbox); }

void sc_inbox_destroy(sc_inbox *inbox) {
    if (!inbox) return;
    sc_inbox_discard(inbox);
    free(inbox->filling.items);
    free(inbox->spare.items);
    free(inbox);
}

void *sc_inbox_post(sc_inbox *inbox, sc_lane lane, sc_letter_handler *handler, void *context, size_t size) {
    if (size > SC_LANE_BYTES) return NULL;
    size_t bytes = letter_bytes(size);
    if (lane != SC_LANE_PRESENCE && inbox->used[lane] + bytes > SC_LANE_BYTES) return NULL;
    inbox->used[lane] += bytes;

    SC_RESERVE(inbox->filling, inbox->filling.count + bytes);
    letter *posted = memset(inbox->filling.items + inbox->filling.count, 0, bytes);
    inbox->ticket = inbox->taken_bytes + inbox->filling.count + sizeof(letter);
    inbox->filling.count += bytes;
    *posted = (letter){handler, context, size};
    return posted->payload;
}

uint64_t sc_inbox_ticket(const sc_inbox *inbox) { return inbox->ticket; }

void *sc_inbox_reopen(sc_inbox *inbox, uint64_t ticket) {
    return ticket > inbox->taken_bytes ? inbox->filling.items + (ticket - inbox->taken_bytes) : NULL;
}

static void empty(sc_inbox *inbox, bool apply) {
    tray full = inbox->filling;
    inbox->filling = inbox->spare;
    inbox->taken_bytes += full.count;
    memset(inbox->used, 0, sizeof inbox->used);
    for (size_t at = 0; at < full.count;) {
        letter *next = (letter *)(full.items + at);
        at += letter_bytes(next->size);
        next->handler(next->context, next->payload, next->size, apply);
    }
    full.count = 0;
    inbox->spare = full;
}

void sc_inbox_drain(sc_inbox *inbox) { empty(inbox, true); }

void sc_inbox_discard(sc_inbox *inbox) { empty(inbox, false); }
