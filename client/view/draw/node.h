/* The tree walk in tree.c hands each node to the painter of its kind. This header says what they exchange. */
#pragma once

#include "client/view/draw/atlas.h"
#include "protocol/node_table.h"

/* A pose records the size and position, in pixels, at which a node was last drawn. */
typedef struct {
    float zoom_x, zoom_y, x, y;
    uint32_t frame;
    uint8_t motion;
} sc_pose;

typedef SC_ARRAY(sc_pose) sc_pose_list;
typedef struct sc_sprites sc_sprites;
typedef struct sc_vector_pose sc_vector_pose;

/* The painters of all kinds share one context. */
typedef struct {
    sc_atlas *atlas;
    sc_sprites *sprites;
    sc_pose_list *poses;          /* These belong to the pane that is being painted, and are indexed by slot. */
    sc_vector_pose *vector_poses; /* This is a hash table, for all panes. */
    bool settled;                 /* A painter clears this when what it drew in motion would be sharper at rest. */
} sc_draw_context;

typedef struct {
    const sc_node_table *table;
    uint32_t slot;
    const sc_affine *to_pixels; /* The transform starts from the lower left of the box, and includes the flips. */
    double width, height;
    double opacity; /* The opacity is from 0 to 1, and includes that of the ancestors. */
} sc_drawn_node;

typedef void sc_kind_painter(sc_draw_context *context, const sc_drawn_node *node);

typedef struct {
    sc_kind_painter *paint; /* A kind without a painter is drawn as a group. */
    /* A kind whose picture may reach outside the node's box returns the picture's bounds from this function. */
    sc_rect (*ink)(const sc_drawn_node *node);
} sc_kind_drawing;

extern const sc_kind_drawing sc_kind_drawings[SC_KIND_COUNT];

/* A shadow fades to nothing within this many times its blur, which is three standard deviations. */
#define SC_SHADOW_REACH 1.5

static inline const sc_style *sc_drawn_style(const sc_drawn_node *node) {
    return sc_node_table_style(node->table, node->slot);
}

static inline double sc_drawn_value(const sc_drawn_node *node, sc_channel channel) {
    return sc_node_table_get(node->table, node->slot, channel);
}

/* A painter that keeps one block of memory in a resource's attachment releases it with this function. */
static inline void sc_free_attachment(sc_resource *resource) { free(resource->attachment); }

/* Returns the node's content, or NULL if it has none of that type. */
static inline sc_resource *sc_drawn_content(const sc_drawn_node *node, sc_resource_type type) {
    sc_resource *content = sc_node_table_content(node->table, node->slot);
    return content && content->type == type ? content : NULL;
}

/* Premultiplies a colour 0xRRGGBBAA, and fades it by an opacity from 0 to 1. */
static inline sc_color sc_color_from_rgba(uint32_t rgba, double opacity) {
    sc_color opaque = {(uint8_t)(rgba >> 24), (uint8_t)(rgba >> 16), (uint8_t)(rgba >> 8), 255};
    return sc_color_fade(opaque, (float)(opacity * (rgba & 255) / 255));
}

static inline uint8_t sc_drawn_level(const sc_drawn_node *node, sc_channel channel, double opacity) {
    return (uint8_t)(sc_clamp(sc_drawn_value(node, channel), 0, 255) * opacity + 0.5);
}

/* Returns the node's colour for SC_RED or its stroke's for SC_STROKE_RED, with its alpha and the node's opacity. */
static inline sc_color sc_drawn_color(const sc_drawn_node *node, sc_channel red) {
    const double *alphas = node->table->values[red == SC_RED ? SC_ALPHA : SC_STROKE_ALPHA];
    double opacity = alphas ? node->opacity * sc_clamp(alphas[node->slot] / 255, 0, 1) : node->opacity;
    uint8_t alpha = (uint8_t)(255 * opacity + 0.5);
    double *const *columns = node->table->values + red;
    if (!columns[0] && !columns[1] && !columns[2]) return (sc_color){alpha, alpha, alpha, alpha};
    return (sc_color){sc_drawn_level(node, red, opacity), sc_drawn_level(node, red + 1, opacity),
                      sc_drawn_level(node, red + 2, opacity), alpha};
}
