/* A schedule says on which days and at which times of day something applies. It goes by the clock on the wall, so it
 * needs no special cases for daylight saving. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "shared/error.h"

/* These are a schedule's parts as people type them, in valid UTF-8. A part that is NULL sets no bound, and nor does a
 * time or a date that is blank. */
typedef struct {
    const char *days;           /* For example "mon-fri" or "Sat, Sun". */
    const char *from, *to;      /* For example "09:00" or "5:30 pm". The span includes `from` and not `to`. */
    const char *start, *finish; /* For example "2027-01-04". The span includes both. */
} sc_schedule_text;

typedef struct {
    uint8_t days;                  /* Bit d is set if the schedule includes the day whose tm_wday is d. */
    int32_t from_s, to_s;          /* These count seconds from midnight. */
    int64_t start_day, finish_day; /* These count days from 1970-01-01. */
} sc_schedule;

/* The error names the part that is wrong. */
bool sc_schedule_parse(sc_schedule *schedule, const sc_schedule_text *text, sc_error *err);
/* Reads a date, which a space and a time of day may follow, in the forms that a schedule takes. */
bool sc_schedule_parse_wall_time(const char *text, int64_t *wall_time);
/* `wall_time` is Unix time plus the zone's offset. A span that passes midnight belongs to the day on which it
 * starts. */
bool sc_schedule_includes(const sc_schedule *schedule, int64_t wall_time);
