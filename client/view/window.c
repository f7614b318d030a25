#include "client/view/window.h"

#include "shared/log.h"
#include "shared/text.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, KIOSK_POLL_MS = 10 };
enum { LONGEST_WAIT_MS = 250 }; /* Waits are bounded, because a signal that another thread takes does not end them. */

static bool driver_is(const char *const *names, size_t count) {
    return sc_text_index(SDL_GetCurrentVideoDriver(), names, count) >= 0;
}

static bool start_video(const sc_view_settings *settings, sc_error *err) {
    SDL_SetHint(SDL_HINT_TOUCH_MOUSE_EVENTS, "0");
    SDL_SetHint(SDL_HINT_MOUSE_TOUCH_EVENTS, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_MINIMIZE_ON_FOCUS_LOSS, "0");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, settings->fullscreen ? "1" : "0");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return sc_fail(err, "cannot open a display: %s", SDL_GetError());
    static const char *const blind[] = {"offscreen", "dummy", "evdev"};
    if (driver_is(blind, SC_COUNT(blind)))
        sc_log_warning(
            "SDL found no display, so nothing will be seen. Set DISPLAY or WAYLAND_DISPLAY, run on a console "
            "with access to /dev/dri, or use --screenshot");
    int displays = SDL_GetNumVideoDisplays();
    if (settings->display < displays) return true;
    return sc_fail(err, "there is no --display %d: this machine has %d, counted from 0", (int)settings->display,
                   displays);
}

static bool create_window(sc_window *window, const sc_view_settings *settings, sc_error *err) {
    int display = (int)settings->display, x = SDL_WINDOWPOS_UNDEFINED_DISPLAY(display), y = x;
    SDL_Rect bounds;
    if (settings->positioned && SDL_GetDisplayBounds(display, &bounds) == 0)
        x = bounds.x + settings->x, y = bounds.y + settings->y;
    int width = settings->width ? settings->width : DEFAULT_WIDTH;
    int height = settings->height ? settings->height : DEFAULT_HEIGHT;
    /* The window starts at full size, because a bare X server has no window manager to enlarge it. */
    if (settings->fullscreen && !settings->width && SDL_GetDisplayBounds(display, &bounds) == 0)
        x = bounds.x, y = bounds.y, width = bounds.w, height = bounds.h;
    window->own_title = sc_format("scenecast: %s", settings->screen ? settings->screen : settings->url.authority);
    Uint32 flags = SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI;
    window->handle = SDL_CreateWindow(window->own_title, x, y, width, height,
                                      flags | (settings->fullscreen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0));
    SDL_ShowCursor(!settings->fullscreen);
    SDL_StopTextInput(); /* Otherwise a touch screen may bring up its keyboard. */
    return window->handle || sc_fail(err, "cannot open a window: %s", SDL_GetError());
}

static bool use_software(sc_window *window, sc_error *err) {
    /* These drivers can show plain memory. The others need SDL to put it in a texture. */
    static const char *const plain[] = {"x11", "offscreen", "dummy"};
    if (driver_is(plain, SC_COUNT(plain))) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    sc_raster_init(&window->raster);
    window->device = &window->raster.device;
    return SDL_GetWindowSurface(window->handle) || sc_fail(err, "cannot draw in the window: %s", SDL_GetError());
}

bool sc_window_open(sc_window *window, const sc_view_settings *settings, sc_error *err) {
    *window = (sc_window){0};
    if (!start_video(settings, err) || !create_window(window, settings, err)) return false;
    static const char *const desktops[] = {"x11", "wayland", "cocoa"};
    if (!driver_is(desktops, SC_COUNT(desktops))) window->alarm = SDL_CreateSemaphore(0);
    if (!settings->software && sc_gpu_init(&window->gpu, window->handle, err)) {
        window->device = &window->gpu.device;
    } else {
        if (!settings->software)
            sc_log_warning("no usable graphics driver (%s), so drawing will be slow", err->message);
        if (!use_software(window, err)) return false;
    }
    sc_log_info("drawing with %s on %s", window->gpu.renderer ? window->gpu.name : "software",
                SDL_GetCurrentVideoDriver());
    return true;
}

