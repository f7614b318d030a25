/* A field is a node's property under the name that users type. Lua, commands and tweens all go through this table. */
#pragma once

#include "server/engine/node.h"
#include "server/engine/value.h"

typedef enum {
    SC_FIELD_CHANNEL, /* `key` is an sc_channel. */
    SC_FIELD_COLOR,   /* `key` is SC_RED or SC_STROKE_RED. */
    SC_FIELD_QUAD,    /* `key` is the first of four channels, for the left, top, right and bottom. */
    SC_FIELD_FLAG,    /* `key` is an sc_flag. */
    SC_FIELD_SCALE,
    SC_FIELD_RADIUS,
    SC_FIELD_Z,
    SC_FIELD_FRAME,
    SC_FIELD_NAME,
    SC_FIELD_BACKGROUND,
    SC_FIELD_MASK,    /* The value is a node, so sc_patch_apply leaves this field to sc_node_set_mask. */
    SC_FIELD_CONTENT, /* `key` is an sc_content_key. The content source checks and keeps the value. */
    SC_FIELD_CUSTOM,  /* The field's `ops` do everything, and give `key` its meaning. */
} sc_field_type;

/* Each row has a key, a name, the kinds that have the field, and whether it is a number. */
#define SC_CONTENT_FIELDS(X)                                                                                           \
    X(IMAGE, image, SC_HAS(SPRITE) | SC_HAS(PARTICLES), false)                                                         \
    X(SHEET, sheet, SC_HAS(SPRITE) | SC_HAS(PARTICLES), false)                                                         \
    X(FRAMES, frames, SC_HAS(SPRITE) | SC_HAS(PARTICLES), false)                                                       \
    X(FILE, file, SC_MEDIA_KINDS | SC_HAS(PARTICLES), false)                                                           \
    X(FIT, fit, SC_HAS(SPRITE) | SC_HAS(VIDEO), false)                                                                 \
    X(PLAYING, playing, SC_HAS(SPRITE) | SC_MEDIA_KINDS, false)                                                        \
    X(POINTS, points, SC_HAS(PATH), false)                                                                             \
    X(D, d, SC_HAS(PATH), false)                                                                                       \
    X(CLOSED, closed, SC_HAS(PATH), false)                                                                             \
    X(SMOOTH, smooth, SC_HAS(PATH), false)                                                                             \
    X(TEXT, text, SC_HAS(LABEL) | SC_HAS(QR), false)                                                                   \
    X(MARKUP, markup, SC_HAS(LABEL), false)                                                                            \
    X(LINE_HEIGHT, line_height, SC_HAS(LABEL), true)                                                                   \
    X(LETTER_SPACING, letter_spacing, SC_HAS(LABEL), true)                                                             \
    X(FONT_SIZE, font_size, SC_HAS(LABEL), true)                                                                       \
    X(FONT, font, SC_HAS(LABEL), false)                                                                                \
    X(ALIGN, align, SC_HAS(LABEL), false)                                                                              \
    X(MAX_WIDTH, max_width, SC_HAS(LABEL), true)                                                                       \
    X(OVERFLOW, overflow, SC_HAS(LABEL), false)                                                                        \
    X(LANG, lang, SC_HAS(LABEL), false)                                                                                \
    X(DIRECTION, direction, SC_HAS(LABEL), false)

#define SC_HAS(KIND) (1u << SC_KIND_##KIND)
#define SC_MEDIA_KINDS (SC_HAS(VIDEO) | SC_HAS(SOUND))
#define SC_CONTENT_ENUM(KEY, name, kinds, numeric) SC_CONTENT_##KEY,
typedef enum { SC_CONTENT_FIELDS(SC_CONTENT_ENUM) SC_CONTENT_KEY_COUNT } sc_content_key;

typedef struct sc_field sc_field;

typedef struct {
    /* Checks a value without changing anything. The caller adds the field's name to the error. */
    bool (*check)(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err);
    /* Sets a value that passed the check, or any finite number for a numeric field. It runs after the node has its
     * content, and must not make or remove nodes. */
    void (*apply)(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value);
    /* A field of any type may have this one. The items of a list or map can be put in sc_engine_scratch. */
    sc_value (*get)(const sc_engine *engine, const sc_node *node, const sc_field *field);
} sc_field_ops;

struct sc_field {
    const char *name;
    sc_field_type type;
    unsigned key;
    unsigned kinds; /* These are SC_HAS bits. */
    bool numeric;   /* A tween can move a numeric field. */
    const sc_field_ops *ops;
};

