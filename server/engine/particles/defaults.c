#include "server/engine/particles.h"

#include <float.h>

#define INITIAL(ID, name, initial, ...) {initial, initial},

sc_emitter_settings sc_emitter_defaults(void) {
    sc_emitter_settings settings = {.ranges = {SC_EMITTER_FIELDS(INITIAL)},
                                    .switches = {[SC_EMIT_EMITTING] = true, [SC_EMIT_FADE] = true},
                                    .max_count = SC_MAX_PARTICLES,
                                    .duration = DBL_MAX};
    for (size_t i = SC_EMIT_RGBA; i < SC_EMIT_RANGE_COUNT; i++) settings.ranges[i] = (sc_range){NAN, NAN};
    settings.ranges[SC_EMIT_END_ROTATION] = settings.ranges[SC_EMIT_END_RADIUS] = (sc_range){NAN, NAN};
    return settings;
}
