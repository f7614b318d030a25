#include <SDL.h>
#include <malloc.h>
#include <signal.h>

#include "client/view/loop.h"
#include "client/view/screenshot.h"
#include "shared/log.h"
#include "shared/options.h"

int main(int argc, char **argv) {
    /* A shell's background job starts with SIGINT ignored, and SDL handles only a signal that is at its default. */
    signal(SIGINT, SIG_DFL);
    sc_view_settings settings;
    int status = sc_view_settings_parse(&settings, argc, argv);
    if (status != SC_KEEP_GOING) return status;
    signal(SIGPIPE, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
    /* Otherwise glibc puts decoded images on its heaps, which do not shrink when an image is released. */
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
    mallopt(M_ARENA_MAX, 2);
#endif
    sc_error err;
    bool done = settings.screenshot ? sc_screenshot_take(&settings, &err) : sc_view_loop_run(&settings, &err);
    if (!done) sc_log_error("%s", err.message);
    SDL_Quit();
    sc_url_finish(&settings.url);
    return done ? SC_EXIT_OK : SC_EXIT_FAILURE;
}
