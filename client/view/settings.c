#include "client/view/settings.h"

#include <ctype.h>
#include <string.h>

#include "client/view/draw/atlas.h"
#include "shared/limits.h"
#include "shared/options.h"

typedef struct {
    sc_view_settings settings;
    const char *size, *position, *rotate;
} command_line;

#define WORD(field) offsetof(command_line, field)
#define SETTING(field) offsetof(command_line, settings.field)

static const sc_option options[] = {
    {"screen", "NAME", SC_OPTION_TEXT, SETTING(screen), "show the screen that the scene declares by this name", 0, 0},
    {"key", "KEY", SC_OPTION_TEXT, SETTING(key), "the server's join key, or the screen's own", 0, 0},
    {"size", "WxH", SC_OPTION_TEXT, WORD(size), "of the window (1280x720), or of the screenshot (the stage's)", 0, 0},
    {"position", "X,Y", SC_OPTION_TEXT, WORD(position), "of the window, from the display's top left", 0, 0},
    {"display", "N", SC_OPTION_INTEGER, SETTING(display), "open on this display, counting from 0", 0, 63},
    {"fullscreen", NULL, SC_OPTION_FLAG, SETTING(fullscreen), "fill the display, and hide the pointer", 0, 0},
    {"rotate", "0|90|180|270", SC_OPTION_TEXT, WORD(rotate), "turn the picture clockwise; touches turn with it", 0, 0},
    {"stats", NULL, SC_OPTION_FLAG, SETTING(stats), "show the frame rate, delay, traffic and draw calls", 0, 0},
    {"offline", "IMAGE", SC_OPTION_PATH, SETTING(offline), "show this once the server has been gone a while", 0, 0},
    {"offline-after", "SECONDS", SC_OPTION_NUMBER, SETTING(offline_after),
     "how long that while is (10, or 5 for an offline list); with neither, a notice replaces the picture", 0, 1e7},
    {"screenshot", "FILE.png", SC_OPTION_PATH, SETTING(screenshot),
     "wait for the scene and its assets, save one frame and exit; needs no display", 0, 0},
    {"timeout", "SECONDS", SC_OPTION_NUMBER, SETTING(timeout), "how long a screenshot waits before it fails (30)", 0.1,
     86400},
    {"cache", "DIR", SC_OPTION_PATH, SETTING(cache), "where to keep assets (~/.cache/scenecast); \"\" keeps none", 0,
     0},
    {"media-cache", "MB", SC_OPTION_INTEGER, SETTING(media_cache_mb),
     "keep videos and sounds on disk within this (8192)", 0, 1 << 24},
    {"volume", "0..1", SC_OPTION_NUMBER, SETTING(volume), "scale the scene's sound (1); 0 opens no audio device", 0, 1},
    {"max-texture", "PIXELS", SC_OPTION_INTEGER, SETTING(max_texture), "use no texture with a longer side (2048)",
     SC_MIN_TEXTURE, 65536},
    {"memory", "MB", SC_OPTION_INTEGER, SETTING(memory_mb), "keep decoded pictures and textures within this (256)", 16,
     65536},
    {"software", NULL, SC_OPTION_FLAG, SETTING(software), "draw without the graphics driver", 0, 0},
};

static const sc_program program = {
    .name = "scenecast-view",
    .usage = "URL",
    .summary = "show a scenecast server's scene, and send it touches",
    .description = "Draws what the server at URL sends, and sends back the mouse and fingers as touches. URL may be "
                   "http://, https://, ws://, wss:// or host:port. The viewer may start before the server, and comes "
                   "back by itself when the server restarts.\n\n"
                   "F11 turns full screen on and off, and Ctrl+Q quits.",
    .examples = "scenecast-view localhost:7420\n"
                "scenecast-view wall.local:7420 --screen r1c2 --fullscreen --offline closed.png\n"
                "scenecast-view localhost:7420 --size 640x360 --screenshot now.png",
    .options = options,
    .option_count = SC_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
};

static bool read_number(const char **text, int low, int high, int *number) {
    if (!isdigit((unsigned char)(*text)[**text == '-'])) return false;
    char *end;
    long value = strtol(*text, &end, 10);
    *text = end;
    *number = (int)value;
    return value >= low && value <= high;
}

static bool read_pair(const char *text, const char *separators, int low, int high, int *first, int *second) {
    return read_number(&text, low, high, first) && *text && strchr(separators, *text++) &&
           read_number(&text, low, high, second) && !*text;
}

int sc_view_settings_parse(sc_view_settings *settings, int argc, char **argv) {
    command_line given = {.settings = {.max_texture = 2048,
                                       .memory_mb = 256,
                                       .media_cache_mb = 8192,
                                       .volume = 1,
                                       .offline_after = -1,
                                       .timeout = 30},
                          .rotate = "0"};
    sc_arguments arguments;
    int status = sc_options_parse(&program, argc, argv, &given, &arguments);
    if (status != SC_KEEP_GOING) return status;
    sc_view_settings *s = &given.settings;
    if (given.size && !read_pair(given.size, "xX", 1, SC_MAX_DISPLAY_SIDE, &s->width, &s->height))
        return sc_options_refuse(&program, "--size takes WxH, each from 1 to %d, such as 1280x720; not '%s'",
                                 SC_MAX_DISPLAY_SIDE, given.size);
    s->positioned = given.position;
    if (given.position && !read_pair(given.position, ",", INT16_MIN, INT16_MAX, &s->x, &s->y))
        return sc_options_refuse(&program, "--position takes X,Y in pixels, such as 640,0; not '%s'", given.position);
    if (s->screen && strlen(s->screen) > SC_MAX_NAME_BYTES)
        return sc_options_refuse(&program, "--screen takes a name of at most %d bytes", SC_MAX_NAME_BYTES);
    read_number(&given.rotate, 0, 270, &s->rotate);
    if (s->offline && s->offline_after < 0) s->offline_after = 10;
    sc_error err;
    if (!sc_url_parse(&s->url, arguments.operands.items[0], &err))
        return sc_options_refuse(&program, "%s", err.message);
    if (!s->screen) s->screen = sc_url_params_get(&s->url.params, "screen");
    *settings = *s;
    return SC_KEEP_GOING;
}
