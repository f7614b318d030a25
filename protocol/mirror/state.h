/* The mirror's insides, for its own files.
 *
 * A frame is read twice. The first reading checks all of it and changes nothing that shows; the second cannot fail.
 * Reading again is about as quick as keeping what was decoded, and thousands of mirrors then hold no scratch memory. */
#pragma once

#include "protocol/frame.h"
#include "protocol/mirror.h"
#include "protocol/wire.h"

/* Where a mover was before the last frame corrected it. Any other was at P - V. */
typedef struct {
    uint32_t mover, before;
} sc_correction;

/* A mover is a channel of one node that moves, or that came to rest in the last frame and is still being blended. */
typedef struct {
    SC_ARRAY(sc_predictor) movers;
    SC_ARRAY(uint32_t) slots; /* of each mover; apart, because most frames do not need them */
    SC_ARRAY(sc_correction) corrections;
    bool some_stopped;
    uint64_t *moving; /* the slots that have a mover */
    uint32_t *cells;  /* by slot: the index of its mover, or else P less the initial P */
    size_t capacity;
} sc_mirror_lane;

typedef struct {
    sc_resource *resource; /* NULL: the id is free */
    size_t weight;         /* about how much memory it takes */
} sc_held;

struct sc_mirror {
    sc_node_table table; /* a slot's `owner` holds the kind and the content id as they were sent: see below */
    sc_mirror_lane *lanes[SC_CHANNEL_COUNT];
    SC_ARRAY(sc_held) resources; /* by id */
    SC_ARRAY(sc_held) lingering; /* forgotten or replaced, but still in use */
    size_t weight;
    uint32_t stream, slot_limit, id_limit;
    uint64_t tick;
};

enum { SC_OWNER_KIND = 24, SC_OWNER_CONTENT_MASK = (1 << SC_OWNER_KIND) - 1 };

/* ---- The tree (tree.c). */

/* The tree as it will be, while a frame is checked. */
typedef struct {
    sc_mirror *mirror;
    struct sc_draft_node *nodes; /* by slot; NULL while the frame has not touched the tree */
    size_t capacity;
    SC_ARRAY(uint32_t) touched;
    uint64_t *live; /* likewise NULL until then */
    sc_error *err;
    bool explained; /* `err` says what is wrong */
} sc_draft;

void sc_draft_finish(sc_draft *draft);
/* Fails the list, and says why: the problem, then the number. */
void sc_draft_refuse(sc_draft *draft, sc_list *list, const char *problem, uint64_t slot);

static inline bool sc_draft_live(const sc_draft *draft, uint64_t slot) {
    if (draft->live) return slot < draft->capacity && sc_bits_has(draft->live, (uint32_t)slot);
    return slot < draft->mirror->table.end && sc_bits_has(draft->mirror->table.live, (uint32_t)slot);
}

/* Reads a gap. `next` starts at 0. */
static inline uint32_t sc_take_slot(sc_list *list, uint32_t *next) {
    uint32_t slot = *next + (uint32_t)sc_list_between(list, 0, INT32_MAX);
    *next = slot + 1;
    return slot;
}

void sc_tree_check(sc_draft *draft, sc_section code, sc_list *list);
/* Once every section has been checked: no orphans, no cycles, not too deep. */
bool sc_tree_check_whole(sc_draft *draft);
/* Takes every node that the frame moves or removes from its parent. It goes before the sections are applied. */
void sc_tree_loosen(const sc_draft *draft);
void sc_tree_apply(sc_mirror *mirror, sc_section code, sc_list *list);

/* ---- Resources (resources.c). They are put in place as they are checked, and taken back if the frame is refused. */

typedef struct {
    uint32_t id;
    sc_held old;
} sc_displaced;
typedef SC_ARRAY(sc_displaced) sc_undo;

void sc_resources_finish(sc_mirror *mirror);
void sc_resources_define(sc_draft *draft, sc_section code, sc_list *list, sc_undo *undo);
void sc_resources_settle(sc_mirror *mirror, sc_undo *undo, bool keep);
void sc_resources_forget(sc_mirror *mirror, uint64_t id);
/* NULL unless the id names one of that type. */
sc_resource *sc_resources_find(const sc_mirror *mirror, uint64_t id, sc_resource_type type);

/* ---- Motion (lanes.c). */

void sc_lanes_finish(sc_mirror *mirror);
void sc_lanes_check(sc_draft *draft, sc_operation operation, sc_list *list);
/* Starts to bring what a delta will touch into the cache. */
void sc_lanes_fetch(const sc_mirror *mirror);
void sc_lanes_advance(sc_mirror *mirror);
void sc_lanes_remove(sc_mirror *mirror, uint32_t slot);
void sc_lanes_apply(sc_mirror *mirror, sc_channel channel, sc_operation operation, sc_list *list);
uint32_t sc_lanes_hash(const sc_mirror *mirror);
