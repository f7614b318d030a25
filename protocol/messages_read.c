/* This file checks a message's fields, from either subprotocol, and fills in an sc_message. */
#include "protocol/reader.h"

#include <math.h>
#include <string.h>

#include "protocol/wire.h"
#include "shared/limits.h"
#include "shared/memory.h"
#include "shared/text.h"

enum { MAX_DELAY_SECONDS = 3600 };
#define MAX_COORDINATE 1e9
/* A mouse can be dragged far from a tiny window, so a finger beyond this is clamped, not refused. */
#define MAX_FRACTION 1024.0

static const msgpack_object nil = {.type = MSGPACK_OBJECT_NIL};

/* ---- Values. After a fault each function returns a harmless value, so that a message is read straight through. */

static bool given(const msgpack_object *object) { return object->type != MSGPACK_OBJECT_NIL; }
static const msgpack_object *at(msgpack_object_array array, size_t i) { return i < array.size ? &array.ptr[i] : &nil; }

static bool is_text(const msgpack_object *object, const char *text) {
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           !memcmp(object->via.str.ptr, text, object->via.str.size);
}

static const msgpack_object *entry(msgpack_object_map map, const char *key) {
    for (uint32_t i = 0; i < map.size; i++)
        if (is_text(&map.ptr[i].key, key)) return &map.ptr[i].val;
    return &nil;
}

static double number(sc_reader *reader, const msgpack_object *object, const char *what, double low, double high) {
    double value = low;
    switch (object->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER: value = (double)object->via.u64; break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: value = (double)object->via.i64; break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: value = object->via.f64; break;
    default: SC_REFUSE(reader, SC_REFUSED_SHAPE, "%s must be a number", what);
    }
    if (!isfinite(value)) SC_REFUSE(reader, SC_REFUSED_NUMBER, "%s must be a finite number", what);
    if (value < low || value > high)
        SC_REFUSE(reader, SC_REFUSED_NUMBER, "%s must be from %.16g to %.16g", what, low, high);
    return reader->refusal ? fmax(low, 0) : value;
}

static double any_number(sc_reader *reader, const msgpack_object *object, const char *what) {
    return number(reader, object, what, -HUGE_VAL, HUGE_VAL);
}

static double fraction(sc_reader *reader, const msgpack_object *object, const char *what) {
    return sc_clamp(any_number(reader, object, what), -MAX_FRACTION, MAX_FRACTION);
}

static int64_t integer(sc_reader *reader, const msgpack_object *object, const char *what, int64_t low, int64_t high) {
    double value = number(reader, object, what, (double)low, (double)high);
    if (value != floor(value)) SC_REFUSE(reader, SC_REFUSED_NUMBER, "%s must be a whole number", what);
    return (int64_t)value;
}

static uint64_t counter(sc_reader *reader, const msgpack_object *object, const char *what) {
    return (uint64_t)integer(reader, object, what, 0, SC_MAX_WIRE_INTEGER);
}

static int64_t any_integer(sc_reader *reader, const msgpack_object *object, const char *what) {
    return integer(reader, object, what, -SC_MAX_WIRE_INTEGER, SC_MAX_WIRE_INTEGER);
}

static uint32_t word_or_zero(sc_reader *reader, const msgpack_object *object, const char *what) {
    return given(object) ? (uint32_t)integer(reader, object, what, 0, UINT32_MAX) : 0;
}

static const char *text(sc_reader *reader, const msgpack_object *object, const char *what, size_t max_size) {
    if (!given(object)) return "";
    if (object->type != MSGPACK_OBJECT_STR)
        SC_REFUSE(reader, SC_REFUSED_SHAPE, "%s must be text", what);
    else if (object->via.str.size > max_size)
        SC_REFUSE(reader, SC_REFUSED_SIZE, "%s is longer than %zu bytes", what, max_size);
    else if (!sc_text_valid(object->via.str.ptr, object->via.str.size))
        SC_REFUSE(reader, SC_REFUSED_TEXT, "%s must be UTF-8 with no NUL", what);
    if (reader->refusal || !object->via.str.size) return "";
    return memcpy(sc_reader_alloc(reader, object->via.str.size + 1, 1), object->via.str.ptr, object->via.str.size);
}

