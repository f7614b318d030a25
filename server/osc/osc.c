#include "server/osc/osc.h"

#include <lo/lo.h>
#include <math.h>
#include <string.h>

#include "shared/limits.h"
#include "shared/memory.h"

enum { BUNDLE_HEAD_BYTES = 16 };

typedef struct {
    void (*visit)(void *context, const sc_osc_message *message);
    void *context;
    sc_error *err;
} packet_reader;

/* Widens a float to the double that its sender meant: 0.1, and not 0.10000000149. Rounding to seven digits takes a
 * tenth of the time that printing and parsing them would. */
static double widen(float narrow) {
    if (!isnormal(narrow)) return narrow;
    double places = 6 - floor(log10(fabs((double)narrow))), scale = pow(10, fabs(places));
    double meant = places >= 0 ? rint(narrow * scale) / scale : rint(narrow / scale) * scale;
    return (float)meant == narrow ? meant : narrow;
}

static uint32_t size_at(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* liblo aligns arguments to four bytes, which is too little to read them through its union. */
#define LOAD(type, bytes) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))

static sc_value to_value(char type, const char *bytes) {
    switch (type) {
    case LO_INT32: return sc_value_number(LOAD(int32_t, bytes));
    case LO_INT64: return sc_value_number((double)LOAD(int64_t, bytes));
    case LO_FLOAT: return sc_value_number(widen(LOAD(float, bytes)));
    case LO_DOUBLE: return sc_value_number(LOAD(double, bytes));
    case LO_TIMETAG: return sc_value_number(LOAD(uint32_t, bytes) + LOAD(uint32_t, bytes + 4) * 0x1p-32);
    case LO_STRING:
    case LO_SYMBOL: return sc_value_string(bytes);
    case LO_CHAR: return (sc_value){SC_VALUE_STRING, .text = bytes, .size = 1};
    case LO_MIDI: return (sc_value){SC_VALUE_STRING, .text = bytes, .size = 4};
    case LO_BLOB: return (sc_value){SC_VALUE_STRING, .text = bytes + 4, .size = LOAD(uint32_t, bytes)};
    case LO_TRUE:
    case LO_INFINITUM: return sc_value_bool(true); /* OSC 1.1 calls this type "impulse". */
    case LO_FALSE: return sc_value_bool(false);
    default: return (sc_value){.type = SC_VALUE_NIL};
    }
}

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

/* Returns the padded size of the string at the start of the bytes, which exceeds their size if it has no NUL. */
static size_t string_size(sc_bytes bytes) { return padded(strnlen((const char *)bytes.data, bytes.size) + 1); }

/* Checks that the arguments fill the bytes exactly, since liblo 0.31 reads a blob's size without a bounds check. */
static bool check_arguments(const char *types, sc_bytes rest, sc_error *err) {
    for (; *types; types++) {
        size_t size = 0;
        if (strchr("ifcm", *types))
            size = 4;
        else if (strchr("hdt", *types))
            size = 8;
        else if (strchr("sS", *types))
            size = string_size(rest);
        else if (*types == LO_BLOB)
            size = 4 + (rest.size < 4 ? 0 : padded(SC_MIN(size_at(rest.data), (uint32_t)SC_MAX_OSC_BYTES + 1)));
        else if (!strchr("TFNI", *types))
            return sc_fail(err, "an argument has the type '%c', which is not supported", *types);
        if (size > rest.size) return sc_fail(err, "an argument is cut short");
        rest = (sc_bytes){rest.data + size, rest.size - size};
    }
    return !rest.size || sc_fail(err, "bytes follow the last argument");
}

static bool visit_message(const packet_reader *r, const char *address, lo_message message) {
    size_t count = (size_t)lo_message_get_argc(message);
    const char *types = lo_message_get_types(message);
    lo_arg **arguments = lo_message_get_argv(message);
    sc_value values[SC_MAX_OSC_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        values[i] = to_value(types[i], (const char *)arguments[i]);
        if (values[i].type == SC_VALUE_NUMBER && !isfinite(values[i].number))
            return sc_fail(r->err, "an argument is not a finite number");
    }
    if (r->visit) r->visit(r->context, &(sc_osc_message){address, values, count});
    return true;
}

static bool read_message(const packet_reader *r, sc_bytes bytes) {
    const char *address = (const char *)bytes.data;
    size_t start = string_size(bytes);
    if (start > bytes.size || address[0] != '/') return sc_fail(r->err, "it does not begin with an OSC address");
    if (start == bytes.size) { /* Old senders leave out the types when there are no arguments. */
        if (r->visit) r->visit(r->context, &(sc_osc_message){.address = address});
        return true;
    }
    const char *types = address + start;
    start += string_size((sc_bytes){bytes.data + start, bytes.size - start});
    if (start > bytes.size || types[0] != ',') return sc_fail(r->err, "%.100s: it has no list of types", address);
    if (strlen(types + 1) > SC_MAX_OSC_ARGUMENTS)
        return sc_fail(r->err, "%.100s: it has more than %d arguments", address, SC_MAX_OSC_ARGUMENTS);
    if (!check_arguments(types + 1, (sc_bytes){bytes.data + start, bytes.size - start}, r->err))
        return sc_fail_within(r->err, "%.100s", address);
    lo_message message = lo_message_deserialise((void *)bytes.data, bytes.size, NULL);
    if (!message) return sc_fail(r->err, "%.100s: its padding is wrong", address);
    bool good = visit_message(r, address, message) || sc_fail_within(r->err, "%.100s", address);
    lo_message_free(message);
    return good;
}

bool sc_osc_is_bundle(sc_bytes packet) { return packet.size >= 8 && memcmp(packet.data, "#bundle", 8) == 0; }

sc_bytes sc_osc_first_address(sc_bytes packet) {
    const size_t skipped = BUNDLE_HEAD_BYTES + 4;
    for (int depth = 0; depth < SC_MAX_OSC_DEPTH && packet.size > skipped && sc_osc_is_bundle(packet); depth++)
        packet = (sc_bytes){packet.data + skipped, packet.size - skipped};
    return (sc_bytes){packet.data, strnlen((const char *)packet.data, SC_MIN(packet.size, (size_t)SC_MAX_NAME_BYTES))};
}

static bool read_element(const packet_reader *r, sc_bytes bytes, int depth) {
    if (!bytes.size || bytes.size % 4) return sc_fail(r->err, "its size is not a multiple of four bytes");
    if (!sc_osc_is_bundle(bytes)) return read_message(r, bytes);
    if (depth == SC_MAX_OSC_DEPTH) return sc_fail(r->err, "bundles are nested more than %d deep", SC_MAX_OSC_DEPTH);
    if (bytes.size < BUNDLE_HEAD_BYTES) return sc_fail(r->err, "a bundle is cut short");
    for (size_t at = BUNDLE_HEAD_BYTES, size; at < bytes.size; at += 4 + size) {
        size = size_at(bytes.data + at);
        if (size > bytes.size - at - 4) return sc_fail(r->err, "a bundle is cut short");
        if (!read_element(r, (sc_bytes){bytes.data + at + 4, size}, depth + 1)) return false;
    }
    return true;
}

bool sc_osc_read(sc_bytes packet, void (*visit)(void *context, const sc_osc_message *message), void *context,
                 sc_error *err) {
    return read_element(&(packet_reader){visit, context, err}, packet, 0);
}

static void add_argument(lo_message message, const sc_osc_argument *argument) {
    const sc_value *value = &argument->value;
    if (argument->is_integer && argument->integer >= INT32_MIN && argument->integer <= INT32_MAX)
        lo_message_add_int32(message, (int32_t)argument->integer);
    else if (argument->is_integer)
        lo_message_add_int64(message, argument->integer);
    else if (value->type == SC_VALUE_NUMBER)
        lo_message_add_float(message, (float)value->number);
    else if (value->type == SC_VALUE_STRING)
        lo_message_add_string(message, value->text);
    else if (value->type == SC_VALUE_BOOL)
        (value->boolean ? lo_message_add_true : lo_message_add_false)(message);
    else
        lo_message_add_nil(message);
}

sc_buffer *sc_osc_write(const char *address, const sc_osc_argument *arguments, size_t count, sc_error *err) {
    if (address[0] != '/') {
        sc_error_set(err, "an OSC address begins with a slash, but '%.100s' does not", address);
        return NULL;
    }
    lo_message message = lo_message_new();
    for (size_t i = 0; i < count; i++) add_argument(message, &arguments[i]);
    size_t size = lo_message_length(message, address);
    sc_buffer *packet = size <= SC_MAX_OSC_BYTES ? sc_buffer_create(size) : NULL;
    if (packet)
        lo_message_serialise(message, address, packet->data, &packet->size);
    else
        sc_error_set(err, "an OSC message has at most %d bytes, not %zu", SC_MAX_OSC_BYTES, size);
    lo_message_free(message);
    return packet;
}
