#include "client/view/gpu.h"

#include "shared/log.h"

_Static_assert(sizeof(sc_color) == sizeof(SDL_Color), "vertices go to SDL as they are");

static SDL_BlendMode premultiplied(void) {
    return SDL_ComposeCustomBlendMode(SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA, SDL_BLENDOPERATION_ADD,
                                      SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA, SDL_BLENDOPERATION_ADD);
}

/* Only the first failure is logged, because a driver that fails does so on every frame. */
static void check(sc_gpu *gpu, bool done, const char *what) {
    if (done || gpu->complained) return;
    gpu->complained = true;
    sc_log_error("the graphics driver cannot %s: %s; try a smaller --max-texture, or --software", what, SDL_GetError());
}

static void *create_texture(sc_device *device, int width, int height) {
    sc_gpu *gpu = (sc_gpu *)device;
    SDL_Texture *texture =
        SDL_CreateTexture(gpu->renderer, SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STATIC, width, height);
    check(gpu, texture, "make a texture");
    if (!texture) return NULL;
    SDL_SetTextureBlendMode(texture, premultiplied());
    SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear);
    return texture;
}

static void write_texture(sc_device *device, void *texture, int x, int y, sc_bitmap bitmap) {
    SDL_Rect area = {x, y, bitmap.width, bitmap.height};
    int failed = SDL_UpdateTexture(texture, &area, bitmap.pixels, bitmap.width * (int)sizeof(uint32_t));
    check((sc_gpu *)device, !failed, "fill a texture");
}

static void destroy_texture(sc_device *device, void *texture) {
    (void)device;
    SDL_DestroyTexture(texture);
}

static void clear(sc_device *device, sc_color color) {
    SDL_Renderer *renderer = ((sc_gpu *)device)->renderer;
    SDL_SetRenderDrawColor(renderer, color.r, color.g, color.b, color.a);
    SDL_RenderClear(renderer);
}

static void draw(sc_device *device, const sc_mesh *mesh) {
    sc_gpu *gpu = (sc_gpu *)device;
    const sc_vertex *v = mesh->vertices;
    int failed = SDL_RenderGeometryRaw(gpu->renderer, mesh->texture, &v->x, sizeof *v, (const SDL_Color *)&v->color,
                                       sizeof *v, &v->u, sizeof *v, (int)mesh->vertex_count, mesh->indices,
                                       (int)mesh->index_count, sizeof *mesh->indices);
    check(gpu, !failed, "draw");
}

bool sc_gpu_init(sc_gpu *gpu, SDL_Window *window, sc_error *err) {
    SDL_SetHint(SDL_HINT_RENDER_BATCHING, "1"); /* Naming a driver in SDL_RENDER_DRIVER would turn batching off. */
    *gpu = (sc_gpu){.renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_ACCELERATED | SDL_RENDERER_PRESENTVSYNC)};
    SDL_RendererInfo info;
    if (!gpu->renderer || SDL_GetRendererInfo(gpu->renderer, &info) != 0 ||
        SDL_SetRenderDrawBlendMode(gpu->renderer, premultiplied()) != 0) {
        sc_error_set(err, "%s", SDL_GetError());
        sc_gpu_finish(gpu);
        return false;
    }
    int side = SDL_min(info.max_texture_width, info.max_texture_height);
    gpu->device = (sc_device){side ? side : INT32_MAX, create_texture, write_texture, destroy_texture, clear, draw};
    gpu->name = info.name;
    return true;
}

void sc_gpu_finish(sc_gpu *gpu) {
    if (gpu->renderer) SDL_DestroyRenderer(gpu->renderer);
    gpu->renderer = NULL;
}
