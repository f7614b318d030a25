/* The device that draws through SDL's renderer: OpenGL, OpenGL ES 2 or Metal. */
#pragma once

#include <SDL.h>

#include "client/view/draw/device.h"
#include "shared/error.h"

typedef struct {
    sc_device device;
    SDL_Renderer *renderer;
    const char *name;
    bool complained;
} sc_gpu;

/* Fails if the window can have no renderer that blends premultiplied colours. */
bool sc_gpu_init(sc_gpu *gpu, SDL_Window *window, sc_error *err);
/* A zeroed sc_gpu may be finished. */
void sc_gpu_finish(sc_gpu *gpu);