static msgpack_object_array array(sc_reader *reader, const msgpack_object *object, const char *what) {
    if (object->type == MSGPACK_OBJECT_ARRAY) return object->via.array;
    SC_REFUSE(reader, SC_REFUSED_SHAPE, "%s must be an array", what);
    return (msgpack_object_array){0};
}

static msgpack_object_map map_or_empty(sc_reader *reader, const msgpack_object *object, const char *what) {
    if (object->type == MSGPACK_OBJECT_MAP) return object->via.map;
    if (given(object)) SC_REFUSE(reader, SC_REFUSED_SHAPE, "%s must be a map", what);
    return (msgpack_object_map){0};
}

static sc_rect rect_or_none(sc_reader *reader, const msgpack_object *object) {
    if (!given(object)) return (sc_rect){0};
    msgpack_object_array parts = array(reader, object, "a rectangle");
    sc_rect rect = {0};
    rect.x = number(reader, at(parts, 0), "a rectangle's x", -MAX_COORDINATE, MAX_COORDINATE);
    rect.y = number(reader, at(parts, 1), "a rectangle's y", -MAX_COORDINATE, MAX_COORDINATE);
    rect.width = number(reader, at(parts, 2), "a rectangle's width", 0, MAX_COORDINATE);
    rect.height = number(reader, at(parts, 3), "a rectangle's height", 0, MAX_COORDINATE);
    return rect.width > 0 && rect.height > 0 ? rect : (sc_rect){0};
}

static const char *text_entry(sc_reader *reader, msgpack_object_map map, const char *key, size_t max_size) {
    return text(reader, entry(map, key), key, max_size);
}

static double number_entry(sc_reader *reader, msgpack_object_map map, const char *key, double high) {
    const msgpack_object *object = entry(map, key);
    return given(object) ? number(reader, object, key, 0, high) : 0;
}

/* A browser's pixel ratio can leave a fraction. */
static uint32_t side_entry(sc_reader *reader, msgpack_object_map map, const char *key) {
    return (uint32_t)lround(number_entry(reader, map, key, SC_MAX_PICTURE_SIDE));
}

static uint32_t word_entry(sc_reader *reader, msgpack_object_map map, const char *key) {
    return word_or_zero(reader, entry(map, key), key);
}

static bool flag_entry(sc_reader *reader, msgpack_object_map map, const char *key) {
    const msgpack_object *object = entry(map, key);
    if (object->type == MSGPACK_OBJECT_BOOLEAN) return object->via.boolean;
    if (given(object)) SC_REFUSE(reader, SC_REFUSED_SHAPE, "%s must be true or false", key);
    return false;
}

static uint32_t rotate_entry(sc_reader *reader, msgpack_object_map map) {
    uint32_t rotate = word_entry(reader, map, "rotate");
    if (rotate % 90 || rotate > 270) SC_REFUSE(reader, SC_REFUSED_NUMBER, "rotate must be 0, 90, 180 or 270");
    return rotate;
}

/* ---- Messages. */

static const sc_param *read_params(sc_reader *reader, msgpack_object_map map, size_t *count) {
    if (map.size > SC_MAX_PARAMS) {
        SC_REFUSE(reader, SC_REFUSED_SIZE, "more than %d params", SC_MAX_PARAMS);
        return NULL;
    }
    sc_param *params = sc_reader_alloc(reader, map.size, sizeof *params);
    for (uint32_t i = 0; i < map.size; i++) {
        if (!given(&map.ptr[i].val)) continue;
        params[*count].name = text(reader, &map.ptr[i].key, "a param's name", SC_MAX_FIELD_BYTES);
        params[(*count)++].value = text(reader, &map.ptr[i].val, "a param's value", SC_MAX_FIELD_BYTES);
    }
    return params;
}

