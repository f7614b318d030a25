/* These routes list the clients and the screens, and kick or identify clients. */
#include "server/api/routes.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "server/clients/bans.h"
#include "server/clients/report.h"
#include "shared/clock.h"

enum { IDENTIFY_SECONDS = 5, REPORTED_PARAM_BYTES = 512 };

/* One response lists at most this many clients, since it is written between two ticks. */
enum { MAX_LISTED_CLIENTS = 20000 };

/* ---- Clients and screens. */

typedef struct {
    char *screen;
    sc_client_id id;
} screen_client;

typedef struct {
    sc_buffer *out;
    int64_t unix_offset_us; /* Adding this to a monotonic time gives Unix time. */
    SC_ARRAY(screen_client) screen_clients;
} client_list_writer;

static double or_unknown(double figure) { return figure > 0 ? figure : NAN; }

/* The parameters are cut short, because strangers choose them and an open console asks for all of them every second. */
static void write_params(sc_buffer *out, const sc_client_report *client) {
    sc_json_open(out, "params", '{');
    for (size_t i = 0, bytes_left = REPORTED_PARAM_BYTES; i < client->param_count; i++) {
        size_t size =
            strnlen(client->params[i].name, bytes_left + 1) + strnlen(client->params[i].value, bytes_left + 1);
        if (size > bytes_left) continue;
        bytes_left -= size;
        sc_json_name(out, client->params[i].name);
        sc_json_text(out, NULL, client->params[i].value);
    }
    sc_json_close(out, '}');
}

static void write_features(sc_buffer *out, const char *name, sc_feature_set features) {
    sc_json_open(out, name, '[');
    for (size_t i = 0; i < SC_FEATURE_COUNT; i++)
        if (features >> i & 1) sc_json_text(out, NULL, sc_feature_names[i]);
    sc_json_close(out, ']');
}

static void write_client(void *context, const sc_client_report *client) {
    client_list_writer *w = context;
    sc_buffer *out = w->out;
    sc_json_open(out, NULL, '{');
    sc_json_number(out, "id", (double)client->id);
    sc_json_text(out, "screen", client->screen);
    sc_json_text(out, "stage", client->stage);
    sc_json_text(out, "device", client->device ? client->device : "");
    sc_json_text(out, "version", client->version ? client->version : "");
    sc_json_text(out, "uid", client->uid);
    sc_json_text(out, "lang", client->lang);
    sc_json_text(out, "address", client->peer ? client->peer : "");
    write_features(out, "features", client->features);
    write_features(out, "missing_features", client->missing_features);
    write_params(out, client);
    sc_json_number(out, "width", client->width);
    sc_json_number(out, "height", client->height);
    sc_json_bool(out, "away", client->away);
    sc_json_bool(out, "ready", client->ready);
    sc_json_bool(out, "hidden", client->hidden);
    sc_json_bool(out, "behind", client->behind);
    sc_json_number(out, "last_seen", (double)(client->heard_us + w->unix_offset_us) / 1e6);
    sc_json_number(out, "rtt_ms", or_unknown(client->rtt_ms));
    sc_json_number(out, "fps", or_unknown(client->fps));
    sc_json_number(out, "asset_errors", (double)client->asset_errors);
    sc_json_number(out, "desyncs", (double)client->desyncs);
    sc_json_close(out, '}');
}

static void note_screen_client(void *context, const sc_client_report *client) {
    client_list_writer *w = context;
    SC_PUSH(w->screen_clients, (screen_client){sc_copy_text(client->screen), client->id});
}

