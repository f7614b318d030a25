/* A node table holds one stage's tree, properties and list of changes. The engine writes one for each stage, the
 * encoder reads it, and a mirror holds another with the same slots. Numbers lie in columns, one for each channel,
 * because the codec works channel by channel. A column exists only once some node leaves the initial value. A
 * pointer into a table is valid only until the next node is made in it. */
#pragma once

#include <math.h>

#include "protocol/props.h"
#include "protocol/resource.h"
#include "shared/bits.h"
#include "shared/geometry.h"
#include "shared/memory.h"

/* Slot 0 is the stage itself. It is never a child or a sibling, so 0 also ends a list of siblings. */
enum { SC_ROOT = 0 };
#define SC_NO_SLOT UINT32_MAX

typedef struct {
    uint32_t parent;      /* This is SC_NO_SLOT for the root, and for a node that is not placed. */
    uint32_t first_child; /* Children are in paint order only after sc_node_table_first_child. */
    uint32_t next, prev;  /* These link siblings. The first sibling's `prev` is the last sibling. */
    uint64_t arrival;     /* The arrival rises with each placing, and breaks ties in z. */
    uint32_t owner;       /* The table's writer may use this. The engine keeps the node's index in it. */
    uint16_t frame;
    uint16_t kind : 16 - SC_FLAG_BITS; /* This is an sc_kind. */
    uint16_t flags : SC_FLAG_BITS;     /* These are sc_flag bits. */
} sc_slot;

/* These are the things, other than writing a channel, that can have happened to a slot since the last
 * sc_node_table_clear_changes. Removing a node forgets its other changes, so a slot that is both REMOVED and MADE
 * holds a new node. */
typedef enum {
    SC_CHANGE_REMOVED, /* The node that the slot held at the last clear is gone. */
    SC_CHANGE_MADE,    /* A new node's other changes may not be listed, so a reader must read all of it. */
    SC_CHANGE_PLACED,  /* The node has a new parent or z, and so a new arrival. */
    SC_CHANGE_FLAGS,
    SC_CHANGE_FRAME,
    SC_CHANGE_NAME,
    SC_CHANGE_SNAPPED,  /* Viewers must jump to the node's values. */
    SC_CHANGE_RESIZED,  /* The box followed the content, so viewers must jump to its width and height. */
    SC_CHANGE_APPENDED, /* The node's path has gained points. */
    SC_CHANGE_CONTENT,  /* The change of a resource is SC_CHANGE_CONTENT + its role. */
    SC_CHANGE_COUNT = SC_CHANGE_CONTENT + SC_ROLE_COUNT,
} sc_change;
_Static_assert(SC_CHANGE_COUNT <= 32, "a set of kinds of change is one 32-bit word");

/* The first SC_HINTED_CHANNELS of a node can each have a step hint. Each byte is the step's shift plus 1, or 0. */
enum { SC_HINTED_CHANNELS = 16, SC_NO_STEP_HINT = -1 };
typedef struct {
    uint8_t shifts[SC_HINTED_CHANNELS];
} sc_step_hints;

typedef struct sc_node_table sc_node_table;
typedef SC_ARRAY(sc_node_table *) sc_node_table_list;

struct sc_node_table {
    uint32_t end;   /* The slots below this one have been used. */
    uint32_t count; /* This counts live nodes, including the root. */
    size_t capacity;
    sc_slot *slots;
    /* The columns from here to `resources` are NULL until some node needs them. */
    double *z;
    char **names;
    size_t name_capacity;  /* `names` grows only when a slot gets a name, since often only the root has one. */
    uint16_t *name_hashes; /* A search compares these hashes first, and reads only the names that may match. */
    struct sc_name_index *name_index;
    sc_resource **resources[SC_ROLE_COUNT];
    sc_step_hints *step_hints; /* This is NULL until some node has a hint. */
    uint64_t *live;
    uint64_t *unsorted;  /* This is the set of parents whose children are not in paint order. */
    uint32_t first_free; /* No slot below this one is free. */
    uint64_t arrivals;