/* A page can be zoomed further than any display is dense, so the density is clamped and not refused. */
static double density_entry(sc_reader *reader, msgpack_object_map map) {
    return fmin(number_entry(reader, map, "density", HUGE_VAL), SC_MAX_DENSITY);
}

/* Anything that is not a known name is skipped, since a later client may have more to say. */
static sc_feature_set read_features(const msgpack_object *list) {
    sc_feature_set features = 0;
    for (uint32_t i = 0; list->type == MSGPACK_OBJECT_ARRAY && i < list->via.array.size; i++)
        for (size_t feature = 0; feature < SC_FEATURE_COUNT; feature++)
            if (is_text(&list->via.array.ptr[i], sc_feature_names[feature])) features |= 1u << feature;
    return features;
}

static void read_hello(sc_reader *reader, msgpack_object_map map, sc_msg_hello *hello) {
    hello->screen = text_entry(reader, map, "screen", SC_MAX_NAME_BYTES);
    hello->width = side_entry(reader, map, "width");
    hello->height = side_entry(reader, map, "height");
    hello->params = read_params(reader, map_or_empty(reader, entry(map, "params"), "params"), &hello->param_count);
    hello->token = text_entry(reader, map, "token", SC_MAX_FIELD_BYTES);
    hello->key = text_entry(reader, map, "key", SC_MAX_FIELD_BYTES);
    hello->device = text_entry(reader, map, "device", SC_MAX_FIELD_BYTES);
    hello->version = text_entry(reader, map, "version", SC_MAX_FIELD_BYTES);
    hello->features = read_features(entry(map, "features"));
    hello->secret = text_entry(reader, map, "secret", SC_MAX_SECRET_BYTES);
    hello->lang = text_entry(reader, map, "lang", SC_MAX_NAME_BYTES);
    hello->density = density_entry(reader, map);
    hello->previews = given(entry(map, "preview"));
    hello->preview = text_entry(reader, map, "preview", SC_MAX_NAME_BYTES);
    hello->control = text_entry(reader, map, "control", SC_MAX_FIELD_BYTES);
}

static sc_touch_phase read_phase(sc_reader *reader, const msgpack_object *object) {
    static const char *const names[] = {"began", "moved", "ended", "cancelled"};
    if (!reader->json || object->type != MSGPACK_OBJECT_STR)
        return (sc_touch_phase)integer(reader, object, "the phase", SC_TOUCH_BEGAN, SC_TOUCH_CANCELLED);
    for (size_t phase = 0; phase < SC_COUNT(names); phase++)
        if (is_text(object, names[phase])) return (sc_touch_phase)phase;
    SC_REFUSE(reader, SC_REFUSED_SHAPE, "the phase must be began, moved, ended or cancelled");
    return SC_TOUCH_BEGAN;
}

static void read_touch(sc_reader *reader, msgpack_object_array fields, sc_msg_touch *touch) {
    touch->seq = counter(reader, at(fields, 0), "seq");
    touch->phase = read_phase(reader, at(fields, 1));
    touch->tick = counter(reader, at(fields, 2), "the tick");
    touch->stream = word_or_zero(reader, at(fields, 3), "the stream");
    touch->overlay = word_or_zero(reader, at(fields, 4), "the overlay");
    touch->rect = rect_or_none(reader, at(fields, 5));
    msgpack_object_array list = array(reader, at(fields, 6), "the fingers");
    if (list.size > SC_MAX_FINGERS) {
        SC_REFUSE(reader, SC_REFUSED_SIZE, "more than %d fingers", SC_MAX_FINGERS);
        return;
    }
    sc_finger *fingers = sc_reader_alloc(reader, list.size, sizeof *fingers);
    for (uint32_t i = 0; i < list.size; i++) {
        msgpack_object_array finger = array(reader, &list.ptr[i], "a finger");
        fingers[i].id = any_integer(reader, at(finger, 0), "a finger's id");
        fingers[i].x = fraction(reader, at(finger, 1), "a finger's x");
        fingers[i].y = fraction(reader, at(finger, 2), "a finger's y");
    }
    touch->fingers = fingers;
    touch->count = list.size;
}