static int compare_screen_clients(const void *first, const void *second) {
    const screen_client *a = first, *b = second;
    int order = strcmp(a->screen, b->screen);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static void write_client_ids(const client_list_writer *w, const char *screen) {
    size_t low = 0;
    for (size_t high = w->screen_clients.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(w->screen_clients.items[middle].screen, screen) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    sc_json_open(w->out, "clients", '[');
    for (; low < w->screen_clients.count && strcmp(w->screen_clients.items[low].screen, screen) == 0; low++)
        sc_json_number(w->out, NULL, (double)w->screen_clients.items[low].id);
    sc_json_close(w->out, ']');
}

static void write_screen(void *context, const sc_screen_report *screen) {
    const client_list_writer *w = context;
    sc_buffer *out = w->out;
    if (!screen->declared) return;
    sc_json_open(out, NULL, '{');
    sc_json_text(out, "name", screen->name);
    sc_json_text(out, "stage", screen->stage);
    sc_json_number(out, "x", screen->rect.x);
    sc_json_number(out, "y", screen->rect.y);
    sc_json_number(out, "width", screen->rect.width);
    sc_json_number(out, "height", screen->rect.height);
    sc_json_number(out, "rotate", screen->rotate);
    sc_json_bool(out, "transparent", screen->transparent);
    sc_json_bool(out, "missing", screen->client_count == 0);
    write_client_ids(w, screen->name);
    sc_json_number(out, "last_seen", screen->seen ? (double)(screen->heard_us + w->unix_offset_us) / 1e6 : NAN);
    sc_json_close(out, '}');
}

/* Reads "NAME=DIGITS", and leaves the number alone if the parameter is another one. */
static bool read_number_parameter(const char *parameter, const char *name, uint64_t least, uint64_t most,
                                  uint64_t *number) {
    size_t size = strlen(name);
    if (strncmp(parameter, name, size) != 0 || parameter[size] != '=') return true;
    char *end;
    *number = strtoull(parameter + size + 1, &end, 10);
    return isdigit((unsigned char)parameter[size + 1]) && (!*end || *end == '&') && *number >= least && *number <= most;
}

/* The query has been decoded whole, so `search` comes last and takes the rest of it. */
static bool read_client_query(const char *text, sc_client_query *query) {
    uint64_t limit = MAX_LISTED_CLIENTS;
    *query = (sc_client_query){0};
    for (const char *at = text; *at && !query->search; at += strcspn(at, "&"), at += *at == '&') {
        if (!read_number_parameter(at, "limit", 1, MAX_LISTED_CLIENTS, &limit) ||
            !read_number_parameter(at, "after", 0, UINT64_MAX - 1, &query->after))
            return false;
        if (strncmp(at, "only=screens", strlen("only=screens")) == 0) query->only_screens = true;
        if (strncmp(at, "search=", strlen("search=")) == 0) query->search = at + strlen("search=");
    }
    query->limit = (size_t)limit;
    return true;
}

void sc_route_clients(const sc_api_call *call) {
    sc_client_query query;
    if (!read_client_query(sc_request_about(call->request)->query, &query)) {
        sc_answer_error(call, 400, "limit is a whole number from 1 to %d, and after is a client's id",
                        MAX_LISTED_CLIENTS);
        return;
    }
    sc_clients *clients = call->api->desc.clients;
    sc_census census = sc_clients_census(clients);
    int64_t unix_us = sc_clock_unix_us();
    client_list_writer w = {sc_answer_begin(), .unix_offset_us = unix_us - sc_clock_monotonic_us()};
    sc_json_number(w.out, "now", (double)unix_us / 1e6);
    sc_json_number(w.out, "connected", (double)census.connected);
    sc_json_number(w.out, "away", (double)census.away);
    sc_json_open(w.out, "clients", '[');
    sc_client_id next = sc_clients_each_client(clients, &query, write_client, &w);
    sc_json_close(w.out, ']');
    sc_json_number(w.out, "next", next ? (double)next : NAN);
    sc_clients_each_client(clients, &(sc_client_query){.limit = SIZE_MAX, .only_screens = true}, note_screen_client,
                           &w);
    if (w.screen_clients.count)
        qsort(w.screen_clients.items, w.screen_clients.count, sizeof(screen_client), compare_screen_clients);
    sc_json_open(w.out, "screens", '[');
    sc_clients_each_screen(clients, write_screen, &w);
    sc_json_close(w.out, ']');
    sc_answer_send(call, 200, w.out);
    for (size_t i = 0; i < w.screen_clients.count; i++) free(w.screen_clients.items[i].screen);
    free(w.screen_clients.items);
}

/* ---- Kicking and identifying. */

void sc_route_kick(const sc_api_call *call) {
    const char *reason = "removed by the operator";
    double ban_s = 0;
    if (call->body && (json_unpack(call->body, "{s?s s?F!}", "reason", &reason, "ban", &ban_s) != 0 ||
                       strlen(reason) > SC_MAX_KICK_REASON_BYTES || ban_s < 0 || ban_s > SC_MAX_BAN_S)) {
        sc_answer_error(call, 400,
                        "the body is nothing, or has \"reason\" (at most %d bytes) or \"ban\" (0 to %d seconds)",
                        SC_MAX_KICK_REASON_BYTES, SC_MAX_BAN_S);
        return;
    }
    sc_clients *clients = call->api->desc.clients;
    char *end;
    sc_client_id id = strtoull(call->name, &end, 10);
    if (*end || !sc_clients_kick(clients, id, reason)) {
        sc_answer_error(call, 404, "there is no client %s", call->name);
        return;
    }
    if (ban_s > 0) sc_clients_ban(clients, sc_clients_uid_of(clients, id), reason, ban_s);
    sc_answer_done(call);
}

void sc_route_identify(const sc_api_call *call) {
    const char *screen = NULL;
    double id = NAN;
    bool understood = !call->body || json_unpack(call->body, "{s?s s?F!}", "screen", &screen, "client", &id) == 0;
    if (!understood || (!isnan(id) && (screen || id < 1 || id > 0x1p53 || id != trunc(id)))) {
        sc_answer_error(call, 400, "the body is {\"screen\": \"name\"}, {\"client\": id}, or nothing");
        return;
    }
    size_t told =
        sc_clients_identify(call->api->desc.clients, isnan(id) ? 0 : (sc_client_id)id, screen, NULL, IDENTIFY_SECONDS);
    sc_buffer *out = sc_answer_begin();
    sc_json_number(out, "clients", (double)told);
    sc_answer_send(call, 200, out);
}
