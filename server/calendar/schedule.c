#include "server/calendar/schedule.h"

#include <glib.h>
#include <string.h>

#include "shared/memory.h"

enum { DAY_S = 24 * 60 * 60, EVERY_DAY = 0x7f, WEEKDAYS = 0x3e, WEEKDAY_OF_1970_01_01 = 4, MAX_TEXT_BYTES = 255 };

/* Copies text in lower case, with ordinary spaces and hyphens in place of the typographic ones, and without the full
 * stops of abbreviations such as "Mon." and "p.m.". Text that does not fit is cut, and then fails to parse. */
static const char *simplify(const char *text, char simple[static MAX_TEXT_BYTES + 2]) {
    size_t size = 0;
    for (; *text && size < MAX_TEXT_BYTES; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character == '.' && size && g_ascii_isalpha(simple[size - 1])) continue;
        if (g_unichar_isspace(character))
            simple[size++] = ' ';
        else if (g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION)
            simple[size++] = '-';
        else
            simple[size++] = character < 0x80 ? g_ascii_tolower((char)character) : '?';
    }
    if (*text) simple[size++] = '?';
    simple[size] = 0;
    return g_strstrip(simple);
}

/* An empty cell of a spreadsheet sets no bound. */
static bool is_blank(const char *text) { return !text || !*simplify(text, (char[MAX_TEXT_BYTES + 2]){0}); }

/* ---- Days. */

static size_t word_size(const char *text) { return strspn(text, "abcdefghijklmnopqrstuvwxyz?"); }

/* If the text starts with these whole words or this sign, this moves past it and the spaces after it. */
static bool skip_token(const char **text, const char *token) {
    size_t size = strlen(token);
    if (strncmp(*text, token, size) != 0 || (word_size(token) && word_size(*text + size))) return false;
    *text += size + strspn(*text + size, " ");
    return true;
}

/* Reads a day's English name, its plural, or two letters or more of it, and returns its tm_wday or -1. */
static int read_day(const char **text) {
    static const char *const names[] = {"sundays",   "mondays", "tuesdays", "wednesdays",
                                        "thursdays", "fridays", "saturdays"};
    size_t size = word_size(*text);
    for (int day = 0; day < 7 && size >= 2; day++) {
        if (strncmp(*text, names[day], size) != 0) continue;
        *text += size + strspn(*text + size, " ");
        return day;
    }
    return -1;
}

/* Reads a day, a range of days or a word for several, and returns their bits or 0. */
static unsigned read_days(const char **text) {
    if (skip_token(text, "daily") || skip_token(text, "every day")) return EVERY_DAY;
    if (skip_token(text, "weekdays") || skip_token(text, "weekday")) return WEEKDAYS;
    if (skip_token(text, "weekends") || skip_token(text, "weekend")) return EVERY_DAY & ~WEEKDAYS;
    int first = read_day(text), last = first;
    if (first >= 0 && (skip_token(text, "-") || skip_token(text, "to"))) last = read_day(text);
    if (last < 0) return 0;
    unsigned days = 1U << last;
    for (int day = first; day != last; day = (day + 1) % 7) days |= 1U << day;
    return days;
}

static bool parse_days(const char *text, uint8_t *days, sc_error *err) {
    static const char separators[] = ",;/&+ ";
    *days = text ? 0 : EVERY_DAY;
    if (!text) return true;
    char simple[MAX_TEXT_BYTES + 2];
    const char *rest = simplify(text, simple);
    rest += strspn(rest, separators);
    do {
        unsigned more = read_days(&rest);
        if (!more)
            return sc_fail(err,
                           "days: no day named '%.*s' in '%.100s'; write them in English, as in \"mon-fri\" or "
                           "\"sat,sun\"",
                           (int)SC_MIN(strcspn(rest, ",;/&+ -"), 40U), rest, text);
        *days |= more;
        rest += strspn(rest, separators);
        skip_token(&rest, "and");
    } while (*rest);
    return true;
}

/* ---- Times and dates. */

static bool matches_whole(const char *text, const char *format, struct tm *parts) {
    char simple[MAX_TEXT_BYTES + 2];
    *parts = (struct tm){0};
    const char *rest = strptime(simplify(text, simple), format, parts);
    return rest && !*rest;
}

static bool parse_time(const char *name, const char *text, int32_t *seconds, sc_error *err) {
    /* "6.30" is left out, since a spreadsheet also writes a time as a fraction of a day, as in "0.25". */
    static const char *const formats[] = {"%H:%M",    "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p",
                                          "%I.%M %p", "%I %p",    "%Hh%M",    "%Hh"};
    static const struct {
        const char *text;
        int32_t seconds;
    } named[] = {{"24:00", DAY_S}, {"24:00:00", DAY_S}, {"noon", DAY_S / 2}};
    struct tm parts;
    if (is_blank(text)) return true;
    for (size_t i = 0; i < SC_COUNT(named); i++) {
        if (!matches_whole(text, named[i].text, &parts)) continue;
        *seconds = named[i].seconds;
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
    if (is_blank(text)) return true;
    bool matched = matches_whole(text, "%Y-%m-%d", &parts) || matches_whole(text, "%Y/%m/%d", &parts) ||
                   matches_whole(text, "%Y-%m-%d 00:00:00", &parts);
    /* A year of two digits would leave the order of the parts in doubt. */
    if (!matched || parts.tm_year + 1900 < 1000)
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

bool sc_schedule_parse_wall_time(const char *text, int64_t *wall_time) {
    char simple[MAX_TEXT_BYTES + 2];
    simplify(text, simple);
    char *time = strchr(simple, ' ');
    if (time) *time++ = 0;
    int64_t day = 0;
    int32_t seconds = 0;
    if (!*simple || !parse_date("", simple, &day, NULL) || !parse_time("", time, &seconds, NULL)) return false;
    *wall_time = day * DAY_S + seconds;
    return true;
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
