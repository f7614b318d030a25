#include "client/view/gpu.h"

#include "shared/log.h"

_Static_assert(sizeof(sc_color) == sizeof(SDL_Color), "vertices go to SDL as they are");

static SDL_BlendMode blend_mode(sc_operator op) {
    /* Each row gives the factors of the source and of the destination. The same factors serve colour and alpha. */
    static const SDL_BlendFactor factors[][2] = {
        [SC_OP_OVER] = {SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA},
        [SC_OP_ADD] = {SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE},
        [SC_OP_MULTIPLY] = {SDL_BLENDFACTOR_DST_COLOR, SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA},
        [SC_OP_SCREEN] = {SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE_MINUS_SRC_COLOR},
        [SC_OP_UNDER] = {SDL_BLENDFACTOR_ONE_MINUS_DST_ALPHA, SDL_BLENDFACTOR_ONE},
        [SC_OP_MASK] = {SDL_BLENDFACTOR_ZERO, SDL_BLENDFACTOR_SRC_ALPHA},
    };
    const SDL_BlendFactor *f = factors[op];
    return SDL_ComposeCustomBlendMode(f[0], f[1], SDL_BLENDOPERATION_ADD, f[0], f[1], SDL_BLENDOPERATION_ADD);
}

/* Only the first failure is logged, because a driver that fails does so on every frame. */
static void check(sc_gpu *gpu, bool done, const char *what) {
    if (done || gpu->complained) return;
    gpu->complained = true;
    sc_log_error("the graphics driver cannot %s: %s; try a smaller --max-texture, or --software", what, SDL_GetError());
}

static SDL_Texture *create_with_access(sc_gpu *gpu, SDL_TextureAccess access, int width, int height) {
    SDL_Texture *texture = SDL_CreateTexture(gpu->renderer, SDL_PIXELFORMAT_ARGB8888, access, width, height);
    check(gpu, texture, access == SDL_TEXTUREACCESS_TARGET ? "make a render target" : "make a texture");
    return texture;
}

static void *create_texture(sc_device *device, int width, int height) {
    return create_with_access((sc_gpu *)device, SDL_TEXTUREACCESS_STATIC, width, height);
}

static void *create_target(sc_device *device, int width, int height) {
    return create_with_access((sc_gpu *)device, SDL_TEXTUREACCESS_TARGET, width, height);
}

static void write_texture(sc_device *device, void *texture, int x, int y, sc_bitmap bitmap) {
    SDL_Rect area = {x, y, bitmap.width, bitmap.height};
    int failed = SDL_UpdateTexture(texture, &area, bitmap.pixels, bitmap.width * (int)sizeof(uint32_t));
    check((sc_gpu *)device, !failed, "fill a texture");
}

/* SDL has one conversion mode for all textures, which some drivers read on creation, some on writing and some on
 * drawing. So each YUV texture's user data points to its own mode, which is selected for all three. */
static void select_conversion(sc_gpu *gpu, const SDL_YUV_CONVERSION_MODE *mode) {
    if (!mode || *mode == SDL_GetYUVConversionMode()) return;
    SDL_RenderFlush(gpu->renderer);
    SDL_SetYUVConversionMode(*mode);
}

static void *create_yuv_texture(sc_device *device, const sc_video_picture *shape) {
    static SDL_YUV_CONVERSION_MODE modes[] = {[SC_YUV_BT601] = SDL_YUV_CONVERSION_BT601,
                                              [SC_YUV_BT601_FULL] = SDL_YUV_CONVERSION_JPEG,
                                              [SC_YUV_BT709] = SDL_YUV_CONVERSION_BT709};
    sc_gpu *gpu = (sc_gpu *)device;
    select_conversion(gpu, &modes[shape->matrix]);
    Uint32 format = shape->layout == SC_PIXELS_NV12 ? SDL_PIXELFORMAT_NV12 : SDL_PIXELFORMAT_IYUV;
    SDL_Texture *texture =
        SDL_CreateTexture(gpu->renderer, format, SDL_TEXTUREACCESS_STATIC, shape->width, shape->height);
    check(gpu, texture, "make a video texture");
    if (texture) SDL_SetTextureUserData(texture, &modes[shape->matrix]);
    return texture;
}

static void write_yuv_texture(sc_device *device, void *texture, const sc_video_picture *picture) {
    const uint8_t *const *planes = picture->planes;
    const int *pitches = picture->pitches;
    select_conversion((sc_gpu *)device, SDL_GetTextureUserData(texture));
    int failed =
        picture->layout == SC_PIXELS_NV12
            ? SDL_UpdateNVTexture(texture, NULL, planes[0], pitches[0], planes[1], pitches[1])
            : SDL_UpdateYUVTexture(texture, NULL, planes[0], pitches[0], planes[1], pitches[1], planes[2], pitches[2]);
    check((sc_gpu *)device, !failed, "fill a video texture");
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

static void set_target(sc_device *device, void *target, int clear_width, int clear_height) {
    sc_gpu *gpu = (sc_gpu *)device;
    check(gpu, SDL_SetRenderTarget(gpu->renderer, target) == 0, "draw on a render target");
    if (clear_width && clear_height) clear(device, (sc_color){0});
}

/* SDL changes a texture's filter at once, so the draws that it has queued with the old filter must go first. */
static void set_filter(sc_gpu *gpu, SDL_Texture *texture, SDL_ScaleMode wanted) {
    SDL_ScaleMode filter;
    if (SDL_GetTextureScaleMode(texture, &filter) != 0 || filter == wanted) return;
    SDL_RenderFlush(gpu->renderer);
    SDL_SetTextureScaleMode(texture, wanted);
}

static void draw(sc_device *device, const sc_mesh *mesh) {
    sc_gpu *gpu = (sc_gpu *)device;
    select_conversion(gpu, SDL_GetTextureUserData(mesh->texture));
    set_filter(gpu, mesh->texture, mesh->nearest ? SDL_ScaleModeNearest : SDL_ScaleModeLinear);
    check(gpu, SDL_SetTextureBlendMode(mesh->texture, blend_mode(mesh->op)) == 0, "blend");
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
        SDL_SetRenderDrawBlendMode(gpu->renderer, blend_mode(SC_OP_OVER)) != 0) {
        sc_error_set(err, "%s", SDL_GetError());
        sc_gpu_finish(gpu);
        return false;
    }
    int side = SDL_min(info.max_texture_width, info.max_texture_height);
    gpu->device = (sc_device){.max_texture = side ? side : INT32_MAX,
                              .create_texture = create_texture,
                              .write_texture = write_texture,
                              .destroy_texture = destroy_texture,
                              .clear = clear,
                              .draw = draw,
                              .create_target = create_target,
                              .set_target = set_target,
                              .create_yuv_texture = create_yuv_texture,
                              .write_yuv_texture = write_yuv_texture};
    gpu->name = info.name;
    return true;
}

void sc_gpu_finish(sc_gpu *gpu) {
    if (gpu->renderer) SDL_DestroyRenderer(gpu->renderer);
    gpu->renderer = NULL;
}
