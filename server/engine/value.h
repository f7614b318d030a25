/* An sc_value carries a value from Lua or JSON to the engine, so that the same code checks both, with the same
 * errors. It borrows everything that it points to. */
#pragma once

#include <stddef.h>

#include "server/engine/handle.h"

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

static inline sc_value sc_value_number(double number) { return (sc_value){SC_VALUE_NUMBER, .number = number}; }
static inline sc_value sc_value_bool(bool boolean) { return (sc_value){SC_VALUE_BOOL, .boolean = boolean}; }
/* NULL gives nil. */
sc_value sc_value_string(const char *text);
/* Describes a value's type for an error of the form "expected X, got Y", such as "a string", "nil" or "NaN". */
const char *sc_value_describe(const sc_value *value);
