/* Rate-limits the warnings that untrusted peers can cause, so that they cannot fill the log. */
#pragma once

#include <stdbool.h>

#include "shared/clock.h"
#include "shared/log.h"

/* Returns true at most once a minute. *quiet_until_us starts at 0. */
static inline bool sc_log_rate_allows(int64_t *quiet_until_us) {
    int64_t now_us = sc_clock_monotonic_us();
    if (now_us < *quiet_until_us) return false;
    *quiet_until_us = now_us + 60 * INT64_C(1000000);
    return true;
}

#define sc_log_warning_rate_limited(quiet_until_us, ...)                                                               \
    (sc_log_rate_allows(quiet_until_us) ? sc_log_warning(__VA_ARGS__) : (void)0)
