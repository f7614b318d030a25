#include "server/engine/value.h"

#include <math.h>
#include <string.h>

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
