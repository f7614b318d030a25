#include "server/broker/nats_settings.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "server/net/listener.h"
#include "shared/file.h"
#include "shared/memory.h"
#include "shared/text.h"
#include "shared/uri.h"

enum { MAX_URLS = 16, MAX_CREDENTIALS_BYTES = 64 * 1024 };

typedef struct {
    char *urls[MAX_URLS];
    size_t count;
    sc_buffer *hosts;
    bool secure;
} broker_list;

static void finish_brokers(broker_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->urls[i]);
    sc_buffer_release(list->hosts);
}

/* No message quotes the URL, since it may hold a password. */
static bool check_url(broker_list *list, const char *url, bool has_credentials, sc_error *err) {
    if (strchr(url, '@'))
        return sc_fail(err, "--nats takes no user name or password, since other users can see a command line; put "
                            "USER:PASSWORD in a file, and give --nats-creds FILE");
    sc_uri uri;
    if (!sc_uri_parse(&uri, url, NULL))
        return sc_fail(err, "--nats takes a URL such as nats://127.0.0.1:4222 or tls://broker.example.org");
    bool secure = strcasecmp(uri.scheme, "tls") == 0, fits = true;
    if (!secure && strcasecmp(uri.scheme, "nats") != 0)
        fits = sc_fail(err, "--nats takes a nats:// or tls:// URL, not %.20s://", uri.scheme);
    else if (!has_credentials && !sc_host_is_loopback(uri.host))
        fits =
            sc_fail(err,
                    "the broker at %.200s is beyond this machine, so it needs credentials: whoever can publish there "
                    "can act as any client. Give --nats-creds FILE",
                    uri.host);
    list->secure |= secure;
    sc_buffer_printf(list->hosts, "%s%s:%d", list->hosts->size ? ", " : "", uri.host, uri.port > 0 ? uri.port : 4222);
    sc_uri_finish(&uri);
    return fits;
}

static bool read_brokers(const sc_nats_settings *settings, broker_list *list, sc_error *err) {
    *list = (broker_list){.hosts = sc_buffer_create(0)};
    for (const char *at = settings->url; *(at += strspn(at, ", "));) {
        if (list->count == MAX_URLS) return sc_fail(err, "--nats takes at most %d URLs", MAX_URLS);
        int size = (int)strcspn(at, ", ");
        char *url = sc_format("%s%.*s", memmem(at, (size_t)size, "://", 3) ? "" : "nats://", size, at);
        list->urls[list->count++] = url;
        if (!check_url(list, url, settings->credentials != NULL, err)) return false;
        at += size;
    }
    return list->count || sc_fail(err, "--nats takes a URL such as nats://127.0.0.1:4222");
}

/* A show's name becomes part of NATS subjects, in which dots, stars and spaces have meanings. */
static bool is_show_name(const char *name) {
    size_t size = 0;
    while (isalnum((unsigned char)name[size]) || name[size] == '-' || name[size] == '_') size++;
    return size && size <= SC_MAX_SHOW_BYTES && !name[size];
}

bool sc_nats_check(const sc_nats_settings *settings, sc_error *err) {
    if (!settings->url)
        return (!settings->show && !settings->credentials) || sc_fail(err, "--show and --nats-creds need --nats");
    if (settings->show && !is_show_name(settings->show))
        return sc_fail(err, "--show takes from 1 to %d ASCII letters, digits, hyphens and underscores",
                       SC_MAX_SHOW_BYTES);
    broker_list list;
    bool valid = read_brokers(settings, &list, err);
    finish_brokers(&list);
    return valid;
}

static bool use_secret(natsOptions *options, const char *path, char *text, sc_error *err) {
    if (strstr(text, "-----BEGIN")) return natsOptions_SetUserCredentialsFromFiles(options, path, NULL) == NATS_OK;
    /* libnats puts these into JSON as they are. */
    if (!*text || strpbrk(text, "\r\n\t\"\\") || !sc_text_valid(text, strlen(text)))
        return sc_fail(
            err,
            "--nats-creds: %s must be a NATS .creds file, or one line of UTF-8 with USER:PASSWORD or a token, without "
            "quotes or backslashes",
            path);
    char *colon = strchr(text, ':');
    if (!colon) return natsOptions_SetToken(options, text) == NATS_OK;
    *colon = '\0';
    return natsOptions_SetUserInfo(options, text, colon + 1) == NATS_OK;
}

static bool use_credentials(natsOptions *options, const char *path, sc_error *err) {
    sc_buffer *file = sc_file_read(path, MAX_CREDENTIALS_BYTES, err);
    if (!file) return sc_fail_within(err, "--nats-creds");
    sc_buffer *text = sc_text_tidy(sc_buffer_bytes(file));
    sc_error_set(err, "libnats does not take the credentials in %s", path);
    bool used = use_secret(options, path, (char *)text->data, err);
    sc_buffer_release(text);
    sc_buffer_release(file);
    return used;
}

static bool use_brokers(natsOptions *options, broker_list *list, sc_error *err) {
    bool used = !natsOptions_SetServers(options, (const char **)list->urls, (int)list->count) &&
                !(list->secure && natsOptions_SetSecure(options, true));
    return used || sc_fail(err, "libnats cannot start: %s", nats_GetLastError(NULL));
}

char *sc_nats_apply_settings(natsOptions *options, const sc_nats_settings *settings, sc_error *err) {
    broker_list list;
    bool applied = read_brokers(settings, &list, err) && use_brokers(options, &list, err) &&
                   (!settings->credentials || use_credentials(options, settings->credentials, err));
    char *hosts = applied ? sc_copy(list.hosts->data, list.hosts->size) : NULL;
    finish_brokers(&list);
    return hosts;
}
