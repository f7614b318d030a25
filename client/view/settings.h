/* The command line of scenecast-view. */
#pragma once

#include <stdint.h>

#include "client/core/url.h"

enum { SC_MAX_DISPLAY_SIDE = 16384 };

typedef struct {
    sc_url url;
    const char *screen, *key, *offline, *screenshot, *cache;
    int width, height; /* 0: not given */
    bool positioned;
    int x, y;
    int rotate;
    int64_t display, max_texture;
    double offline_after, timeout; /* seconds; offline_after is negative if the last picture stays for ever */
    bool fullscreen, stats, software;
} sc_view_settings;

/* SC_KEEP_GOING, after which the URL must be finished, or the status to exit with. */
int sc_view_settings_parse(sc_view_settings *settings, int argc, char **argv);
