/* A node's properties by the names that users type, for Lua, JSON commands and tweens alike. */
#pragma once

#include "server/engine/node.h"
#include "server/engine/value.h"

typedef enum {
    SC_FIELD_CHANNEL, /* `key` is an sc_channel */
    SC_FIELD_COLOR,   /* `key` is the first of three channels */
    SC_FIELD_FLAG,    /* `key` is an sc_flag */
    SC_FIELD_SCALE,
    SC_FIELD_RADIUS,
    SC_FIELD_Z,
    SC_FIELD_FRAME,
    SC_FIELD_NAME,
    SC_FIELD_BACKGROUND,
    SC_FIELD_CONTENT, /* `key` is an sc_content_key; the content source checks and keeps it */
} sc_field_type;

/* key, name, the kinds that have it, whether it is a number */
#define SC_CONTENT_FIELDS(X)                                                                                           \
    X(IMAGE, image, SC_HAS(SPRITE), false)                                                                             \
    X(SHEET, sheet, SC_HAS(SPRITE), false)                                                                             \
    X(FRAMES, frames, SC_HAS(SPRITE), false)                                                                           \
    X(FIT, fit, SC_HAS(SPRITE), false)                                                                                 \
    X(TEXT, text, SC_HAS(LABEL) | SC_HAS(QR), false)                                                                   \
    X(FONT_SIZE, font_size, SC_HAS(LABEL), true)                                                                       \
    X(FONT, font, SC_HAS(LABEL), false)                                                                                \
    X(ALIGN, align, SC_HAS(LABEL), false)                                                                              \
    X(MAX_WIDTH, max_width, SC_HAS(LABEL), true)                                                                       \
    X(OVERFLOW, overflow, SC_HAS(LABEL), false)                                                                        \
    X(LANG, lang, SC_HAS(LABEL), false)                                                                                \
    X(DIRECTION, direction, SC_HAS(LABEL), false)

#define SC_HAS(KIND) (1u << SC_KIND_##KIND)
#define SC_CONTENT_ENUM(KEY, name, kinds, numeric) SC_CONTENT_##KEY,
typedef enum { SC_CONTENT_FIELDS(SC_CONTENT_ENUM) SC_CONTENT_KEY_COUNT } sc_content_key;

typedef struct {
    const char *name;
    sc_field_type type;
    unsigned key;
    unsigned kinds; /* SC_HAS bits */
    bool numeric;   /* a tween can move it */
} sc_field;

extern const sc_field sc_fields[];
extern const size_t sc_field_count;
enum { SC_MAX_FIELDS = 64 }; /* more than there are */

/* The field of that name. SC_KIND_COUNT stands for any kind. The error suggests the nearest name. */
const sc_field *sc_field_find(sc_kind kind, const char *name, sc_error *err);

/* Turns the settings of sprites, labels and QR codes into resources. server/content is one. */
typedef struct sc_content_source {
    void *context;
    /* What `old` (NULL for a new node) becomes with the given values: given[key] is NULL for those not given, and a
     * nil puts the default back. Stores a new reference, or NULL if there is nothing to show. */
    bool (*build)(void *context, sc_kind kind, const sc_resource *old,
                  const sc_value *const given[SC_CONTENT_KEY_COUNT], sc_resource **content, sc_error *err);
    /* Borrowed from `content`, which may be NULL. */
    sc_value (*get)(void *context, sc_kind kind, const sc_resource *content, sc_content_key key);
} sc_content_source;

typedef struct {
    const sc_field *field;
    sc_value value;
} sc_setting;

/* Settings that are applied together or not at all. */
typedef struct {
    const sc_setting *settings;
    size_t count;
    bool has_content;     /* these two are filled in by sc_patch_check */
    sc_resource *content; /* a reference, until sc_patch_apply or sc_patch_discard */
} sc_patch;

/* Changes no node. `old_content` is NULL for a node that is yet to be made, which `fresh` says. */
bool sc_patch_check(sc_engine *engine, sc_patch *patch, sc_kind kind, const sc_resource *old_content, bool fresh,
                    sc_error *err);
void sc_patch_apply(sc_patch *patch, sc_node *node);
void sc_patch_discard(sc_patch *patch);
/* Check, then apply. */
bool sc_node_configure(sc_engine *engine, sc_node *node, const sc_setting *settings, size_t count, sc_error *err);

/* A colour's list lies in `parts`; all else is borrowed from the node. */
sc_value sc_field_get(const sc_engine *engine, const sc_node *node, const sc_field *field, sc_value parts[3]);
/* For a numeric field: clamps the value into its range, as an action that overshoots needs. */
void sc_field_set_number(sc_engine *engine, sc_node *node, const sc_field *field, double value);
/* "#rgb", "#rrggbb" or {r, g, b}. */
bool sc_color_parse(const sc_value *value, double rgb[3], sc_error *err);