    /* If this is set, the table adds itself to the list at its first change after a clear. */
    sc_node_table_list *changed_tables;
    uint64_t notes;                     /* This counts changes, so that a reader can tell that it has seen them all. */
    bool changed;                       /* Something has changed since the last clear. */
    uint32_t change_kinds;              /* Bit c is set if changes[c] may have members. */
    sc_channel_set changed_channels;    /* Bit c is set if channel_changes[c] may have members. */
    uint64_t *changes[SC_CHANGE_COUNT]; /* Each kind of change has a set of slots. */

    sc_channel_set columns; /* These are the channels that have a column in `values`. */
    double *values[SC_CHANNEL_COUNT];
    uint64_t *channel_changes[SC_CHANNEL_COUNT]; /* Each channel has the set of slots in which it was written. */
};

/* Makes the root, black and anchored at (0, 0). Its colour is the background, which is drawn if it is SC_FILLED. */
void sc_node_table_init(sc_node_table *table);
void sc_node_table_finish(sc_node_table *table);

/* ---- The tree. Callers must not make a cycle. */

/* Makes a node with initial values and no parent, in the lowest free slot. */
uint32_t sc_node_table_make(sc_node_table *table, sc_kind kind);
/* Makes a node in a given free slot, as a mirror must. */
void sc_node_table_make_at(sc_node_table *table, uint32_t slot, sc_kind kind);
/* Makes the node the last to arrive under `parent`. */
void sc_node_table_place(sc_node_table *table, uint32_t slot, uint32_t parent, double z);
/* Takes the node from its parent, if it has one. It must be placed or removed before the table is encoded. */
void sc_node_table_unplace(sc_node_table *table, uint32_t slot);
/* Frees a node that has no children. */
void sc_node_table_remove(sc_node_table *table, uint32_t slot);
/* Copies one node into another table, without its parent and children. */
uint32_t sc_node_table_copy(sc_node_table *to, const sc_node_table *from, uint32_t slot);

static inline bool sc_node_table_live(const sc_node_table *table, uint32_t slot) {
    return slot < table->end && sc_bits_has(table->live, slot);
}

void sc_node_table_sort_children(sc_node_table *table, uint32_t parent);

/* Returns the first child in paint order, or 0 if there is none. Children are sorted here, by z and then by arrival. */
static inline uint32_t sc_node_table_first_child(sc_node_table *table, uint32_t parent) {
    if (sc_bits_has(table->unsorted, parent)) sc_node_table_sort_children(table, parent);
    return table->slots[parent].first_child;
}

/* Returns the node after `slot` under `top`, parents first, or SC_NO_SLOT. Its children are skipped unless
 * `descend`. */
uint32_t sc_node_table_walk(sc_node_table *table, uint32_t top, uint32_t slot, bool descend);

#define SC_EACH_CHILD(child, table, parent)                                                                            \
    for (uint32_t(child) = sc_node_table_first_child(table, parent); (child); (child) = (table)->slots[child].next)
/* Loops over `top` and its descendants. */
#define SC_EACH_UNDER(slot, table, top)                                                                                \
    for (uint32_t(slot) = (top); (slot) != SC_NO_SLOT; (slot) = sc_node_table_walk(table, top, slot, true))

/* This is the state of a walk in paint order, which needs no recursion. A node is entered, its children with z < 0
 * are walked, it is painted, its other children are walked, and it is left. Invisible subtrees are skipped. Start
 * from {0}. */
typedef enum { SC_PAINT_START, SC_PAINT_ENTER, SC_PAINT_SELF, SC_PAINT_LEAVE } sc_paint_step;
typedef struct {
    uint32_t slot;
    sc_paint_step step;
    uint32_t pending; /* This is private to the walk. */
} sc_painter;
/* Returns false once the root has been left. Setting `step` to SC_PAINT_LEAVE after an ENTER skips the subtree. */
bool sc_node_table_paint_next(sc_node_table *table, sc_painter *painter);

/* ---- Changes. */

