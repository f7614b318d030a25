#include "server/calendar/schedule.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "shared/memory.h"

enum { DAY_S = 24 * 60 * 60, EVERY_DAY = 0x7f, WEEKDAYS = 0x3e, WEEKDAY_OF_1970_01_01 = 4 };

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

/* ---- Days. */

static size_t word_size(const char *text) {
    size_t size = 0;
    while (isalpha((unsigned char)text[size])) size++;
    return size;
}

/* Reads a day's English name, or two letters or more of it, and returns its tm_wday or -1. */
static int read_day(const char **text) {
    static const char *const names[] = {"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};
    size_t size = word_size(*text);
    for (int day = 0; day < 7 && size >= 2; day++) {
        if (strncasecmp(*text, names[day], size) != 0) continue;
        *text = skip_spaces(*text + size);
        return day;
    }
    return -1;
}

/* Reads a day, a range of days or a word for several, and returns their bits or 0. */
static unsigned read_days(const char **text) {
    static const struct {
        const char *name;
        unsigned days;
    } groups[] = {{"daily", EVERY_DAY}, {"weekdays", WEEKDAYS}, {"weekends", EVERY_DAY & ~WEEKDAYS}};
    for (size_t i = 0; i < SC_COUNT(groups); i++) {
        size_t size = strlen(groups[i].name);
        if (word_size(*text) != size || strncasecmp(*text, groups[i].name, size) != 0) continue;
        *text += size;
        return groups[i].days;
    }
    int first = read_day(text), last = first;
    size_t dash = **text == '-' ? 1 : strncmp(*text, "–", strlen("–")) == 0 ? strlen("–") : 0;
    if (first >= 0 && dash) {
        *text = skip_spaces(*text + dash);
        last = read_day(text);
    }
    if (last < 0) return 0;
    unsigned days = 1U << last;
    for (int day = first; day != last; day = (day + 1) % 7) days |= 1U << day;
    return days;
}

static bool parse_days(const char *text, uint8_t *days, sc_error *err) {
    static const char separators[] = ",; \t";
    *days = text ? 0 : EVERY_DAY;
    if (!text) return true;
    const char *rest = text + strspn(text, separators);
    do {
        unsigned more = read_days(&rest);
        if (!more)
            return sc_fail(err, "days: no day named '%.*s' in '%.100s'; write them as in \"mon-fri\" or \"sat,sun\"",
                           (int)SC_MIN(strcspn(rest, ",;- \t"), 40U), rest, text);
        *days |= more;
        rest += strspn(rest, separators);
    } while (*rest);
    return true;
}

/* ---- Times and dates. */

static bool matches_whole(const char *text, const char *format, struct tm *parts) {
    *parts = (struct tm){0};
    const char *rest = strptime(skip_spaces(text), format, parts);
    return rest && !*skip_spaces(rest);
}

static bool parse_time(const char *name, const char *text, int32_t *seconds, sc_error *err) {
    static const char *const formats[] = {"%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%I %p"};
    struct tm parts;
    if (!text) return true;
    if (matches_whole(text, "24:00", &parts)) {
        *seconds = DAY_S;
        return true;
    }
    for (size_t i = 0; i < SC_COUNT(formats); i++) {
        if (!matches_whole(text, formats[i], &parts) || parts.tm_sec > 59) continue;
        *seconds = (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
        return true;
    }
    return sc_fail(err, "%s: '%.40s' is not a time of day; write it as in \"09:00\" or \"17:30\"", name, text);
}

static bool parse_date(const char *name, const char *text, int64_t *day, sc_error *err) {
    struct tm parts;
    if (!text) return true;
    /* A year of two digits would leave the order of the parts in doubt. */
    if (!matches_whole(text, "%Y-%m-%d", &parts) || parts.tm_year + 1900 < 1000)
        return sc_fail(err, "%s: '%.40s' is not a date; write year-month-day, as in \"2027-01-04\"", name, text);
    int day_of_month = parts.tm_mday;
    *day = timegm(&parts) / DAY_S;
    return parts.tm_mday == day_of_month || sc_fail(err, "%s: there is no such day as %.40s", name, text);
}

bool sc_schedule_parse(sc_schedule *schedule, const sc_schedule_text *text, sc_error *err) {
    *schedule = (sc_schedule){.to_s = DAY_S, .start_day = INT64_MIN, .finish_day = INT64_MAX};
    if (!parse_days(text->days, &schedule->days, err) || !parse_time("from", text->from, &schedule->from_s, err) ||
        !parse_time("to", text->to, &schedule->to_s, err) ||
        !parse_date("start", text->start, &schedule->start_day, err) ||
        !parse_date("finish", text->finish, &schedule->finish_day, err))
        return false;
    if (schedule->from_s == DAY_S) return sc_fail(err, "from: a day starts at \"00:00\", and \"24:00\" is its end");
    return schedule->start_day <= schedule->finish_day ||
           sc_fail(err, "finish (%.40s) is before start (%.40s)", text->finish, text->start);
}

bool sc_schedule_includes(const sc_schedule *schedule, int64_t wall_time) {
    /* Counting from the span's start makes a span that passes midnight lie within one day. */
    int64_t since_from = wall_time - schedule->from_s;
    int64_t into_span = (since_from % DAY_S + DAY_S) % DAY_S, day = (since_from - into_span) / DAY_S;
    int32_t length = schedule->to_s - schedule->from_s + (schedule->to_s <= schedule->from_s ? DAY_S : 0);
    int weekday = (int)(((day + WEEKDAY_OF_1970_01_01) % 7 + 7) % 7);
    return into_span < length && schedule->days >> weekday & 1 && day >= schedule->start_day &&
           day <= schedule->finish_day;
}