static void read_status(sc_reader *reader, msgpack_object_map map, sc_msg_status *status) {
    status->width = side_entry(reader, map, "width");
    status->height = side_entry(reader, map, "height");
    status->has_ready_tick = given(entry(map, "ready_tick"));
    if (status->has_ready_tick) status->ready_tick = counter(reader, entry(map, "ready_tick"), "ready_tick");
    status->fps = number_entry(reader, map, "fps", UINT32_MAX);
    status->rtt = number_entry(reader, map, "rtt", UINT32_MAX);
    status->asset_errors = word_entry(reader, map, "asset_errors");
    status->desyncs = word_entry(reader, map, "desyncs");
    status->density = density_entry(reader, map);
    status->hidden = flag_entry(reader, map, "hidden");
}

static void read_keyboard(sc_reader *reader, msgpack_object_map map, sc_msg_keyboard *key) {
    key->name = text_entry(reader, map, "name", SC_MAX_KEY_NAME_BYTES);
    key->code = text_entry(reader, map, "code", SC_MAX_KEY_NAME_BYTES);
    key->down = flag_entry(reader, map, "down");
    key->repeated = flag_entry(reader, map, "repeated");
    key->shift = flag_entry(reader, map, "shift");
    key->ctrl = flag_entry(reader, map, "ctrl");
    key->alt = flag_entry(reader, map, "alt");
}

static void read_wheel(sc_reader *reader, msgpack_object_array fields, sc_msg_wheel *wheel) {
    wheel->tick = counter(reader, at(fields, 0), "the tick");
    wheel->stream = word_or_zero(reader, at(fields, 1), "the stream");
    wheel->overlay = word_or_zero(reader, at(fields, 2), "the overlay");
    wheel->rect = rect_or_none(reader, at(fields, 3));
    wheel->at.x = fraction(reader, at(fields, 4), "x");
    wheel->at.y = fraction(reader, at(fields, 5), "y");
    wheel->delta.x = fraction(reader, at(fields, 6), "dx");
    wheel->delta.y = fraction(reader, at(fields, 7), "dy");
}

static void read_gamepad(sc_reader *reader, msgpack_object_array fields, sc_msg_gamepad *pad) {
    pad->index = (uint32_t)integer(reader, at(fields, 0), "the index", 0, SC_MAX_GAMEPADS - 1);
    pad->connected = given(at(fields, 1));
    if (!pad->connected) return;
    pad->buttons = word_or_zero(reader, at(fields, 1), "the buttons");
    msgpack_object_array axes = array(reader, at(fields, 2), "the axes");
    for (size_t i = 0; i < SC_MIN(axes.size, (size_t)SC_GAMEPAD_AXIS_COUNT); i++)
        pad->axes[i] = (int8_t)integer(reader, &axes.ptr[i], "an axis", -SC_GAMEPAD_AXIS_SCALE, SC_GAMEPAD_AXIS_SCALE);
}

static void read_ask(sc_reader *reader, msgpack_object_array fields, sc_msg_ask *ask) {
    ask->id = counter(reader, at(fields, 0), "the id");
    msgpack_object_map map = map_or_empty(reader, at(fields, 1), "the question");
    ask->label = text_entry(reader, map, "label", SC_MAX_FIELD_BYTES);
    ask->value = text_entry(reader, map, "value", SC_MAX_TYPED_BYTES);
    ask->kind = text_entry(reader, map, "kind", SC_MAX_NAME_BYTES);
    ask->max = word_entry(reader, map, "max");
}

