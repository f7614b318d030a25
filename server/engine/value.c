#include "server/engine/value.h"

#include <math.h>
#include <string.h>

#include "shared/text.h"

sc_value sc_value_string(const char *text) {
    return text ? (sc_value){SC_VALUE_STRING, .text = text, .size = strlen(text)} : (sc_value){.type = SC_VALUE_NIL};
}

const char *sc_value_describe(const sc_value *value) {
    switch (value->type) {
    case SC_VALUE_NIL: return "nil";
    case SC_VALUE_BOOL: return "a boolean";
    case SC_VALUE_NUMBER: return isnan(value->number) ? "NaN" : isinf(value->number) ? "infinity" : "a number";
    case SC_VALUE_STRING: return "a string";
    case SC_VALUE_LIST: return "a list";
    case SC_VALUE_MAP: return "a table";
    case SC_VALUE_NODE: return "a node";
    case SC_VALUE_ACTION: return "an action";
    case SC_VALUE_CALLBACK: return "a function";
    default: return value->text;
    }
}

bool sc_check_finite(const sc_value *value, sc_error *err) {
    return sc_value_is_finite(value) || sc_fail(err, "expected a finite number, got %s", sc_value_describe(value));
}

bool sc_check_range(const sc_value *value, double min, double max, sc_error *err) {
    if (!sc_check_finite(value, err)) return false;
    if (value->number >= min && value->number <= max) return true;
    return sc_fail(err, "expected a number from %g to %g, got %s%g", min, max,
                   min == 0 && value->number < 0 ? "the negative " : "", value->number);
}

bool sc_check_whole(const sc_value *value, double min, double max, sc_error *err) {
    if (!sc_check_range(value, min, max, err)) return false;
    return value->number == trunc(value->number) || sc_fail(err, "expected a whole number, got %.15g", value->number);
}

bool sc_check_bool(const sc_value *value, sc_error *err) {
    return value->type == SC_VALUE_BOOL || sc_fail(err, "expected true or false, got %s", sc_value_describe(value));
}

int sc_value_choice(const sc_value *value, const char *what, const char *const *choices, size_t count, sc_error *err) {
    if (value->type == SC_VALUE_NIL) return 0;
    if (value->type != SC_VALUE_STRING) {
        sc_error_set(err, "expected a string such as '%s', got %s", choices[count - 1], sc_value_describe(value));
        return -1;
    }
    int index = sc_text_index(value->text, choices, count);
    if (index < 0) sc_error_unknown(err, what, value->text, choices, count);
    return index;
}

bool sc_value_members(const sc_value *value, const char *const *names, size_t count, const sc_value **members,
                      sc_error *err) {
    for (size_t i = 0; i < count; i++)
        members[i] = value->type == SC_VALUE_LIST && i < value->count ? &value->items[i] : NULL;
    if (value->type == SC_VALUE_LIST)
        return value->count <= count || sc_fail(err, "expected at most %zu items, got %zu", count, value->count);
    if (value->type != SC_VALUE_MAP)
        return sc_fail(err, "expected a table {%s, %s%s}, got %s", names[0], names[1], count > 2 ? ", ..." : "",
                       sc_value_describe(value));
    for (const sc_value *key = value->items; key < value->items + value->count; key += 2) {
        int index = !strcmp(key->text, SC_LIST_PART) ? 0 : sc_value_choice(key, "key", names, count, err);
        if (index < 0) return false;
        if (key[1].type != SC_VALUE_NIL) members[index] = key + 1;
    }
    return true;
}
