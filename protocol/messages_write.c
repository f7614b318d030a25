#include "protocol/messages.h"

#include <assert.h>
#include <msgpack.h>

#include "protocol/wire.h"

#define MESSAGE_NAME(ID, name, number) [number] = #name,
static const char *const names[SC_MSG_END] = {SC_CLIENT_MESSAGES(MESSAGE_NAME) SC_SERVER_MESSAGES(MESSAGE_NAME)};

const char *sc_message_name(uint64_t type) { return type < SC_MSG_END ? names[type] : NULL; }

/* This writes a map, leaving out the values that a reader assumes by default. */
typedef struct {
    sc_buffer *out;
    size_t opened, count;
} map_writer;

static map_writer open_map(sc_buffer *out) { return (map_writer){out, sc_put_open(out), 0}; }
static void close_map(const map_writer *map) { sc_put_close_map(map->out, map->opened, map->count); }

static sc_buffer *put_key(map_writer *map, const char *key) {
    map->count++;
    sc_put_text(map->out, key);
    return map->out;
}

static void put_text(sc_buffer *out, const char *text) { sc_put_text(out, text ? text : ""); }

static void put_text_entry(map_writer *map, const char *key, const char *text) {
    if (text && *text) sc_put_text(put_key(map, key), text);
}

static void put_number_entry(map_writer *map, const char *key, double value) {
    if (value != 0) sc_put_number(put_key(map, key), value);
}

static void put_flag_entry(map_writer *map, const char *key, bool on) {
    if (on) msgpack_pack_true(&(msgpack_packer){put_key(map, key), sc_wire_append});
}

static void put_params_entry(map_writer *map, const char *key, const sc_param *params, size_t count) {
    if (!count) return;
    map_writer inner = open_map(put_key(map, key));
    for (size_t i = 0; i < count; i++) put_text(put_key(&inner, params[i].name), params[i].value);
    close_map(&inner);
}

static void put_rect(sc_buffer *out, sc_rect rect) {
    if (!(rect.width > 0)) {
        msgpack_pack_nil(&(msgpack_packer){out, sc_wire_append});
        return;
    }
    sc_put_array(out, 4);
    sc_put_number(out, rect.x);
    sc_put_number(out, rect.y);
    sc_put_number(out, rect.width);
    sc_put_number(out, rect.height);
}

static void put_hello(sc_buffer *out, const sc_msg_hello *hello) {
    map_writer map = open_map(out);
    put_text_entry(&map, "screen", hello->screen);
    put_number_entry(&map, "width", hello->width);
    put_number_entry(&map, "height", hello->height);
    put_params_entry(&map, "params", hello->params, hello->param_count);
    put_text_entry(&map, "token", hello->token);
    put_text_entry(&map, "key", hello->key);
    put_text_entry(&map, "device", hello->device);
    put_text_entry(&map, "version", hello->version);
    if (hello->previews || (hello->preview && *hello->preview)) put_text(put_key(&map, "preview"), hello->preview);
    put_text_entry(&map, "control", hello->control);
    put_text_entry(&map, "secret", hello->secret);
    put_text_entry(&map, "lang", hello->lang);
    put_number_entry(&map, "density", hello->density);
    if (hello->features) {
        sc_put_array(put_key(&map, "features"), (size_t)__builtin_popcount(hello->features & SC_ALL_FEATURES));
        for (size_t i = 0; i < SC_FEATURE_COUNT; i++)
            if (hello->features >> i & 1) sc_put_text(out, sc_feature_names[i]);
    }
    close_map(&map);
}

static void put_touch(sc_buffer *out, const sc_msg_touch *touch) {
    sc_put_integer(out, (int64_t)touch->seq);
    sc_put_integer(out, touch->phase);
    sc_put_integer(out, (int64_t)touch->tick);
    sc_put_integer(out, touch->stream);
    sc_put_integer(out, touch->overlay);
    put_rect(out, touch->rect);
    sc_put_array(out, touch->count);
    for (size_t i = 0; i < touch->count; i++) {
        sc_put_array(out, 3);
        sc_put_integer(out, touch->fingers[i].id);
        sc_put_number(out, touch->fingers[i].x);
        sc_put_number(out, touch->fingers[i].y);
    }
}

static void put_status(sc_buffer *out, const sc_msg_status *status) {
    map_writer map = open_map(out);
    put_number_entry(&map, "width", status->width);
    put_number_entry(&map, "height", status->height);
    if (status->has_ready_tick) sc_put_integer(put_key(&map, "ready_tick"), (int64_t)status->ready_tick);
    put_number_entry(&map, "fps", status->fps);
    put_number_entry(&map, "rtt", status->rtt);
    put_number_entry(&map, "asset_errors", status->asset_errors);
    put_number_entry(&map, "desyncs", status->desyncs);
    put_flag_entry(&map, "hidden", status->hidden);
    put_number_entry(&map, "density", status->density);
    close_map(&map);
}

