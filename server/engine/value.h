/* An sc_value carries a value from Lua or JSON to the engine, so that the same code checks both, with the same
 * errors. It borrows everything that it points to. */
#pragma once

#include <math.h>
#include <stddef.h>

#include "server/engine/handle.h"
#include "shared/error.h"

typedef enum {
    SC_VALUE_NIL,
    SC_VALUE_BOOL,
    SC_VALUE_NUMBER,
    SC_VALUE_STRING, /* A NUL follows the string's `size` bytes. */
    SC_VALUE_LIST,
    SC_VALUE_MAP, /* The `count` items are keys, which are strings, each followed by its value. */
    SC_VALUE_NODE,
    SC_VALUE_ACTION,
    SC_VALUE_CALLBACK,
    SC_VALUE_OTHER, /* No field accepts this type, which `text` names. */
} sc_value_type;

typedef struct sc_value {
    sc_value_type type;
    union {
        bool boolean;
        double number;
        struct {
            const char *text;
            size_t size;
        };
        struct {
            const struct sc_value *items;
            size_t count;
        };
        sc_node_id node;
        struct sc_action *action;
        struct sc_callback *callback;
    };
} sc_value;

/* A Lua table that has both a list and named entries becomes a map, with the list under this key. */
#define SC_LIST_PART ""
#define SC_NIL ((sc_value){.type = SC_VALUE_NIL})

static inline sc_value sc_value_list(const sc_value *items, size_t count) {
    return (sc_value){SC_VALUE_LIST, .items = items, .count = count};
}
static inline sc_value sc_value_number(double number) { return (sc_value){SC_VALUE_NUMBER, .number = number}; }
static inline sc_value sc_value_bool(bool boolean) { return (sc_value){SC_VALUE_BOOL, .boolean = boolean}; }
/* NULL gives nil. */
sc_value sc_value_string(const char *text);
/* Describes a value's type for an error of the form "expected X, got Y", such as "a string", "nil" or "NaN". */
const char *sc_value_describe(const sc_value *value);

/* ---- Checks. */

static inline bool sc_value_is_finite(const sc_value *value) {
    return value->type == SC_VALUE_NUMBER && isfinite(value->number);
}
/* Returns whether the value is nil or false, either of which turns an effect off. */
static inline bool sc_value_is_off(const sc_value *value) {
    return value->type == SC_VALUE_NIL || (value->type == SC_VALUE_BOOL && !value->boolean);
}

bool sc_check_finite(const sc_value *value, sc_error *err);
bool sc_check_range(const sc_value *value, double min, double max, sc_error *err);
bool sc_check_whole(const sc_value *value, double min, double max, sc_error *err);
bool sc_check_bool(const sc_value *value, sc_error *err);

/* Returns the index of the choice that the value names, 0 for nil, or -1. `what` says what the choices are. */
int sc_value_choice(const sc_value *value, const char *what, const char *const *choices, size_t count, sc_error *err);
/* Finds the members of a table that gives them by name or in order. A member that was not given is NULL. In a table
 * that has both a list and names, the list is the first member. */
bool sc_value_members(const sc_value *value, const char *const *names, size_t count, const sc_value **members,
                      sc_error *err);