static void read_page(sc_reader *reader, msgpack_object_map map, sc_msg_page *page) {
    page->title = text_entry(reader, map, "title", SC_MAX_FIELD_BYTES);
    page->icon = text_entry(reader, map, "icon", SC_MAX_FIELD_BYTES);
    page->color = text_entry(reader, map, "color", SC_MAX_FIELD_BYTES);
    page->lang = text_entry(reader, map, "lang", SC_MAX_FIELD_BYTES);
    page->messages =
        read_params(reader, map_or_empty(reader, entry(map, "messages"), "messages"), &page->message_count);
}

static void read_welcome(sc_reader *reader, msgpack_object_map map, sc_msg_welcome *welcome) {
    welcome->id = counter(reader, entry(map, "id"), "id");
    welcome->token = text_entry(reader, map, "token", SC_MAX_FIELD_BYTES);
    welcome->hz = (uint32_t)integer(reader, entry(map, "hz"), "hz", 1, SC_MAX_HZ);
    welcome->run = text_entry(reader, map, "run", SC_MAX_FIELD_BYTES);
    welcome->resumed = flag_entry(reader, map, "resumed");
}

static void read_view(sc_reader *reader, msgpack_object_array fields, sc_msg_view *view) {
    view->tick = counter(reader, at(fields, 0), "the tick");
    msgpack_object_map map = map_or_empty(reader, at(fields, 1), "the view");
    view->stream = word_entry(reader, map, "stream");
    view->overlay = word_entry(reader, map, "overlay");
    view->rect = rect_or_none(reader, entry(map, "rect"));
    view->rotate = rotate_entry(reader, map);
    view->has_delay = given(entry(map, "delay"));
    view->delay = number_entry(reader, map, "delay", MAX_DELAY_SECONDS);
    view->has_volume = given(entry(map, "volume"));
    view->volume = number_entry(reader, map, "volume", 1);
    if (given(entry(map, "audio_delay")))
        view->audio_delay = number(reader, entry(map, "audio_delay"), "audio_delay", -SC_MAX_AUDIO_DELAY_SECONDS,
                                   SC_MAX_AUDIO_DELAY_SECONDS);
    view->transparent = flag_entry(reader, map, "transparent");
    view->rate = word_or_zero(reader, entry(map, "rate"), "rate");
    view->screen = text_entry(reader, map, "screen", SC_MAX_NAME_BYTES);
    view->notice = text_entry(reader, map, "notice", SIZE_MAX);
}

static void read_heartbeat(sc_reader *reader, msgpack_object_array fields, sc_msg_heartbeat *heartbeat) {
    heartbeat->tick = counter(reader, at(fields, 0), "the tick");
    msgpack_object_array list = array(reader, at(fields, 1), "the hashes");
    sc_stream_hash *hashes = sc_reader_alloc(reader, list.size, sizeof *hashes);
    for (uint32_t i = 0; i < list.size; i++) {
        msgpack_object_array pair = array(reader, &list.ptr[i], "a stream and its hash");
        hashes[i].stream = (uint32_t)integer(reader, at(pair, 0), "a stream", 0, UINT32_MAX);
        hashes[i].hash = (uint32_t)integer(reader, at(pair, 1), "a hash", 0, UINT32_MAX);
        hashes[i].hash |= (uint64_t)word_or_zero(reader, at(pair, 2), "a second hash") << 32;
    }
    heartbeat->hashes = hashes;
    heartbeat->count = list.size;
}

static sc_asset_id asset_id(sc_reader *reader, const msgpack_object *id) {
    sc_asset_id asset = {0};
    if (id->type == MSGPACK_OBJECT_BIN && id->via.bin.size == SC_ASSET_ID_BYTES)
        memcpy(asset.bytes, id->via.bin.ptr, SC_ASSET_ID_BYTES);
    else if (!reader->json || !sc_asset_id_from_hex(text(reader, id, "an asset id", SC_ASSET_HEX_SIZE), &asset))
        SC_REFUSE(reader, SC_REFUSED_SHAPE, "an asset id must be %d bytes", SC_ASSET_ID_BYTES);
    return asset;
}

