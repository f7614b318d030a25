#include "protocol/encoder/motion_list.h"

#include "protocol/frame.h"
#include "protocol/wire.h"

static unsigned token_size(uint32_t token) {
    return 1 + (token >= 128 + SC_TOKEN_OFFSET) + (token >= 256 + SC_TOKEN_OFFSET) +
           2 * (token >= 65536 + SC_TOKEN_OFFSET);
}

unsigned sc_motion_list_best_bits(const sc_motion_list *list, size_t samples) {
    size_t sizes[SC_MAX_TOKEN_BITS + 1] = {0};
    if (!list->count) return 0;
    /* The stride is odd, so that it does not fall in step with a scene that repeats every few nodes. */
    for (size_t i = 0, stride = list->count / samples | 1; i < list->count; i += stride) {
        uint32_t gap = list->items[i].slot - (i ? list->items[i - 1].slot + 1 : 0), u = list->items[i].u;
        for (unsigned bits = 0; bits <= SC_MAX_TOKEN_BITS; bits++) {
            uint32_t top = (1u << bits) - 1;
            sizes[bits] += token_size((gap << bits) + SC_MIN(u, top)) + (u >= top ? token_size(u - top) : 0);
        }
    }
    unsigned best = 0;
    for (unsigned bits = 1; bits <= SC_MAX_TOKEN_BITS; bits++)
        if (sizes[bits] < sizes[best]) best = bits;
    return best;
}

/* Whether an element takes one byte or two is unpredictable, so only the rare longer forms take a branch. */
static inline uint8_t *put_element(uint8_t *at, uint32_t element) {
    if (__builtin_expect(element >= 256 + SC_TOKEN_OFFSET, 0)) return sc_wire_word(at, element - SC_TOKEN_OFFSET);
    size_t tagged = element >= 128 + SC_TOKEN_OFFSET;
    at[0] = 0xcc;
    at[tagged] = (uint8_t)(element - SC_TOKEN_OFFSET);
    return at + 1 + tagged;
}

size_t sc_motion_list_write(sc_motion_list *list, unsigned code, unsigned bits, sc_buffer *out) {
    enum { BATCH = 256, MOST_BYTES = 10 };
    if (!list->count) return 0;
    sc_section_writer section = sc_section_open(out, code);
    sc_put_integer(out, bits);
    size_t escapes = 0;
    uint32_t top = (1u << bits) - 1, next_slot = 0;
    for (const sc_motion_entry *entry = list->items, *end = entry + list->count; entry < end;) {
        size_t batch = SC_MIN((size_t)(end - entry), (size_t)BATCH);
        uint8_t *at = sc_buffer_reserve(out, batch * MOST_BYTES + SC_WIRE_NUMBER_BYTES);
        for (; batch; batch--, entry++) {
            uint32_t slot = entry->slot, u = entry->u;
            at = put_element(at, ((slot - next_slot) << bits) + SC_MIN(u, top));
            next_slot = slot + 1;
            if (u < top) continue;
            at = put_element(at, u - top);
            escapes++;
        }
        out->size = (size_t)(at - out->data);
    }
    section.count = 1 + list->count + escapes;
    list->count = 0;
    return sc_section_close(&section);
}
