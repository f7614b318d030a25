/* A device draws textured triangles with premultiplied alpha, in pixels from the top left. A graphics driver is one
 * device, and the software rasteriser is another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Red, green and blue are premultiplied by alpha. */
typedef struct {
    uint8_t r, g, b, a;
} sc_color;

#define SC_WHITE ((sc_color){255, 255, 255, 255})

/* An operator combines a source S, with alpha Sa, and a destination D, with alpha Da. */
typedef enum {
    SC_OP_OVER,     /* The result is S + D (1 - Sa). */
    SC_OP_ADD,      /* The result is S + D. */
    SC_OP_MULTIPLY, /* The result is S D + D (1 - Sa), which leaves alpha as it was. */
    SC_OP_SCREEN,   /* The result is S + D (1 - S). */
    SC_OP_UNDER,    /* The result is S (1 - Da) + D. It completes SC_OP_MULTIPLY where D is not opaque. */
    SC_OP_MASK,     /* The result is D Sa. */
} sc_operator;

/* A bitmap holds rows of premultiplied 0xAARRGGBB from the top, with no gap between them. */
typedef struct {
    uint32_t *pixels;
    int width, height;
} sc_bitmap;

typedef struct {
    float x, y;
    sc_color color; /* The colour multiplies the texture. */
    float u, v;     /* Texture coordinates run from 0 to 1. */
} sc_vertex;

typedef struct {
    void *texture;
    const sc_vertex *vertices;
    const uint32_t *indices; /* Each triangle has three indices. */
    size_t vertex_count, index_count;
    sc_operator op;
    bool nearest; /* The texture is sampled without filtering. */
} sc_mesh;

/* A video picture borrows its planes. An RGB picture has one plane, which is laid out as a bitmap. */
typedef struct {
    enum { SC_PIXELS_RGB, SC_PIXELS_I420, SC_PIXELS_NV12 } layout;
    enum { SC_YUV_BT601, SC_YUV_BT601_FULL, SC_YUV_BT709 } matrix;
    int width, height;
    const uint8_t *planes[3];
    int pitches[3];
} sc_video_picture;

typedef struct sc_device sc_device;
struct sc_device {
    int max_texture; /* No texture may have a longer side. */
    /* This returns NULL if there is no room for the texture. */
    void *(*create_texture)(sc_device *device, int width, int height);
    void (*write_texture)(sc_device *device, void *texture, int x, int y, sc_bitmap bitmap);
    void (*destroy_texture)(sc_device *device, void *texture);
    void (*clear)(sc_device *device, sc_color color);
    void (*draw)(sc_device *device, const sc_mesh *mesh);
    /* This makes a texture that can also be drawn on, or returns NULL. */
    void *(*create_target)(sc_device *device, int width, int height);
    /* This sends drawing to a target, or with NULL to the display. At least the given top left part is cleared. */
    void (*set_target)(sc_device *device, void *target, int clear_width, int clear_height);
    /* These two are NULL if the device cannot draw YUV. A write fills the whole texture from the planes' top left. */
    void *(*create_yuv_texture)(sc_device *device, const sc_video_picture *shape);
    void (*write_yuv_texture)(sc_device *device, void *texture, const sc_video_picture *picture);
};

static inline uint32_t sc_color_pack(sc_color c) {
    return (uint32_t)c.a << 24 | (uint32_t)c.r << 16 | (uint32_t)c.g << 8 | c.b;
}

/* `part` is from 0 to 1. */
static inline sc_color sc_color_fade(sc_color c, float part) {
    return (sc_color){(uint8_t)(c.r * part + 0.5f), (uint8_t)(c.g * part + 0.5f), (uint8_t)(c.b * part + 0.5f),
                      (uint8_t)(c.a * part + 0.5f)};
}

static inline sc_color sc_color_multiply(sc_color a, sc_color b) {
    return (sc_color){(a.r * b.r + 127) / 255, (a.g * b.g + 127) / 255, (a.b * b.b + 127) / 255,
                      (a.a * b.a + 127) / 255};
}

/* Multiplies all four bytes of a pixel by level / 255, rounding, two at a time. */
static inline uint32_t sc_pixel_fade(uint32_t pixel, uint32_t level) {
    uint32_t even = (pixel & 0xff00ff) * level + 0x800080, odd = (pixel >> 8 & 0xff00ff) * level + 0x800080;
    return ((even + (even >> 8 & 0xff00ff)) >> 8 & 0xff00ff) | ((odd + (odd >> 8 & 0xff00ff)) & 0xff00ff00);
}