static void read_media_file(sc_reader *reader, msgpack_object_array fields, sc_media_file *file) {
    file->asset = asset_id(reader, at(fields, 0));
    file->format = sc_media_format_of(integer(reader, at(fields, 1), "a format", 0, UINT8_MAX));
    file->duration = number(reader, at(fields, 2), "a duration", SC_MIN_MEDIA_SECONDS, SC_MAX_MEDIA_SECONDS);
    sc_media_file_set_tracks(file, integer(reader, at(fields, 3), "the tracks", 0, UINT8_MAX));
}

static void read_preload(sc_reader *reader, msgpack_object_array fields, sc_message *message) {
    msgpack_object_array list = array(reader, at(fields, 0), "the assets");
    sc_asset_id *assets = sc_reader_alloc(reader, list.size, sizeof *assets);
    for (uint32_t i = 0; i < list.size; i++) assets[i] = asset_id(reader, &list.ptr[i]);
    message->preload.assets = assets;
    message->preload.count = list.size;
    if (!given(at(fields, 1))) return;
    list = array(reader, at(fields, 1), "the media");
    sc_media_file *media = sc_reader_alloc(reader, list.size, sizeof *media);
    for (uint32_t i = 0; i < list.size; i++)
        read_media_file(reader, array(reader, &list.ptr[i], "a media file"), &media[i]);
    message->preload.media = media;
    message->preload.media_count = list.size;
}

static void read_offline_item(sc_reader *reader, msgpack_object_array fields, sc_offline_item *item) {
    item->seconds = number(reader, at(fields, 0), "the seconds", SC_MIN_OFFLINE_SECONDS, SC_MAX_OFFLINE_SECONDS);
    item->width = (uint32_t)integer(reader, at(fields, 1), "a width", 1, SC_MAX_PICTURE_SIDE);
    item->height = (uint32_t)integer(reader, at(fields, 2), "a height", 1, SC_MAX_PICTURE_SIDE);
    const msgpack_object *file = at(fields, 3);
    item->is_clip = file->type == MSGPACK_OBJECT_ARRAY;
    if (item->is_clip)
        read_media_file(reader, file->via.array, &item->clip);
    else if (!sc_rendition_from_name(text(reader, file, "a picture", SC_RENDITION_NAME_SIZE), &item->picture,
                                     &item->level))
        SC_REFUSE(reader, SC_REFUSED_SHAPE, "a picture must be the name of an asset");
}

static void read_offline(sc_reader *reader, msgpack_object_array fields, sc_msg_offline *offline) {
    msgpack_object_array list = array(reader, at(fields, 0), "the items");
    offline->count = SC_MIN(list.size, (uint32_t)SC_MAX_OFFLINE_ITEMS);
    sc_offline_item *items = sc_reader_alloc(reader, offline->count, sizeof *items);
    for (size_t i = 0; i < offline->count; i++)
        read_offline_item(reader, array(reader, &list.ptr[i], "an item"), &items[i]);
    offline->items = items;
    msgpack_object_map map = map_or_empty(reader, at(fields, 1), "the settings");
    offline->quiet = flag_entry(reader, map, "quiet");
    offline->rotate = rotate_entry(reader, map);
    offline->volume = number_entry(reader, map, "volume", 1);
}

