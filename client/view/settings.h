/* The settings come from scenecast-view's command line. */
#pragma once

#include <stdint.h>

#include "client/core/url.h"

enum { SC_MAX_DISPLAY_SIDE = 16384 };

typedef struct {
    sc_url url;
    const char *screen, *key, *offline, *screenshot, *cache;
    int width, height; /* The size is 0 if it was not given. */
    bool positioned;
    int x, y;
    int rotate;
    int64_t display, max_texture, memory_mb, media_cache_mb;
    double volume;
    double offline_after, timeout; /* Both are in seconds. A negative offline_after keeps the last picture for ever. */
    bool fullscreen, stats, software;
} sc_view_settings;

/* Returns the status to exit with, or SC_KEEP_GOING, after which the caller must finish the URL. */
int sc_view_settings_parse(sc_view_settings *settings, int argc, char **argv);
