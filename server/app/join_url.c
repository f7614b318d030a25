#include "server/app/join_url.h"

#include <ctype.h>
#include <string.h>

#include "server/engine/field.h"
#include "shared/log.h"
#include "shared/uri.h"

/* Returns "host:port". A label often shows only that part of the URL. */
static char *authority_of(const char *url) {
    sc_uri uri;
    if (!sc_uri_parse(&uri, url, NULL)) return NULL;
    char *authority = sc_format("%s:%d", uri.host, uri.port);
    sc_uri_finish(&uri);
    return authority;
}

/* Returns a copy of the text with the new authority, or NULL if it does not have the old one. */
static char *replace_authority(const char *text, const char *old, const char *new) {
    sc_buffer *out = sc_buffer_create(0);
    const char *copied = text;
    for (const char *at = text; (at = strstr(at, old)); at += strlen(old)) {
        if ((at > text && isdigit((unsigned char)at[-1])) || isdigit((unsigned char)at[strlen(old)])) continue;
        sc_buffer_printf(out, "%.*s%s", (int)(at - copied), copied, new);
        copied = at + strlen(old);
    }
    char *result = out->size ? sc_format("%s%s", (const char *)out->data, copied) : NULL;
    sc_buffer_release(out);
    return result;
}

/* Returns true if the node has that field, and it held the old authority. */
static bool update_field(sc_engine *engine, sc_node *node, const char *name, const char *old, const char *new) {
    const sc_field *field = sc_field_find(sc_node_kind(node), name, NULL);
    sc_value parts[SC_MAX_FIELD_PARTS], value = field ? sc_field_get(engine, node, field, parts) : (sc_value){0};
    char *text = value.type == SC_VALUE_STRING ? replace_authority(value.text, old, new) : NULL;
    if (!text) return false;
    sc_error err;
    if (!sc_node_configure(engine, node, &(sc_setting){field, sc_value_string(text)}, 1, &err))
        sc_log_warning("cannot show the new join URL: %s", err.message);
    free(text);
    return true;
}

void sc_join_url_change(sc_server *server, const char *url) {
    sc_clients *clients = sc_server_clients(server);
    char *old = authority_of(sc_clients_join_url(clients)), *new = authority_of(url);
    sc_clients_set_join_url(clients, url);
    sc_engine *engine = sc_server_show(server)->engine;
    for (size_t i = 0; old && new &&i < engine->nodes.count; i++) {
        sc_node *node = &engine->nodes.items[i];
        if (!node->stage || (sc_node_kind(node) != SC_KIND_QR && sc_node_kind(node) != SC_KIND_LABEL)) continue;
        if (!update_field(engine, node, "markup", old, new)) update_field(engine, node, "text", old, new);
    }
    free(old);
    free(new);
}