sc_refusal sc_reader_decode(sc_reader *reader, sc_message_type type, msgpack_object_array fields, sc_message *message) {
    const msgpack_object *first = at(fields, 0), *second = at(fields, 1);
    switch (type) {
    case SC_MSG_HELLO: read_hello(reader, map_or_empty(reader, first, "its field"), &message->hello); break;
    case SC_MSG_TOUCH: read_touch(reader, fields, &message->touch); break;
    case SC_MSG_PING: message->ping.client_time = any_number(reader, first, "the time"); break;
    case SC_MSG_ACK: message->ack.tick = counter(reader, first, "the tick"); break;
    case SC_MSG_STATUS: read_status(reader, map_or_empty(reader, first, "its field"), &message->status); break;
    case SC_MSG_RESYNC: message->resync.stream = (uint32_t)integer(reader, first, "the stream", 0, UINT32_MAX); break;
    case SC_MSG_KEYBOARD: read_keyboard(reader, map_or_empty(reader, first, "its field"), &message->keyboard); break;
    case SC_MSG_TEXT: message->text = text(reader, first, "the text", SC_MAX_TYPED_BYTES); break;
    case SC_MSG_WHEEL: read_wheel(reader, fields, &message->wheel); break;
    case SC_MSG_GAMEPAD: read_gamepad(reader, fields, &message->gamepad); break;
    case SC_MSG_ANSWER:
        message->answer.id = counter(reader, first, "the id");
        message->answer.text = given(second) ? text(reader, second, "the text", SC_MAX_TYPED_BYTES) : NULL;
        break;
    case SC_MSG_LISTEN: message->listen = word_or_zero(reader, first, "the inputs"); break;
    case SC_MSG_ASK: read_ask(reader, fields, &message->ask); break;
    case SC_MSG_PAGE: read_page(reader, map_or_empty(reader, first, "its field"), &message->page); break;
    case SC_MSG_SHOWN:
        message->shown.stream = (uint32_t)integer(reader, first, "the stream", 1, UINT32_MAX);
        message->shown.label = text(reader, second, "the label", SC_MAX_SHOWN_LABEL_BYTES);
        break;
    case SC_MSG_CAPTURED:
        message->captured.id = counter(reader, first, "the id");
        message->captured.piece = text(reader, second, "the piece", SC_MAX_CLIENT_MESSAGE_BYTES);
        message->captured.more = integer(reader, at(fields, 2), "more", 0, 1);
        break;
    case SC_MSG_CAPTURE: message->capture.id = counter(reader, first, "the id"); break;
    case SC_MSG_OFFLINE: read_offline(reader, fields, &message->offline); break;
    case SC_MSG_WELCOME: read_welcome(reader, map_or_empty(reader, first, "its field"), &message->welcome); break;
    case SC_MSG_VIEW: read_view(reader, fields, &message->view); break;
    case SC_MSG_KEY:
    case SC_MSG_DELTA:
        message->frame.stream = (uint32_t)integer(reader, first, "the stream", 1, UINT32_MAX);
        message->frame.tick = counter(reader, second, "the tick");
        break;
    case SC_MSG_HEARTBEAT: read_heartbeat(reader, fields, &message->heartbeat); break;
    case SC_MSG_PONG:
        message->pong.client_time = any_number(reader, first, "the client's time");
        message->pong.server_us = any_integer(reader, second, "the server's time");
        break;
    case SC_MSG_CLOCK:
        message->clock.tick = counter(reader, first, "the tick");
        message->clock.server_us = any_integer(reader, second, "the server's time");
        break;
    case SC_MSG_TOUCHED:
        message->touched.seq = counter(reader, first, "seq");
        message->touched.tick = counter(reader, second, "the tick");
        break;
    case SC_MSG_PRELOAD: read_preload(reader, fields, message); break;
    case SC_MSG_IDENTIFY:
        message->identify.text = text(reader, first, "the text", SIZE_MAX);
        message->identify.seconds = number(reader, second, "the seconds", 0, UINT32_MAX);
        break;
    case SC_MSG_BYE:
        message->bye.code = (uint32_t)integer(reader, first, "the code", 0, UINT16_MAX);
        message->bye.reason = text(reader, second, "the reason", SIZE_MAX);
        break;
    default: break;
    }
    if (reader->refusal)
        sc_error_prefix(reader->err, "%s", sc_message_name(type));
    else
        message->type = type;
    return reader->refusal;
}