/* Loops over the members that one word of a set holds. `index` is the word's place in the set. */
#define SC_EACH_IN_WORD(slot, index, word)                                                                             \
    for (uint64_t slot##_rest = (word), slot;                                                                          \
         slot##_rest && ((slot) = (uint64_t)(index)*64 + __builtin_ctzll(slot##_rest), true);                          \
         slot##_rest &= slot##_rest - 1)

/* These two mark the table as changed, and make the set of slots for a kind of change or for a channel. */
void sc_node_table_open_change(sc_node_table *table, sc_change change);
void sc_node_table_open_channel(sc_node_table *table, sc_channel channel);
void sc_node_table_clear_changes(sc_node_table *table);

static inline void sc_node_table_note(sc_node_table *table, uint32_t slot, sc_change change) {
    if (!(table->change_kinds >> change & 1)) sc_node_table_open_change(table, change);
    sc_bits_add(table->changes[change], slot);
    table->notes++;
}

/* Notes that a channel was written. It also makes the channel's column, if there is none. */
static inline void sc_node_table_note_channel(sc_node_table *table, uint32_t slot, sc_channel channel) {
    if (!(table->changed_channels >> channel & 1)) sc_node_table_open_channel(table, channel);
    sc_bits_add(table->channel_changes[channel], slot);
    table->notes++;
}

/* Returns the set of slots that had this kind of change, or NULL if there are none. */
static inline const uint64_t *sc_node_table_changes(const sc_node_table *table, sc_change change) {
    return table->change_kinds >> change & 1 ? table->changes[change] : NULL;
}

static inline bool sc_node_table_changed(const sc_node_table *table, uint32_t slot, sc_change change) {
    return (table->change_kinds >> change & 1) && sc_bits_has(table->changes[change], slot);
}

static inline bool sc_node_table_channel_changed(const sc_node_table *table, uint32_t slot, sc_channel channel) {
    return (table->changed_channels >> channel & 1) && sc_bits_has(table->channel_changes[channel], slot);
}

/* ---- Properties. Writing the value that is there already does nothing. */

/* Returns the channel's column, making it if necessary. Writing to the column directly notes no change. */
double *sc_node_table_column(sc_node_table *table, sc_channel channel);

static inline double sc_node_table_get(const sc_node_table *table, uint32_t slot, sc_channel channel) {
    return table->values[channel] ? table->values[channel][slot] : sc_channels[channel].initial;
}

/* Returns a node's box in its own space. The root's box is the whole stage. */
static inline sc_rect sc_node_table_box(const sc_node_table *table, uint32_t slot) {
    return (sc_rect){0, 0, sc_node_table_get(table, slot, SC_WIDTH), sc_node_table_get(table, slot, SC_HEIGHT)};
}

static inline void sc_node_table_set(sc_node_table *table, uint32_t slot, sc_channel channel, double value) {
    if (sc_node_table_get(table, slot, channel) == value) return;
    sc_node_table_note_channel(table, slot, channel);
    table->values[channel][slot] = value;
}

static inline double sc_node_table_z(const sc_node_table *table, uint32_t slot) {
    return table->z ? table->z[slot] : 0;
}
static inline bool sc_node_table_flag(const sc_node_table *table, uint32_t slot, sc_flag flag) {
    return table->slots[slot].flags & flag;
}
/* Returns NULL if the node has no name. */
static inline const char *sc_node_table_name(const sc_node_table *table, uint32_t slot) {
    return slot < table->name_capacity ? table->names[slot] : NULL;
}
static inline sc_resource *sc_node_table_resource(const sc_node_table *table, uint32_t slot, sc_role role) {
    return table->resources[role] ? table->resources[role][slot] : NULL;
}
static inline sc_resource *sc_node_table_content(const sc_node_table *table, uint32_t slot) {
    return sc_node_table_resource(table, slot, SC_ROLE_CONTENT);
}
/* Returns the default style if the node has none of its own. */
static inline const sc_style *sc_node_table_style(const sc_node_table *table, uint32_t slot) {
    static const sc_style plain;
    const sc_resource *resource = sc_node_table_resource(table, slot, SC_ROLE_STYLE);
    return resource ? &resource->style : &plain;
}

void sc_node_table_set_z(sc_node_table *table, uint32_t slot, double z);
void sc_node_table_set_flag(sc_node_table *table, uint32_t slot, sc_flag flag, bool on);
void sc_node_table_set_flags(sc_node_table *table, uint32_t slot, unsigned flags);
void sc_node_table_set_frame(sc_node_table *table, uint32_t slot, uint16_t frame);
/* Tells the encoder that, from the node's next jump, a channel follows a parabola whose coefficients are whole
 * multiples of 2^shift wire units. With that step the predictor is exact. The shift may be SC_NO_STEP_HINT. */
void sc_node_table_hint_step(sc_node_table *table, uint32_t slot, sc_channel channel, int shift);
static inline int sc_node_table_step_hint(const sc_node_table *table, uint32_t slot, sc_channel channel) {
    return table->step_hints && (int)channel < SC_HINTED_CHANNELS ? table->step_hints[slot].shifts[channel] - 1
                                                                  : SC_NO_STEP_HINT;
}
uint16_t sc_name_hash(const char *name, size_t size);
/* Copies the name. A size of 0 removes it. */
void sc_node_table_set_name(sc_node_table *table, uint32_t slot, const char *name, size_t size);
/* Takes its own reference to the resource. NULL removes the one that the node has in that role. */
void sc_node_table_set_resource(sc_node_table *table, uint32_t slot, sc_role role, sc_resource *resource);
static inline void sc_node_table_set_content(sc_node_table *table, uint32_t slot, sc_resource *content) {
    sc_node_table_set_resource(table, slot, SC_ROLE_CONTENT, content);
}

/* ---- Queries. */

/* Returns the transform from the node's own space, whose origin is the lower left of its box, to its parent's. It is
 * inline because a painter would otherwise wait for the result to pass through memory. */
static inline sc_affine sc_node_table_local(const sc_node_table *table, uint32_t slot) {
    double scale_x = sc_node_table_get(table, slot, SC_SCALE_X), scale_y = sc_node_table_get(table, slot, SC_SCALE_Y);
    double skew_x = sc_node_table_get(table, slot, SC_SKEW_X), skew_y = sc_node_table_get(table, slot, SC_SKEW_Y);
    double rotation = sc_node_table_get(table, slot, SC_ROTATION);
    sc_affine t = {scale_x, 0, 0, scale_y, 0, 0};
    if (skew_x != 0) t.c = scale_x * tan(skew_x * SC_RADIANS_PER_DEGREE);
    if (skew_y != 0) t.b = scale_y * tan(skew_y * SC_RADIANS_PER_DEGREE);
    if (rotation != 0) t = sc_affine_multiply(sc_affine_rotation(rotation), t);
    double anchor_x = sc_node_table_get(table, slot, SC_ANCHOR_X) * sc_node_table_get(table, slot, SC_WIDTH);
    double anchor_y = sc_node_table_get(table, slot, SC_ANCHOR_Y) * sc_node_table_get(table, slot, SC_HEIGHT);
    t.tx = sc_node_table_get(table, slot, SC_X) - t.a * anchor_x - t.c * anchor_y;
    t.ty = sc_node_table_get(table, slot, SC_Y) - t.b * anchor_x - t.d * anchor_y;
    return t;
}

/* Returns the transform from the node's own space to the stage's. */
sc_affine sc_node_table_world(const sc_node_table *table, uint32_t slot);
/* Returns the first descendant of `top` after `after`, in tree order, that matches "name" or "a/b", or SC_NO_SLOT.
 * In a path, each part is the parent of the next. Start with `after` equal to `top`. */
uint32_t sc_node_table_find(sc_node_table *table, uint32_t top, uint32_t after, const char *path);
/* Returns the child that is the node's mask, or SC_NO_SLOT. */
uint32_t sc_node_table_mask(const sc_node_table *table, uint32_t slot);
/* Returns whether `a` is painted after `b`, and so over it. */
bool sc_node_table_paints_over(const sc_node_table *table, uint32_t a, uint32_t b);
