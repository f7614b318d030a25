/* The window, and the device that draws in it: the graphics driver if there is one, or else the software rasteriser. */
#pragma once

#include "client/view/draw/raster.h"
#include "client/view/gpu.h"
#include "client/view/settings.h"

typedef struct {
    SDL_Window *handle;
    sc_device *device; /* one of the next two */
    sc_gpu gpu;
    sc_raster raster;
    /* SDL can sleep until an event comes only on a desktop. Elsewhere it looks every millisecond, which is not idle. */
    SDL_sem *alarm; /* NULL on a desktop */
} sc_window;

/* It must stay where it is. Close it whether or not this succeeds. */
bool sc_window_open(sc_window *window, const sc_view_settings *settings, sc_error *err);
void sc_window_close(sc_window *window);

/* In pixels, which on a high-density display are more than the window's size. */
void sc_window_measure(sc_window *window, int *width, int *height);
bool sc_window_hidden(const sc_window *window);
int64_t sc_window_refresh_us(const sc_window *window);
void sc_window_toggle_fullscreen(sc_window *window);
void sc_window_present(sc_window *window);

/* Returns when there may be an event, when woken, or after that long. */
void sc_window_wait(sc_window *window, int64_t duration_us);
/* From any thread. */
void sc_window_wake(void *window);
