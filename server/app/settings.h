/* The command line of scenecast-server. */
#pragma once

#include "server/osc/osc_port.h"
#include "server/process/listen_settings.h"

typedef struct {
    sc_listen_settings listen;
    const char *state, *token_file, *editor_token_file, *join_key, *init, *starter;
    sc_osc_options osc;
    int64_t hz, seed, ticks; /* `seed` and `ticks` are negative if they were not given. */
    bool watch, dev;
    sc_arguments arguments;
} sc_settings;

/* Returns SC_KEEP_GOING, or the status to exit with. */
int sc_settings_parse(sc_settings *settings, int argc, char **argv);
