#include "server/app/settings.h"

#include <string.h>
#include <strings.h>

#include "server/clients/clients.h"
#include "shared/limits.h"
#include "shared/text.h"
#include "shared/uri.h"

#define FIELD(name) offsetof(sc_settings, name)

static const sc_option options[] = {
    {"listen", "ADDR", SC_OPTION_TEXT, FIELD(listen), "the address to listen on (127.0.0.1; 0.0.0.0 lets others in)", 0,
     0},
    {"port", "N", SC_OPTION_INTEGER, FIELD(port), "the port to listen on (7420; 0 picks one)", 0, 65535},
    {"hz", "N", SC_OPTION_INTEGER, FIELD(hz), "ticks in a second (60)", 1, SC_MAX_HZ},
    {"seed", "N", SC_OPTION_INTEGER, FIELD(seed), "the seed of math.random (a new one for each run)", 0, 0x1p53},
    {"ticks", "N", SC_OPTION_INTEGER, FIELD(ticks),
     "open no socket, run N ticks at full speed, and exit 1 if the script raised an error", 0, 0x1p53},
    {"watch", NULL, SC_OPTION_FLAG, FIELD(watch), "reload when the scene's files change (SIGHUP always does)", 0, 0},
    {"dev", NULL, SC_OPTION_FLAG, FIELD(dev),
     "like --watch, and show script errors on every viewer until the next good save", 0, 0},
    {"state", "DIR", SC_OPTION_PATH, FIELD(state),
     "where the store, uploads and the generated token are kept; without it none of them lasts", 0, 0},
    {"token-file", "FILE", SC_OPTION_PATH, FIELD(token_file),
     "the control token (or SCENECAST_TOKEN; else one is generated and logged)", 0, 0},
    {"editor-token-file", "FILE", SC_OPTION_PATH, FIELD(editor_token_file),
     "a token for the controls and the media library alone (or SCENECAST_EDITOR_TOKEN)", 0, 0},
    {"join-key", "KEY", SC_OPTION_TEXT, FIELD(join_key), "admit only clients that have this key", 0, 0},
    {"public-url", "URL", SC_OPTION_TEXT, FIELD(public_url), "where clients reach the server, as behind a proxy", 0, 0},
    {"allow-origin", "ORIGIN", SC_OPTION_LIST, FIELD(origins),
     "let pages from this origin connect too; may be repeated", 0, 0},
    {"tls-cert", "FILE", SC_OPTION_PATH, FIELD(tls_cert), "serve HTTPS with this PEM certificate chain", 0, 0},
    {"tls-key", "FILE", SC_OPTION_PATH, FIELD(tls_key), "the certificate's private key", 0, 0},
    {"max-clients", "N", SC_OPTION_INTEGER, FIELD(max_clients), "the most clients at once (10000)", 1, 1000000},
    {"osc", "[ADDR:]PORT", SC_OPTION_TEXT, FIELD(osc), "take OSC on this UDP port (on 127.0.0.1 without ADDR)", 0, 0},
    {"init", "DIR", SC_OPTION_PATH, FIELD(init), "write a starter scene and its editor set-up into DIR, and exit", 0,
     0},
};

static const sc_program program = {
    .name = "scenecast-server",
    .usage = "[SCENE] [-- ARGS]",
    .summary = "animate a Lua scene, and stream it to viewers",
    .description = "SCENE is a .lua file, or a folder with main.lua. Without one the stage is empty, for HTTP commands "
                   "to fill. The scene finds ARGS in sc.args.\n\n"
                   "Once it serves, the first line on stdout is \"serving URL\". SIGHUP reloads the scene; SIGINT and "
                   "SIGTERM end the server cleanly.",
    .examples = "scenecast-server --init hello\n"
                "scenecast-server examples/demo --dev\n"
                "scenecast-server examples/wall --listen 0.0.0.0 --state state\n"
                "scenecast-server scene.lua --ticks 600",
    .options = options,
    .option_count = SC_COUNT(options),
    .max_operands = 1,
    .takes_rest = true,
};

static bool is_web_url(const char *url) {
    sc_uri uri;
    if (strpbrk(url, " ?#") || !sc_text_valid(url, strlen(url)) || !sc_uri_parse(&uri, url, NULL)) return false;
    bool is_web = strcasecmp(uri.scheme, "http") == 0 || strcasecmp(uri.scheme, "https") == 0;
    sc_uri_finish(&uri);
    return is_web;
}

/* Returns what is wrong with options that are each well formed, or NULL. */
static const char *fault_of(const sc_settings *settings) {
    const char *key = settings->join_key;
    if (settings->init && settings->arguments.operands.count) return "--init takes no SCENE";
    if (!settings->tls_cert != !settings->tls_key) return "--tls-cert and --tls-key go together";
    if (settings->dev && settings->ticks >= 0) return "--dev cannot be used with --ticks";
    if (settings->dev && !settings->arguments.operands.count) return "--dev needs a SCENE";
    if (settings->watch && settings->ticks >= 0) return "--watch cannot be used with --ticks";
    if (settings->watch && !settings->arguments.operands.count) return "--watch needs a SCENE";
    if (key && (!*key || strlen(key) > SC_MAX_NAME_BYTES || !sc_text_valid(key, strlen(key))))
        return "--join-key takes from 1 to 255 bytes of UTF-8";
    if (settings->public_url && !is_web_url(settings->public_url))
        return "--public-url takes an http:// or https:// URL with no query, such as https://example.org/wall/";
    return NULL;
}

int sc_settings_parse(sc_settings *settings, int argc, char **argv) {
    *settings = (sc_settings){
        .listen = "127.0.0.1", .port = 7420, .hz = 60, .seed = -1, .ticks = -1, .max_clients = SC_DEFAULT_MAX_CLIENTS};
    int status = sc_options_parse(&program, argc, argv, settings, &settings->arguments);
    if (status != SC_KEEP_GOING) return status;
    const char *fault = fault_of(settings);
    return fault ? sc_options_refuse(&program, "%s", fault) : SC_KEEP_GOING;
}
