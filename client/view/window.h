/* The window, and the device that draws in it: the graphics driver if there is one, or else the software rasteriser. */
#pragma once

#include "client/view/draw/raster.h"
#include "client/view/gpu.h"
#include "client/view/settings.h"

typedef struct {
    SDL_Window *handle;
    char *own_title;
    sc_device *device; /* This points into `gpu` or `raster`. */
    sc_gpu gpu;
    sc_raster raster;
    /* SDL can sleep until an event comes only on a desktop. Elsewhere it polls every millisecond, so the viewer waits
     * on this semaphore instead. */
    SDL_sem *alarm; /* The semaphore is NULL on a desktop. */
} sc_window;

/* The window must not move in memory once opened. Close it whether or not opening succeeds. */
bool sc_window_open(sc_window *window, const sc_view_settings *settings, sc_error *err);
void sc_window_close(sc_window *window);

/* Gives the size in pixels, which on a high-density display is more than the window's size. */
void sc_window_measure(sc_window *window, int *width, int *height);
bool sc_window_hidden(const sc_window *window);
int64_t sc_window_refresh_us(const sc_window *window);
/* An empty title restores the viewer's own. */
void sc_window_set_title(sc_window *window, const char *title);
void sc_window_toggle_fullscreen(sc_window *window);
/* Returns a copy of what has been drawn and not yet presented, with three bytes a pixel, or NULL. */
uint8_t *sc_window_read_pixels(sc_window *window, int width, int height);
void sc_window_present(sc_window *window);

/* Returns when there may be an event, when woken, or after `duration_us`. */
void sc_window_wait(sc_window *window, int64_t duration_us);
/* Ends a wait. Any thread may call this. */
void sc_window_wake(void *window);
