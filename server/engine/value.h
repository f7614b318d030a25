/* A value from Lua or JSON on its way to the engine, so that both are checked by the same code with the same words.
 * It borrows everything that it points to. */
#pragma once

#include <stddef.h>

#include "server/engine/handle.h"

typedef enum {
    SC_VALUE_NIL,
    SC_VALUE_BOOL,
    SC_VALUE_NUMBER,
    SC_VALUE_STRING, /* a NUL follows its `size` bytes */
    SC_VALUE_LIST,
    SC_VALUE_MAP, /* `count` items: a string, its value, a string, its value */
    SC_VALUE_NODE,
    SC_VALUE_ACTION,
    SC_VALUE_CALLBACK,
    SC_VALUE_OTHER, /* nothing takes it; `text` names its type */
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
/* For "expected X, got Y": "a string", "nil", "NaN". */
const char *sc_value_describe(const sc_value *value);
