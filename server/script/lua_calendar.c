/* These bindings are sc.date, sc.parse_time and sc.during. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/calendar/schedule.h"
#include "server/calendar/zone.h"
#include "server/script/binding.h"
#include "shared/clock.h"

#define ZONE_CLASS "time zone"
#define OPEN_ZONES "open time zones" /* This table in the registry holds each zone by the name that the scene gave. */

/* These are the first second of the year 1 and the last of 9999. */
static const double MIN_TIME = -62135596800, MAX_TIME = 253402300799;

static int close_zone(lua_State *L) {
    sc_zone_close(*(sc_zone **)lua_touserdata(L, 1));
    return 0;
}

/* Returns the zone that the value names, or NULL for nil. The zone stays open as long as the script. */
static sc_zone *check_zone(lua_State *L, int index, const char *what) {
    if (lua_isnoneornil(L, index)) return NULL;
    const char *name = sc_lua_check_text(L, index, what, 255);
    int top = lua_gettop(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, OPEN_ZONES);
    sc_zone **zone = lua_getfield(L, -1, name) == LUA_TNIL ? NULL : lua_touserdata(L, -1);
    if (!zone) {
        zone = lua_newuserdatauv(L, sizeof *zone, 0);
        *zone = NULL;
        luaL_setmetatable(L, ZONE_CLASS);
        sc_error err;
        if (!(*zone = sc_zone_open(name, &err))) sc_lua_raise_in_call(L, &err);
        lua_setfield(L, top + 1, name);
    }
    lua_settop(L, top);
    return *zone;
}

static int64_t check_time(lua_State *L, int index) {
    if (lua_isnoneornil(L, index)) return sc_clock_unix_us() / 1000000;
    luaL_argcheck(L, lua_type(L, index) != LUA_TSTRING, index,
                  "the time is Unix seconds, or nil for now; sc.parse_time reads a date, and a zone is given apart, as "
                  "in sc.date(\"%H:%M\", nil, \"Europe/Paris\")");
    double time = sc_lua_check_number(L, index, NULL);
    luaL_argcheck(L, time >= MIN_TIME && time <= MAX_TIME, index,
                  "the time is outside the years 1 to 9999; it counts seconds, not milliseconds");
    return (int64_t)floor(time);
}

/* Returns the length of a conversion that strftime knows and os.date does not, such as "%-d" or "%l", or else 0. */
static size_t extension_size(const char *format) {
    if (format[0] != '%' || !format[1]) return 0;
    if (strchr("klP", format[1])) return 2;
    return format[1] == '-' && format[2] && strchr("deHIjklmMSUVWy", format[2]) ? 3 : 0;
}

/* Pushes a format for os.date that prints in UTC. The zone's own text takes the place of %z and %Z, and the conversions
 * that os.date lacks are made here. */
static void push_utc_format(lua_State *L, const char *format, int64_t time, sc_zone_rule rule) {
    char offset[16];
    int minutes = abs(rule.offset_s) / 60;
    snprintf(offset, sizeof offset, "%c%02d%02d", rule.offset_s < 0 ? '-' : '+', minutes / 60, minutes % 60);
    struct tm wall = {0};
    gmtime_r(&(time_t){(time_t)(time + rule.offset_s)}, &wall);
    luaL_Buffer result;
    luaL_buffinit(L, &result);
    luaL_addchar(&result, '!');
    for (size_t size; *format; format += size) {
        if ((size = extension_size(format))) {
            char conversion[4] = {0}, text[16];
            memcpy(conversion, format, size);
            luaL_addlstring(&result, text, strftime(text, sizeof text, conversion, &wall));
            continue;
        }
        size = format[0] == '%' && format[1] ? 2 : 1;
        if (size == 2 && (format[1] == 'z' || format[1] == 'Z'))
            luaL_addstring(&result, format[1] == 'z' ? offset : rule.abbreviation);
        else
            luaL_addlstring(&result, format, size);
    }
    luaL_pushresult(&result);
}

/* The upvalue is os.date, which does the formatting. */
static int format_date(lua_State *L) {
    const char *format = lua_isnoneornil(L, 1) ? "%c" : sc_lua_check_text(L, 1, NULL, SIZE_MAX);
    int64_t time = check_time(L, 2);
    sc_zone *zone = check_zone(L, 3, NULL);
    bool utc = format[0] == '!';
    luaL_argcheck(L, !utc || !zone, 1, "a format that starts with '!' asks for UTC, so it takes no zone");
    sc_zone_rule rule = utc ? (sc_zone_rule){.abbreviation = "GMT"} : sc_zone_rule_at(zone, time);
    lua_pushvalue(L, lua_upvalueindex(1));
    push_utc_format(L, format + utc, time, rule);
    lua_pushinteger(L, time + rule.offset_s);
    if (lua_pcall(L, 2, 1, 0) != LUA_OK) {
        const char *message = lua_tostring(L, -1), *cause = strstr(message, "invalid conversion");
        return cause ? luaL_error(L, "date: %s", lua_pushlstring(L, cause, strlen(cause) - 1)) : lua_error(L);
    }
    if (lua_istable(L, -1)) {
        lua_pushboolean(L, rule.daylight_saving);
        lua_setfield(L, -2, "isdst");
    }
    return 1;
}

static int parse_time(lua_State *L) {
    const char *text = sc_lua_check_text(L, 1, NULL, 255);
    double time;
    sc_error err;
    if (!sc_zone_parse_time(check_zone(L, 2, NULL), text, &time, &err)) return sc_lua_raise_in_call(L, &err);
    if (time == floor(time))
        lua_pushinteger(L, (lua_Integer)time);
    else
        lua_pushnumber(L, time);
    return 1;
}

/* Returns a text option of the table at 1, or NULL. The text stays on the stack. */
static const char *text_option(lua_State *L, const char *name) {
    return lua_getfield(L, 1, name) == LUA_TNIL ? NULL : sc_lua_check_text(L, lua_gettop(L), name, 255);
}

static int during(lua_State *L) {
    sc_lua_check_options(L, 1, (const char *const[]){"days", "from", "to", "start", "finish", "zone", NULL});
    int64_t time = check_time(L, 2);
    sc_schedule_text text = {text_option(L, "days"), text_option(L, "from"), text_option(L, "to"),
                             text_option(L, "start"), text_option(L, "finish")};
    sc_schedule schedule;
    sc_error err;
    if (!sc_schedule_parse(&schedule, &text, &err)) return sc_lua_raise_in_call(L, &err);
    lua_getfield(L, 1, "zone");
    sc_zone *zone = check_zone(L, lua_gettop(L), "zone");
    lua_pushboolean(L, sc_schedule_includes(&schedule, time + sc_zone_rule_at(zone, time).offset_s));
    return 1;
}

void sc_lua_open_calendar(lua_State *L) {
    sc_lua_class(L, ZONE_CLASS, (const luaL_Reg[]){{"__gc", close_zone}, {0}}, NULL);
    luaL_setfuncs(L, (const luaL_Reg[]){{"during", during}, {"parse_time", parse_time}, {0}}, 0);
    lua_getglobal(L, "os");
    lua_getfield(L, -1, "date");
    lua_pushcclosure(L, format_date, 1);
    lua_setfield(L, -3, "date");
    lua_pop(L, 1);
}
