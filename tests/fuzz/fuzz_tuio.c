/* The input is one tracker's packets, each after two bytes of size. The fingers that are down must be those begun and
 * not ended. */
#include <assert.h>

#include "server/osc/tuio.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sc_tuio_cursors cursors = {0};
    size_t down = 0;
    for (size_t at = 0, length; at + 2 <= size; at += 2 + length) {
        length = SC_MIN((size_t)(data[at] << 8 | data[at + 1]), size - at - 2);
        sc_tuio_frame frame;
        sc_tuio_changes changes;
        sc_error err;
        if (!sc_tuio_read((sc_bytes){data + at + 2, length}, &frame, &err)) continue;
        sc_tuio_apply(&cursors, &frame, &changes);
        down += changes.counts[SC_BEGAN] - changes.counts[SC_ENDED];
        assert(down == cursors.count && down <= SC_MAX_FINGERS);
        for (const sc_local_finger *finger = cursors.fingers; finger < cursors.fingers + down; finger++) {
            assert(finger->x >= 0 && finger->x <= 1 && finger->y >= 0 && finger->y <= 1);
            for (const sc_local_finger *other = cursors.fingers; other < finger; other++)
                assert(other->finger != finger->finger);
        }
    }
    return 0;
}
