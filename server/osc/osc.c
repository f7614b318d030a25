#include "server/osc/osc.h"

#include <lo/lo.h>
#include <math.h>
#include <string.h>

#include "shared/limits.h"
#include "shared/memory.h"

enum { BUNDLE_HEAD_BYTES = 16, COLOR_CHANNELS = 4 };

typedef struct {
    void (*visit)(void *context, const sc_osc_message *message);
    void *context;
    sc_error *err;
    bool any_number; /* Infinities and NaN are accepted. */
} packet_reader;

/* The arguments of one message, while they are being decoded. */
typedef struct {
    const packet_reader *packet;
    const char *types;
    sc_bytes rest;
    sc_value *spare; /* Lists take their items from here. */
} argument_reader;

/* Widens a float to the double that its sender meant: 0.1, and not 0.10000000149. Rounding to seven digits takes a
 * tenth of the time that printing and parsing them would. */
static double widen(float narrow) {
    if (!isnormal(narrow)) return narrow;
    double places = 6 - floor(log10(fabs((double)narrow))), scale = pow(10, fabs(places));
    double meant = places >= 0 ? rint(narrow * scale) / scale : rint(narrow / scale) * scale;
    return (float)meant == narrow ? meant : narrow;
}

static uint32_t size_at(const uint8_t *bytes) { return sc_read_big_endian(bytes, 4); }
static uint64_t read_64(const uint8_t *bytes) { return (uint64_t)size_at(bytes) << 32 | size_at(bytes + 4); }
static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

/* Returns the padded size of the string at the start of the bytes, which exceeds their size if it has no NUL. */
static size_t string_size(sc_bytes bytes) { return padded(strnlen((const char *)bytes.data, bytes.size) + 1); }

/* Returns the size of an argument at the start of the bytes, or SIZE_MAX if its type is unknown. */
static size_t argument_size(char type, sc_bytes rest) {
    if (strchr("ifcmr", type)) return 4;
    if (strchr("hdt", type)) return 8;
    if (strchr("sS", type)) return string_size(rest);
    if (type == 'b') return 4 + (rest.size < 4 ? 0 : padded(SC_MIN(size_at(rest.data), SC_MAX_OSC_BYTES + 1u)));
    return strchr("TFNI", type) ? 0 : SIZE_MAX;
}

#define BITS_AS(type, bits_type, bits) (*(type *)memcpy(&(type){0}, &(bits_type){bits}, sizeof(type)))

static sc_value take_list(argument_reader *r, size_t count, sc_value **items) {
    *items = r->spare;
    r->spare += count;
    return (sc_value){SC_VALUE_LIST, .items = *items, .count = count};
}

static sc_value to_value(argument_reader *r, char type, const uint8_t *bytes) {
    const char *text = (const char *)bytes;
    switch (type) {
    case 'i': return sc_value_number((int32_t)size_at(bytes));
    case 'h': return sc_value_number((double)(int64_t)read_64(bytes));
    case 'f': return sc_value_number(widen(BITS_AS(float, uint32_t, size_at(bytes))));
    case 'd': return sc_value_number(BITS_AS(double, uint64_t, read_64(bytes)));
    case 't': return sc_value_number(size_at(bytes) + size_at(bytes + 4) * 0x1p-32);
    case 's':
    case 'S': return sc_value_string(text);
    case 'c': return (sc_value){SC_VALUE_STRING, .text = text + 3, .size = 1};
    case 'm': return (sc_value){SC_VALUE_STRING, .text = text, .size = 4};
    case 'b': return (sc_value){SC_VALUE_STRING, .text = text + 4, .size = size_at(bytes)};
    case 'r': {
        sc_value *channels, color = take_list(r, COLOR_CHANNELS, &channels);
        for (size_t i = 0; i < COLOR_CHANNELS; i++) channels[i] = sc_value_number(bytes[i]);
        return color;
    }
    case 'T':
    case 'I': return sc_value_bool(true); /* OSC 1.1 calls 'I' an impulse. */
    case 'F': return sc_value_bool(false);
    default: return (sc_value){.type = SC_VALUE_NIL};
    }
}

static bool read_scalar(argument_reader *r, char type, sc_value *value) {
    sc_error *err = r->packet->err;
    size_t size = argument_size(type, r->rest);
    if (size == SIZE_MAX) return sc_fail(err, "an argument has the type '%c', which is not supported", type);
    if (size > r->rest.size) return sc_fail(err, "an argument is cut short");
    *value = to_value(r, type, r->rest.data);
    r->rest = (sc_bytes){r->rest.data + size, r->rest.size - size};
    return value->type != SC_VALUE_NUMBER || isfinite(value->number) || r->packet->any_number ||
           sc_fail(err, "an argument is not a finite number");
}

/* Counts the arguments up to the end of the types or of the current array. An inner array counts as one. */
static size_t count_items(const char *types) {
    size_t count = 0;
    for (int depth = 0; *types && (depth || *types != ']'); types++) {
        count += depth == 0;
        depth += (*types == '[') - (*types == ']');
    }
    return count;
}

/* Reads those arguments as a list. */
static bool read_list(argument_reader *r, int depth, sc_value *list) {
    if (depth > SC_MAX_OSC_DEPTH)
        return sc_fail(r->packet->err, "arrays are nested more than %d deep", SC_MAX_OSC_DEPTH);
    sc_value *items;
    *list = take_list(r, count_items(r->types), &items);
    for (size_t i = 0; i < list->count; i++) {
        char type = *r->types++;
        if (!(type == '[' ? read_list(r, depth + 1, &items[i]) : read_scalar(r, type, &items[i]))) return false;
    }
    return *r->types++ == (depth ? ']' : '\0') || sc_fail(r->packet->err, "the brackets of its arrays do not pair up");
}

