/* This header is private to the mirror's files. A frame is read twice. The first reading checks all of it and
 * changes nothing visible, and the second cannot fail. Reading again is about as quick as keeping what was decoded,
 * and thousands of mirrors then hold no scratch memory. */
#pragma once

#include "protocol/frame.h"
#include "protocol/mirror.h"
#include "protocol/wire.h"

/* A correction records where a mover was before the last frame corrected it. Any other mover was at P - V. */
typedef struct {
    uint32_t mover, before;
} sc_correction;

/* A mover is a channel of one node that moves, or that came to rest in the last frame and is still being blended. */
typedef struct {
    SC_ARRAY(sc_predictor) movers;
    SC_ARRAY(uint32_t) slots; /* The movers' slots are kept apart, because most frames do not need them. */
    SC_ARRAY(sc_correction) corrections;
    bool some_stopped;
    uint64_t *moving; /* This is the set of slots that have a mover. */
    uint32_t *cells;  /* Each slot has the index of its mover, or else P minus the initial P. */
    size_t capacity;
} sc_mirror_channel;

typedef struct {
    sc_resource *resource; /* This is NULL if the id is free. */
    size_t bytes;          /* The resource takes about this much memory. */
} sc_mirror_resource;

struct sc_mirror {
    sc_node_table table; /* A slot's `owner` holds the kind and the content id as they were sent. */
    sc_channel_set used; /* These are the channels that have an entry in `channels`. */
    sc_mirror_channel *channels[SC_CHANNEL_COUNT];
    SC_ARRAY(sc_mirror_resource) resources; /* The index is the resource's id. */
    SC_ARRAY(sc_mirror_resource) lingering; /* These were forgotten or replaced, but are still in use. */
    size_t resource_bytes;
    sc_role_ids role_ids;
    uint32_t stream, slot_limit, id_limit;
    uint64_t tick, abrupt_tick;
};

enum { SC_OWNER_KIND = 24, SC_OWNER_CONTENT_MASK = (1 << SC_OWNER_KIND) - 1 };

/* ---- The tree (tree.c). */

/* This is the state of a frame's first reading: the tree as it will be once the frame is applied. */
typedef struct {
    sc_mirror *mirror;
    struct sc_checked_node *nodes; /* There is one for each slot, or none until the frame touches the tree. */
    size_t capacity;
    SC_ARRAY(uint32_t) touched;
    uint64_t *live; /* This set is also NULL until the frame touches the tree. */
    sc_error *err;
    bool explained; /* `err` already says what is wrong. */
} sc_frame_check;

void sc_frame_check_finish(sc_frame_check *check);
/* Fails the list, with an error that is `problem` followed by the number. */
void sc_frame_check_refuse(sc_frame_check *check, sc_list *list, const char *problem, uint64_t slot);

static inline bool sc_frame_check_live(const sc_frame_check *check, uint64_t slot) {
    if (check->live) return slot < check->capacity && sc_bits_has(check->live, (uint32_t)slot);
    return slot < check->mirror->table.end && sc_bits_has(check->mirror->table.live, (uint32_t)slot);
}

/* Reads a gap, and returns the slot that it leads to. `next` starts at 0. */
static inline uint32_t sc_take_slot(sc_list *list, uint32_t *next) {
    uint32_t slot = *next + (uint32_t)sc_list_between(list, 0, INT32_MAX);
    *next = slot + 1;
    return slot;
}

void sc_mirror_tree_check(sc_frame_check *check, sc_section code, sc_list *list);
/* After the last section, this checks that the tree has no orphans or cycles and is not too deep. */
bool sc_mirror_tree_check_whole(sc_frame_check *check);
/* Takes every node that the frame moves or removes from its parent. Call it before the sections are applied. */
void sc_mirror_tree_unplace_touched(const sc_frame_check *check);
void sc_mirror_tree_apply(sc_mirror *mirror, sc_section code, sc_list *list);

/* ---- Resources (resources.c). They are put in place as they are checked, and taken back if the frame is refused. */

typedef struct {
    uint32_t id;
    sc_mirror_resource old;
    bool appended; /* The resource was not replaced, but is a path that gained points. */
    uint32_t old_point_count;
} sc_displaced;
typedef SC_ARRAY(sc_displaced) sc_undo;

void sc_mirror_resources_finish(sc_mirror *mirror);
void sc_mirror_resources_define(sc_frame_check *check, sc_resource_type type, sc_list *list, sc_undo *undo);
/* Reads a section that adds points to a path. */
void sc_mirror_resources_append(sc_frame_check *check, sc_list *list, sc_undo *undo);
/* Returns the sum of the paths' terms in the second hash. */
uint32_t sc_mirror_resources_hash(const sc_mirror *mirror);
/* Reads a resource's section without a mirror. Returns a new reference, or NULL if the section is malformed. */
sc_resource *sc_mirror_resources_peek(sc_resource_type type, sc_list *list);
/* Reports the images that a resource's section names, without keeping the resource. */
void sc_mirror_resources_peek_images(sc_resource_type type, sc_list *list, sc_asset_visitor *visit, void *context);
void sc_mirror_resources_end_frame(sc_mirror *mirror, sc_undo *undo, bool keep);
void sc_mirror_resources_forget(sc_mirror *mirror, uint64_t id);
/* Returns NULL unless the id names a resource of that type. */
sc_resource *sc_mirror_resources_find(const sc_mirror *mirror, uint64_t id, sc_resource_type type);

/* ---- Motion (channels.c). */

void sc_mirror_channels_finish(sc_mirror *mirror);
void sc_mirror_channels_check(sc_frame_check *check, sc_operation operation, sc_list *list);
/* Prefetches what a delta will touch. */
void sc_mirror_channels_fetch(const sc_mirror *mirror);
void sc_mirror_channels_advance(sc_mirror *mirror);
void sc_mirror_channels_remove(sc_mirror *mirror, uint32_t slot);
void sc_mirror_channels_apply(sc_mirror *mirror, sc_channel channel, sc_operation operation, sc_list *list);
sc_hash_sums sc_mirror_channels_hash(const sc_mirror *mirror);
