#include "server/app/settings.h"

#include <string.h>

#include "server/app/starter.h"
#include "shared/limits.h"
#include "shared/memory.h"
#include "shared/text.h"

#define FIELD(name) offsetof(sc_settings, name)

static const sc_option options[] = {
    SC_ADDRESS_OPTIONS(FIELD(listen), "7420"),
    {"hz", "N", SC_OPTION_INTEGER, FIELD(hz), "ticks in a second (60)", 1, SC_MAX_HZ},
    {"seed", "N", SC_OPTION_INTEGER, FIELD(seed), "the seed of math.random (a new one for each run)", 0, 0x1p53},
    {"ticks", "N", SC_OPTION_INTEGER, FIELD(ticks),
     "open no socket, run N ticks at full speed, and exit 1 if the script raised an error", 0, 0x1p53},
    {"watch", NULL, SC_OPTION_FLAG, FIELD(watch), "reload when the scene's files change (SIGHUP always does)", 0, 0},
    {"dev", NULL, SC_OPTION_FLAG, FIELD(dev),
     "like --watch, and show script errors on every viewer until the next good save", 0, 0},
    {"state", "DIR", SC_OPTION_PATH, FIELD(state),
     "where the store, uploads, bans and the generated token are kept; without it none of them lasts", 0, 0},
    {"token-file", "FILE", SC_OPTION_PATH, FIELD(token_file),
     "the control token (or SCENECAST_TOKEN; else one is generated and logged)", 0, 0},
    {"editor-token-file", "FILE", SC_OPTION_PATH, FIELD(editor_token_file),
     "a token for the controls and the media library alone (or SCENECAST_EDITOR_TOKEN)", 0, 0},
    {"join-key", "KEY", SC_OPTION_TEXT, FIELD(join_key), "admit only clients that have this key", 0, 0},
    SC_ACCESS_OPTIONS(FIELD(listen)),
    SC_BROKER_OPTIONS(FIELD(listen)),
    {"osc", "[ADDR:]PORT", SC_OPTION_TEXT, FIELD(osc.where), "take OSC on this UDP port (on 127.0.0.1 without ADDR)", 0,
     0},
    {"osc-patterns", NULL, SC_OPTION_FLAG, FIELD(osc.patterns), "match the wildcards in incoming OSC addresses", 0, 0},
    {"osc-time-tags", NULL, SC_OPTION_FLAG, FIELD(osc.time_tags), "hold each OSC bundle until the time in its tag", 0,
     0},
    {"init", "DIR", SC_OPTION_PATH, FIELD(init), "write a starter scene and its editor set-up into DIR, and exit", 0,
     0},
    {"starter", SC_STARTER_NAMES, SC_OPTION_TEXT, FIELD(starter), "the scene that --init writes (hello)", 0, 0},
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
                "scenecast-server --init party --starter game\n"
                "scenecast-server examples/demo --dev\n"
                "scenecast-server examples/wall --listen 0.0.0.0 --state state\n"
                "scenecast-server scene.lua --ticks 600",
    .options = options,
    .option_count = SC_COUNT(options),
    .max_operands = 1,
    .takes_rest = true,
};

/* Returns what is wrong with options that are each well formed, or NULL. */
static const char *fault_of(const sc_settings *settings) {
    const char *key = settings->join_key;
    if (settings->init && settings->arguments.operands.count)
        return "--init takes no SCENE; --starter NAME picks what it writes";
    if (settings->starter && !settings->init) return "--starter needs --init DIR";
    if (settings->listen.nats.url && settings->ticks >= 0) return "--nats cannot be used with --ticks";
    if (settings->dev && settings->ticks >= 0) return "--dev cannot be used with --ticks";
    if (settings->dev && !settings->arguments.operands.count) return "--dev needs a SCENE";
    if ((settings->osc.patterns || settings->osc.time_tags) && !settings->osc.where)
        return "--osc-patterns and --osc-time-tags need --osc";
    if (settings->watch && settings->ticks >= 0) return "--watch cannot be used with --ticks";
    if (settings->watch && !settings->arguments.operands.count) return "--watch needs a SCENE";
    if (key && (!*key || strlen(key) > SC_MAX_NAME_BYTES || !sc_text_valid(key, strlen(key))))
        return "--join-key takes from 1 to 255 bytes of UTF-8";
    return NULL;
}

int sc_settings_parse(sc_settings *settings, int argc, char **argv) {
    *settings = (sc_settings){.listen = sc_listen_settings_default(7420), .hz = 60, .seed = -1, .ticks = -1};
    int status = sc_options_parse(&program, argc, argv, settings, &settings->arguments);
    if (status != SC_KEEP_GOING) return status;
    sc_error err;
    if (!sc_listen_settings_check(&settings->listen, &err)) return sc_options_refuse(&program, "%s", err.message);
    const char *fault = fault_of(settings);
    return fault ? sc_options_refuse(&program, "%s", fault) : SC_KEEP_GOING;
}