static void put_welcome(sc_buffer *out, const sc_msg_welcome *welcome) {
    map_writer map = open_map(out);
    sc_put_integer(put_key(&map, "id"), (int64_t)welcome->id);
    put_text(put_key(&map, "token"), welcome->token);
    sc_put_integer(put_key(&map, "hz"), welcome->hz);
    put_text(put_key(&map, "run"), welcome->run);
    msgpack_packer packer = {put_key(&map, "resumed"), sc_wire_append};
    (welcome->resumed ? msgpack_pack_true : msgpack_pack_false)(&packer);
    close_map(&map);
}

static void put_view(sc_buffer *out, const sc_msg_view *view) {
    sc_put_integer(out, (int64_t)view->tick);
    map_writer map = open_map(out);
    put_number_entry(&map, "stream", view->stream);
    put_number_entry(&map, "overlay", view->overlay);
    if (view->rect.width > 0) put_rect(put_key(&map, "rect"), view->rect);
    put_number_entry(&map, "rotate", view->rotate);
    if (view->has_delay) sc_put_number(put_key(&map, "delay"), view->delay);
    put_flag_entry(&map, "transparent", view->transparent);
    if (view->has_volume) sc_put_number(put_key(&map, "volume"), view->volume);
    put_number_entry(&map, "audio_delay", view->audio_delay);
    put_number_entry(&map, "rate", view->rate);
    put_text_entry(&map, "screen", view->screen);
    put_text_entry(&map, "notice", view->notice);
    close_map(&map);
}

static size_t put_preload(sc_buffer *out, const sc_message *message) {
    sc_put_array(out, message->preload.count);
    for (size_t i = 0; i < message->preload.count; i++)
        sc_put_bin(out, message->preload.assets[i].bytes, SC_ASSET_ID_BYTES);
    if (!message->preload.media_count) return 1;
    sc_put_array(out, message->preload.media_count);
    for (size_t i = 0; i < message->preload.media_count; i++) sc_put_media_file(out, &message->preload.media[i]);
    return 2;
}

static void put_heartbeat(sc_buffer *out, const sc_msg_heartbeat *heartbeat) {
    sc_put_integer(out, (int64_t)heartbeat->tick);
    sc_put_array(out, heartbeat->count);
    for (size_t i = 0; i < heartbeat->count; i++) {
        uint32_t second = (uint32_t)(heartbeat->hashes[i].hash >> 32);
        sc_put_array(out, second ? 3 : 2);
        sc_put_integer(out, heartbeat->hashes[i].stream);
        sc_put_integer(out, (uint32_t)heartbeat->hashes[i].hash);
        if (second) sc_put_integer(out, second);
    }
}

static size_t put_pair(sc_buffer *out, double first, double second) {
    sc_put_number(out, first);
    sc_put_number(out, second);
    return 2;
}

static void put_keyboard(sc_buffer *out, const sc_msg_keyboard *key) {
    map_writer map = open_map(out);
    put_text_entry(&map, "name", key->name);
    put_text_entry(&map, "code", key->code);
    put_flag_entry(&map, "down", key->down);
    put_flag_entry(&map, "repeated", key->repeated);
    put_flag_entry(&map, "shift", key->shift);
    put_flag_entry(&map, "ctrl", key->ctrl);
    put_flag_entry(&map, "alt", key->alt);
    close_map(&map);
}

static void put_wheel(sc_buffer *out, const sc_msg_wheel *wheel) {
    sc_put_integer(out, (int64_t)wheel->tick);
    put_pair(out, wheel->stream, wheel->overlay);
    put_rect(out, wheel->rect);
    put_pair(out, wheel->at.x, wheel->at.y);
    put_pair(out, wheel->delta.x, wheel->delta.y);
}

static size_t put_gamepad(sc_buffer *out, const sc_msg_gamepad *pad) {
    sc_put_integer(out, pad->index);
    if (!pad->connected) return 1;
    sc_put_integer(out, pad->buttons);
    sc_put_array(out, SC_GAMEPAD_AXIS_COUNT);
    for (size_t i = 0; i < SC_GAMEPAD_AXIS_COUNT; i++) sc_put_integer(out, pad->axes[i]);
    return 3;
}

static size_t put_answer(sc_buffer *out, const sc_msg_answer *answer) {
    sc_put_integer(out, (int64_t)answer->id);
    if (answer->text) sc_put_text(out, answer->text);
    return answer->text ? 2 : 1;
}

