/* The command line of scenecast-server. */
#pragma once

#include <stdint.h>

#include "shared/options.h"

typedef struct {
    const char *listen, *state, *token_file, *editor_token_file, *join_key, *public_url, *tls_cert, *tls_key, *osc,
        *init;
    int64_t port, hz, seed, ticks, max_clients; /* `seed` and `ticks` are negative if they were not given */
    bool watch, dev;
    sc_words origins;
    sc_arguments arguments;
} sc_settings;

/* Returns SC_KEEP_GOING, or the status to exit with. */
int sc_settings_parse(sc_settings *settings, int argc, char **argv);