extern const sc_field sc_fields[];
extern const size_t sc_field_count;
enum { SC_MAX_FIELDS = 128 }; /* This is at least sc_field_count. */

/* Returns the field of that name. SC_KIND_COUNT stands for any kind. The error suggests the nearest name. */
const sc_field *sc_field_find(sc_kind kind, const char *name, sc_error *err);

/* Several rows may have one name, each for other kinds. This returns the row of the same name that the kind has, or
 * NULL. */
const sc_field *sc_field_of_kind(const sc_field *field, sc_kind kind);
/* This is the `check` of a field that can only be read. */
bool sc_field_refuse_writing(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err);

/* A content source turns the settings of sprites, labels and QR codes into resources. server/content provides one. */
typedef struct sc_content_source {
    void *context;
    /* Builds what `old` (NULL for a new node) becomes with the given values. given[key] is NULL for a value that was
     * not given, and a nil restores the default. It stores a new reference, or NULL if there is nothing to show. */
    bool (*build)(void *context, sc_kind kind, const sc_resource *old,
                  const sc_value *const given[SC_CONTENT_KEY_COUNT], sc_resource **content, sc_error *err);
    /* Returns a setting's value, borrowed from `content`, which may be NULL. */
    sc_value (*get)(void *context, sc_kind kind, const sc_resource *content, sc_content_key key);
    /* This optional hook hears that a node has been given what `build` made. */
    void (*applied)(void *context, sc_node_id id, const sc_node *node);
    /* This optional hook describes a file that has a sound, and has viewers fetch it ahead of time. */
    bool (*cue_file)(void *context, const char *path, sc_media_file *file, sc_error *err);
    /* This optional hook returns the settings in a particle file, borrowed until the next file is loaded, or NULL. */
    const struct sc_emitter_settings *(*read_particles)(void *context, const char *path, sc_error *err);
} sc_content_source;

typedef struct {
    const sc_field *field;
    sc_value value;
} sc_setting;

/* A patch is a list of settings that are applied together or not at all. */
typedef struct {
    const sc_setting *settings;
    size_t count;
    sc_engine *engine; /* sc_patch_check fills in this member and those after it. */
    bool has_content;
    sc_resource *content;                /* The patch holds a reference until sc_patch_apply or sc_patch_discard. */
    struct sc_emitter_settings *emitter; /* The patch owns the settings from a particle file for as long. */
} sc_patch;

/* Checks a patch without changing any node. If the node is yet to be made, `fresh` is set and `old_content` is NULL. */
bool sc_patch_check(sc_engine *engine, sc_patch *patch, sc_kind kind, const sc_resource *old_content, bool fresh,
                    sc_error *err);
void sc_patch_apply(sc_patch *patch, sc_node *node);
void sc_patch_discard(sc_patch *patch);
/* Returns the value that the patch gives a field of this type and key, or NULL. */
const sc_value *sc_patch_value(const sc_patch *patch, sc_field_type type, unsigned key);
/* Returns whether the patch gives its node a mask or flattens it. */
bool sc_patch_makes_layer(const sc_patch *patch);
/* Checks the settings, and applies them if they are all valid. A mask that is not yet the node's child becomes one. */
bool sc_node_configure(sc_engine *engine, sc_node *node, const sc_setting *settings, size_t count, sc_error *err);

/* Returns whether the field is a length on the stage, which cannot be negative. */
bool sc_field_is_length(const sc_field *field);
/* Returns how many channels make up a field that is a list of numbers, such as a colour, and otherwise 0. */
unsigned sc_field_part_count(const sc_field *field);
enum { SC_MAX_FIELD_PARTS = 4 };
/* Parses the value of such a field into one number for each of its channels. */
bool sc_field_parse_parts(const sc_field *field, const sc_value *value, double parts[SC_MAX_FIELD_PARTS],
                          sc_error *err);
/* Sets one of those channels, clamping the value into its range. */
void sc_field_set_part(sc_node *node, const sc_field *field, unsigned part, double value);

/* Returns a field's value. The items of a list are stored in `parts`, and anything else is borrowed from the node. */
sc_value sc_field_get(const sc_engine *engine, const sc_node *node, const sc_field *field,
                      sc_value parts[SC_MAX_FIELD_PARTS]);
/* Sets a numeric field, clamping the value into its range, as an action that overshoots needs. */
void sc_field_set_number(sc_engine *engine, sc_node *node, const sc_field *field, double value);