static void put_ask(sc_buffer *out, const sc_msg_ask *ask) {
    sc_put_integer(out, (int64_t)ask->id);
    map_writer map = open_map(out);
    put_text_entry(&map, "label", ask->label);
    put_text_entry(&map, "value", ask->value);
    put_text_entry(&map, "kind", ask->kind);
    put_number_entry(&map, "max", ask->max);
    close_map(&map);
}

static void put_page(sc_buffer *out, const sc_msg_page *page) {
    map_writer map = open_map(out);
    put_text_entry(&map, "title", page->title);
    put_text_entry(&map, "icon", page->icon);
    put_text_entry(&map, "color", page->color);
    put_text_entry(&map, "lang", page->lang);
    put_params_entry(&map, "messages", page->messages, page->message_count);
    close_map(&map);
}

static void put_offline(sc_buffer *out, const sc_msg_offline *offline) {
    sc_put_array(out, offline->count);
    for (size_t i = 0; i < offline->count; i++) {
        const sc_offline_item *item = &offline->items[i];
        sc_put_array(out, 4);
        sc_put_number(out, item->seconds);
        put_pair(out, item->width, item->height);
        char name[SC_RENDITION_NAME_SIZE];
        sc_rendition_name(item->picture, item->level, name);
        if (item->is_clip)
            sc_put_media_file(out, &item->clip);
        else
            put_text(out, name);
    }
    map_writer map = open_map(out);
    put_flag_entry(&map, "quiet", offline->quiet);
    put_number_entry(&map, "rotate", offline->rotate);
    put_number_entry(&map, "volume", offline->volume);
    close_map(&map);
}

/* Writes a message's fields, and returns how many there are. */
static size_t put_fields(sc_buffer *out, const sc_message *message) {
    switch (message->type) {
    case SC_MSG_HELLO: put_hello(out, &message->hello); return 1;
    case SC_MSG_TOUCH: put_touch(out, &message->touch); return 7;
    case SC_MSG_PING: sc_put_number(out, message->ping.client_time); return 1;
    case SC_MSG_ACK: sc_put_integer(out, (int64_t)message->ack.tick); return 1;
    case SC_MSG_STATUS: put_status(out, &message->status); return 1;
    case SC_MSG_RESYNC: sc_put_integer(out, message->resync.stream); return 1;
    case SC_MSG_KEYBOARD: put_keyboard(out, &message->keyboard); return 1;
    case SC_MSG_TEXT: put_text(out, message->text); return 1;
    case SC_MSG_WHEEL: put_wheel(out, &message->wheel); return 8;
    case SC_MSG_GAMEPAD: return put_gamepad(out, &message->gamepad);
    case SC_MSG_ANSWER: return put_answer(out, &message->answer);
    case SC_MSG_LISTEN: sc_put_integer(out, message->listen); return 1;
    case SC_MSG_ASK: put_ask(out, &message->ask); return 2;
    case SC_MSG_PAGE: put_page(out, &message->page); return 1;
    case SC_MSG_SHOWN:
        sc_put_integer(out, message->shown.stream);
        put_text(out, message->shown.label);
        return 2;
    case SC_MSG_CAPTURED:
        sc_put_integer(out, (int64_t)message->captured.id);
        put_text(out, message->captured.piece);
        sc_put_integer(out, message->captured.more);
        return 3;
    case SC_MSG_CAPTURE: sc_put_integer(out, (int64_t)message->capture.id); return 1;
    case SC_MSG_OFFLINE: put_offline(out, &message->offline); return 2;
    case SC_MSG_WELCOME: put_welcome(out, &message->welcome); return 1;
    case SC_MSG_VIEW: put_view(out, &message->view); return 2;
    case SC_MSG_HEARTBEAT: put_heartbeat(out, &message->heartbeat); return 2;
    case SC_MSG_PONG: return put_pair(out, message->pong.client_time, (double)message->pong.server_us);
    case SC_MSG_CLOCK: return put_pair(out, (double)message->clock.tick, (double)message->clock.server_us);
    case SC_MSG_TOUCHED: return put_pair(out, (double)message->touched.seq, (double)message->touched.tick);
    case SC_MSG_PRELOAD: return put_preload(out, message);
    case SC_MSG_IDENTIFY:
        put_text(out, message->identify.text);
        sc_put_number(out, message->identify.seconds);
        return 2;
    case SC_MSG_BYE:
        sc_put_integer(out, message->bye.code);
        put_text(out, message->bye.reason);
        return 2;
    default: return 0;
    }
}

void sc_message_write(sc_buffer *out, const sc_message *message) {
    assert(sc_message_name(message->type));
    if (message->type == SC_MSG_KEY || message->type == SC_MSG_DELTA) {
        sc_buffer_append(out, message->frame.bytes.data, message->frame.bytes.size);
        return;
    }
    size_t opened = sc_put_open(out);
    sc_put_integer(out, message->type);
    sc_put_close_array(out, opened, 1 + put_fields(out, message));
}
