/* Time zones, from the system's tz database. GLib reads them, because the C library has only one zone for a whole
 * process, and changing it is not safe while workers run. */
#pragma once

#include <stdint.h>

#include "shared/error.h"

typedef struct sc_zone sc_zone;

/* Opens a zone such as "Asia/Tokyo", in any letter case. The error for an unknown name suggests a known one. */
sc_zone *sc_zone_open(const char *name, sc_error *err);
/* Accepts NULL. */
void sc_zone_close(sc_zone *zone);

typedef struct {
    int32_t offset_s; /* Adding this to Unix time gives the time on the wall. */
    bool daylight_saving;
    const char *abbreviation; /* For example "CEST". It is borrowed from the zone. */
} sc_zone_rule;

/* Returns the rule that holds at a Unix time. A NULL zone is the machine's own. */
sc_zone_rule sc_zone_rule_at(sc_zone *zone, int64_t time);
/* Reads ISO 8601, or a date and a time of day as a schedule has them, as Unix seconds. Text that has no offset of its
 * own is in `zone`, and a NULL zone is the machine's own. */
bool sc_zone_parse_time(sc_zone *zone, const char *text, double *time, sc_error *err);
