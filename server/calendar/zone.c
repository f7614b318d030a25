#include "server/calendar/zone.h"

#include <glib.h>
#include <string.h>

#include "server/calendar/schedule.h"
#include "shared/memory.h"
#include "shared/text.h"

enum { MAX_ABBREVIATION_BYTES = 4 };

static const char *database_folder(void) {
    const char *folder = g_getenv("TZDIR");
    return folder ? folder : "/usr/share/zoneinfo";
}

/* Returns the names of all zones and links, or NULL without a database. Release them with g_ptr_array_unref. */
static GPtrArray *read_names(void) {
    g_autofree char *path = g_build_filename(database_folder(), "tzdata.zi", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    /* The lines that matter are "Z NAME ..." and "L TARGET NAME". */
    for (char *rest, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (g_str_has_prefix(line, "Z ")) g_ptr_array_add(names, g_strndup(line + 2, strcspn(line + 2, " ")));
        if (g_str_has_prefix(line, "L ")) g_ptr_array_add(names, g_strdup(strrchr(line, ' ') + 1));
    }
    return names;
}

static const char *last_part(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static void explain_unknown(const char *name, const char *wanted, const GPtrArray *names, sc_error *err) {
    const char *const *known = (const char *const *)names->pdata, *nearest = NULL;
    for (size_t i = 0; i < names->len && !nearest; i++)
        if (!g_ascii_strcasecmp(last_part(known[i]), last_part(wanted))) nearest = known[i];
    /* The nearest name to an offset or to an abbreviation, such as "PST", is likely to be hours away from it. */
    if (!nearest && !strpbrk(wanted, "0123456789") && strlen(wanted) > MAX_ABBREVIATION_BYTES)
        nearest = sc_text_nearest(wanted, known, names->len);
    if (nearest)
        sc_error_set(err, "no time zone named '%.100s'; did you mean '%s'?", name, nearest);
    else
        sc_error_set(err, "no time zone named '%.100s'; give a region and a city, as in \"Asia/Tokyo\"", name);
}

/* Only listed names are opened. GLib would also take any file's path, and POSIX rules such as "UTC+9", whose sign is
 * the opposite of what people mean. */
sc_zone *sc_zone_open(const char *name, sc_error *err) {
    g_autoptr(GPtrArray) names = read_names();
    if (!names) {
        sc_error_set(err, "this machine has no time zones in %s; install the package tzdata", database_folder());
        return NULL;
    }
    g_autofree char *wanted = g_strdelimit(g_strstrip(g_strdup(name)), " ", '_');
    if (!g_ascii_strcasecmp(wanted, "EST") || !g_ascii_strcasecmp(wanted, "MST")) {
        sc_error_set(err,
                     "the time zone '%s' has no daylight saving; give a region and a city, as in "
                     "\"America/New_York\" or \"America/Denver\"",
                     wanted);
        return NULL;
    }
    for (size_t i = 0; i < names->len; i++) {
        if (g_ascii_strcasecmp(names->pdata[i], wanted) != 0) continue;
        g_autofree char *path = g_build_filename(database_folder(), names->pdata[i], NULL);
        GTimeZone *zone = g_time_zone_new_identifier(path);
        if (!zone) sc_error_set(err, "cannot read the time zone %s; an old name needs the package tzdata-legacy", path);
        return (sc_zone *)zone;
    }
    explain_unknown(name, wanted, names, err);
    return NULL;
}

void sc_zone_close(sc_zone *zone) {
    if (zone) g_time_zone_unref((GTimeZone *)zone);
}

sc_zone_rule sc_zone_rule_at(sc_zone *zone, int64_t time) {
    if (!zone) {
        struct tm local = {.tm_zone = ""};
        localtime_r(&(time_t){(time_t)time}, &local);
        return (sc_zone_rule){(int32_t)local.tm_gmtoff, local.tm_isdst > 0, local.tm_zone};
    }
    GTimeZone *rules = (GTimeZone *)zone;
    int interval = g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, time);
    return (sc_zone_rule){g_time_zone_get_offset(rules, interval), g_time_zone_is_dst(rules, interval),
                          g_time_zone_get_abbreviation(rules, interval)};
}

static int64_t from_wall_time(GTimeZone *rules, GTimeType preferred, gint64 wall_time) {
    int interval = g_time_zone_adjust_time(rules, preferred, &wall_time);
    return wall_time - g_time_zone_get_offset(rules, interval);
}

bool sc_zone_parse_time(sc_zone *zone, const char *text, double *time, sc_error *err) {
    g_autoptr(GTimeZone) rules = zone ? g_time_zone_ref((GTimeZone *)zone) : g_time_zone_new_local();
    int64_t wall_time;
    if (sc_schedule_parse_wall_time(text, &wall_time)) {
        /* The later reading of a repeated hour is not always standard time: Ireland's standard time is its summer's. */
        int64_t as_standard = from_wall_time(rules, G_TIME_TYPE_STANDARD, wall_time);
        int64_t as_daylight = from_wall_time(rules, G_TIME_TYPE_DAYLIGHT, wall_time);
        *time = (double)SC_MAX(as_standard, as_daylight);
        return true;
    }
    /* GLib wants a time of day with its seconds, which feeds often leave out. */
    enum { MINUTES_END = sizeof "2027-01-04T09:30" - 1 };
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autoptr(GString) whole = g_string_new(trimmed);
    if (whole->len >= MINUTES_END && whole->str[MINUTES_END - 3] == ':' && whole->str[MINUTES_END] != ':')
        g_string_insert(whole, MINUTES_END, ":00");
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(whole->str, rules);
    if (!moment)
        return sc_fail(err,
                       "'%.60s' is not a date and time; write it as in \"2027-01-04 09:30\" or "
                       "\"2027-01-04T09:30:00+01:00\"",
                       text);
    *time = (double)g_date_time_to_unix(moment) + g_date_time_get_microsecond(moment) / 1e6;
    return true;
}
