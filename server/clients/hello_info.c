#include "server/clients/hello_info.h"

#include "shared/memory.h"

static size_t text_size(const char *text) { return (text ? strlen(text) : 0) + 1; }

static const char *append(char **cursor, const char *text) {
    char *start = *cursor;
    *cursor = stpcpy(start, text ? text : "") + 1;
    return start;
}

void sc_uid_derive(const char *secret, char uid[SC_UID_SIZE]) {
    char *labelled = sc_format("scenecast uid %s", secret);
    sc_asset_id_to_hex(sc_asset_id_of(labelled, strlen(labelled)), uid);
    free(labelled);
}

sc_hello_info *sc_hello_info_create(const sc_msg_hello *hello, const char *peer) {
    const char *screen = hello->previews ? hello->preview : hello->screen;
    size_t size = sizeof(sc_hello_info) + text_size(peer) + text_size(screen) + text_size(hello->key) +
                  text_size(hello->token) + text_size(hello->device) + text_size(hello->version) +
                  text_size(hello->lang);
    for (size_t i = 0; i < hello->param_count; i++)
        size += sizeof(sc_param) + text_size(hello->params[i].name) + text_size(hello->params[i].value);

    sc_hello_info *hello_info = sc_alloc(1, size);
    char *cursor = (char *)(hello_info->params + hello->param_count);
    hello_info->peer = append(&cursor, peer);
    hello_info->screen = append(&cursor, screen);
    hello_info->key = append(&cursor, hello->key);
    hello_info->token = append(&cursor, hello->token);
    hello_info->device = append(&cursor, hello->device);
    hello_info->version = append(&cursor, hello->version);
    hello_info->lang = append(&cursor, hello->lang);
    if (hello->secret && *hello->secret) sc_uid_derive(hello->secret, hello_info->uid);
    hello_info->density = hello->density;
    hello_info->features = hello->features;
    hello_info->width = hello->width;
    hello_info->height = hello->height;
    hello_info->preview = hello->previews;
    hello_info->param_count = hello->param_count;
    for (size_t i = 0; i < hello->param_count; i++) {
        hello_info->params[i].name = append(&cursor, hello->params[i].name);
        hello_info->params[i].value = append(&cursor, hello->params[i].value);
    }
    return hello_info;
}