static bool read_message(const packet_reader *r, sc_bytes bytes, uint64_t time_tag) {
    const char *address = (const char *)bytes.data, *types = ",";
    size_t start = string_size(bytes);
    if (start > bytes.size || address[0] != '/') return sc_fail(r->err, "it does not begin with an OSC address");
    if (start < bytes.size) { /* Old senders leave out the types when there are no arguments. */
        types = address + start;
        start += string_size((sc_bytes){bytes.data + start, bytes.size - start});
    }
    if (start > bytes.size || types[0] != ',') return sc_fail(r->err, "%.100s: it has no list of types", address);
    size_t type_count = strlen(types + 1);
    if (type_count > SC_MAX_OSC_ARGUMENTS)
        return sc_fail(r->err, "%.100s: it has more than %d arguments", address, SC_MAX_OSC_ARGUMENTS);
    sc_value *values = sc_alloc(type_count * (1 + COLOR_CHANNELS), sizeof *values), list;
    argument_reader arguments = {r, types + 1, {bytes.data + start, bytes.size - start}, values};
    bool good =
        read_list(&arguments, 0, &list) && (!arguments.rest.size || sc_fail(r->err, "bytes follow the last argument"));
    if (good && r->visit)
        r->visit(r->context, &(sc_osc_message){address, list.items, list.count, time_tag, bytes, false});
    free(values);
    return good || sc_fail_within(r->err, "%.100s", address);
}

bool sc_osc_is_bundle(sc_bytes packet) { return packet.size >= 8 && memcmp(packet.data, "#bundle", 8) == 0; }

sc_bytes sc_osc_first_address(sc_bytes packet) {
    const size_t skipped = BUNDLE_HEAD_BYTES + 4;
    for (int depth = 0; depth < SC_MAX_OSC_DEPTH && packet.size > skipped && sc_osc_is_bundle(packet); depth++)
        packet = (sc_bytes){packet.data + skipped, packet.size - skipped};
    return (sc_bytes){packet.data, strnlen((const char *)packet.data, SC_MIN(packet.size, (size_t)SC_MAX_NAME_BYTES))};
}

static bool read_element(const packet_reader *r, sc_bytes bytes, int depth, uint64_t time_tag) {
    if (!bytes.size || bytes.size % 4) return sc_fail(r->err, "its size is not a multiple of four bytes");
    if (!sc_osc_is_bundle(bytes)) return read_message(r, bytes, time_tag);
    if (depth == SC_MAX_OSC_DEPTH) return sc_fail(r->err, "bundles are nested more than %d deep", SC_MAX_OSC_DEPTH);
    if (bytes.size < BUNDLE_HEAD_BYTES) return sc_fail(r->err, "a bundle is cut short");
    time_tag = SC_MAX(time_tag, read_64(bytes.data + 8)); /* A bundle is never due before the one that holds it. */
    for (size_t at = BUNDLE_HEAD_BYTES, size; at < bytes.size; at += 4 + size) {
        size = size_at(bytes.data + at);
        if (size > bytes.size - at - 4) return sc_fail(r->err, "a bundle is cut short");
        if (!read_element(r, (sc_bytes){bytes.data + at + 4, size}, depth + 1, time_tag)) return false;
    }
    return true;
}

bool sc_osc_read(sc_bytes packet, void (*visit)(void *context, const sc_osc_message *message), void *context,
                 sc_error *err) {
    return read_element(&(packet_reader){visit, context, err, false}, packet, 0, SC_OSC_IMMEDIATELY);
}

bool sc_osc_read_any_numbers(sc_bytes packet, void (*visit)(void *context, const sc_osc_message *message),
                             void *context, sc_error *err) {
    return read_element(&(packet_reader){visit, context, err, true}, packet, 0, SC_OSC_IMMEDIATELY);
}

static void add_argument(lo_message message, const sc_osc_argument *argument) {
    const sc_value *value = &argument->value;
    switch (argument->type) {
    case 'i': lo_message_add_int32(message, (int32_t)argument->integer); break;
    case 'h': lo_message_add_int64(message, argument->integer); break;
    case 'f': lo_message_add_float(message, (float)value->number); break;
    case 'd': lo_message_add_double(message, value->number); break;
    case 's': lo_message_add_string(message, value->text); break;
    case 'S': lo_message_add_symbol(message, value->text); break;
    case 'c': lo_message_add_char(message, value->text[0]); break;
    case 'm': lo_message_add_midi(message, (uint8_t *)value->text); break;
    case 'r': lo_message_add_int32(message, (int32_t)argument->integer); break; /* sc_osc_write corrects the type. */
    case 'b': {
        lo_blob blob = lo_blob_new((int32_t)value->size, value->text);
        lo_message_add_blob(message, blob);
        lo_blob_free(blob);
        break;
    }
    case 'T': lo_message_add_true(message); break;
    case 'F': lo_message_add_false(message); break;
    case 'I': lo_message_add_infinitum(message); break;
    default: lo_message_add_nil(message);
    }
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
    for (size_t i = 0; packet && i < count; i++)
        packet->data[padded(strlen(address) + 1) + 1 + i] = (uint8_t)arguments[i].type;
    return packet;
}