void sc_window_close(sc_window *window) {
    sc_gpu_finish(&window->gpu);
    sc_raster_finish(&window->raster);
    if (window->alarm) SDL_DestroySemaphore(window->alarm);
    if (window->handle) SDL_DestroyWindow(window->handle);
    free(window->own_title);
}

void sc_window_measure(sc_window *window, int *width, int *height) {
    *width = *height = 1;
    if (window->gpu.renderer) {
        SDL_GetRendererOutputSize(window->gpu.renderer, width, height);
    } else {
        const SDL_Surface *surface = SDL_GetWindowSurface(window->handle);
        if (surface) *width = surface->w, *height = surface->h;
    }
    *width = SC_MAX(*width, 1);
    *height = SC_MAX(*height, 1);
    if (!window->gpu.renderer) sc_raster_resize(&window->raster, *width, *height);
}

bool sc_window_hidden(const sc_window *window) {
    return SDL_GetWindowFlags(window->handle) & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED);
}

int64_t sc_window_refresh_us(const sc_window *window) {
    SDL_DisplayMode mode;
    bool known =
        SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window->handle), &mode) == 0 && mode.refresh_rate > 0;
    return 1000000 / (known ? mode.refresh_rate : 60);
}

void sc_window_set_title(sc_window *window, const char *title) {
    if (!*title) title = window->own_title;
    if (strcmp(title, SDL_GetWindowTitle(window->handle)) != 0) SDL_SetWindowTitle(window->handle, title);
}

void sc_window_toggle_fullscreen(sc_window *window) {
    bool was = SDL_GetWindowFlags(window->handle) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(window->handle, was ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
    SDL_ShowCursor(was);
}

uint8_t *sc_window_read_pixels(sc_window *window, int width, int height) {
    enum { BYTES = 3 };
    sc_bitmap drawn = window->raster.target;
    if (width < 1 || height < 1 || (!window->gpu.renderer && (drawn.width < width || drawn.height < height)))
        return NULL;
    uint8_t *pixels = sc_alloc((size_t)width * (size_t)height, BYTES);
    int status = window->gpu.renderer ? SDL_RenderReadPixels(window->gpu.renderer, &(SDL_Rect){0, 0, width, height},
                                                             SDL_PIXELFORMAT_RGB24, pixels, width * BYTES)
                                      : SDL_ConvertPixels(width, height, SDL_PIXELFORMAT_RGB888, drawn.pixels,
                                                          drawn.width * (int)sizeof(uint32_t), SDL_PIXELFORMAT_RGB24,
                                                          pixels, width * BYTES);
    if (status == 0) return pixels;
    free(pixels);
    return NULL;
}

void sc_window_present(sc_window *window) {
    if (window->gpu.renderer) {
        SDL_RenderPresent(window->gpu.renderer);
        return;
    }
    SDL_Surface *surface = SDL_GetWindowSurface(window->handle);
    if (!surface) return;
    sc_bitmap drawn = window->raster.target;
    SDL_ConvertPixels(SC_MIN(drawn.width, surface->w), SC_MIN(drawn.height, surface->h), SDL_PIXELFORMAT_RGB888,
                      drawn.pixels, drawn.width * (int)sizeof(uint32_t), surface->format->format, surface->pixels,
                      surface->pitch);
    SDL_UpdateWindowSurface(window->handle);
}

void sc_window_wait(sc_window *window, int64_t duration_us) {
    if (duration_us <= 0) return;
    int milliseconds = (int)SC_MIN((duration_us + 999) / 1000, LONGEST_WAIT_MS);
    if (window->alarm)
        SDL_SemWaitTimeout(window->alarm, SC_MIN(milliseconds, KIOSK_POLL_MS));
    else
        SDL_WaitEventTimeout(NULL, milliseconds);
}

void sc_window_wake(void *window) {
    SDL_sem *alarm = ((sc_window *)window)->alarm;
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
    if (alarm) SDL_SemPost(alarm);
}
