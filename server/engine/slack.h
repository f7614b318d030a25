/* How actions and timers compare a time with a boundary. */
#pragma once

#include <stdbool.h>

/* A time this near to a boundary counts as on it. The second term matters after weeks, when doubles are coarser than a
 * nanosecond. */
static inline double sc_slack(double time) { return 1e-9 + time * 0x1p-50; }
static inline bool sc_reached(double time, double boundary) { return time >= boundary - sc_slack(boundary); }
