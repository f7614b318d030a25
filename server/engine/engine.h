/* The engine: stages, their nodes, and what acts on them. It has no socket, clock, file, font or Lua in it. */
#pragma once

#include "protocol/node_table.h"
#include "server/engine/handle.h"
#include "shared/error.h"

typedef struct sc_engine sc_engine;

typedef struct sc_stage {
    sc_node_table table;              /* first, so that the stores in sc_engine.changed are their stages */
    sc_node_id root;                  /* a stage is held by this handle: the pointer dies with it */
    struct sc_dispatcher *dispatcher; /* NULL until it has a touch handler or a touch */
    void *audience;                   /* free for whoever streams it */
} sc_stage;

enum {
    SC_NODE_PAUSED = 1,     /* its actions and its own timers wait */
    SC_NODE_OWN_WIDTH = 2,  /* the script set it, so it no longer follows the picture or text */
    SC_NODE_OWN_HEIGHT = 4, /* likewise */
    SC_NODE_INTERNAL = 8,   /* drawn by stage.debug; scripts and commands never see it */
};

/* Where a node is. Its properties are in stage->store at `slot`; both change when it goes to another stage. */
typedef struct {
    sc_stage *stage; /* the engine's `backstage` if it is on none; NULL if this entry is free */
    uint32_t slot, generation;
    uint32_t runs, timers, touch; /* each part's own index of what it keeps for this node; 0: nothing */
    uint16_t depth;               /* 0 without a parent */
    uint8_t flags;
} sc_node;

/* Hears of nodes from inside the call that changed them, so it must not call scripts or change the tree. Any of the
 * functions may be NULL. */
typedef struct {
    void *context;
    /* It is about to go: its handle is still good. Children go before their parent. */
    void (*removing)(void *context, sc_node_id id);
    /* It has gone to another stage or backstage, and has a new slot. Called for each descendant too. */
    void (*restaged)(void *context, sc_node_id id, sc_stage *from);
    /* It has a new parent, or none. Called after any `restaged`, for the top of what moved. */
    void (*reparented)(void *context, sc_node_id id);
    /* SC_NODE_PAUSED was set or cleared. */
    void (*paused)(void *context, sc_node_id id);
} sc_node_observer;

struct sc_engine {
    int hz;
    uint64_t tick;      /* the one under way, or the next one */
    double time;        /* scaled seconds since the scene began */
    double time_excess; /* what rounding has added to it */
    double time_scale;  /* a change counts from the next tick */
    double dt;          /* of the tick under way */

    SC_ARRAY(sc_node) nodes; /* by a handle's index */
    uint32_t first_free_node, node_count;
    sc_stage *main;
    sc_stage *backstage; /* holds the nodes that are on no stage; nothing there runs or is seen */
    SC_ARRAY(sc_stage *) stages;
    sc_node_table_list changed; /* the stages changed since sc_engine_end_tick */
    SC_ARRAY(sc_node_observer) observers;

    struct sc_actions *actions;
    struct sc_scheduler *scheduler;
    struct sc_touches *touches;
    const struct sc_content_source *content; /* NULL: no sprites, labels or QR codes */
};

typedef struct {
    int hz;
    uint64_t first_tick; /* not 0 after a reload */
    const struct sc_content_source *content;
} sc_engine_desc;

sc_engine *sc_engine_create(const sc_engine_desc *desc);
/* Calls no callback and no observer, but releases what it holds of them: destroy it before the script. */
void sc_engine_destroy(sc_engine *engine);
void sc_engine_observe(sc_engine *engine, sc_node_observer observer);

/* A tick is: begin, apply what arrived, step, encode the stages in `changed`, end. */
void sc_engine_begin_tick(sc_engine *engine);
/* Actions, then timers, then tick callbacks. */
void sc_engine_step(sc_engine *engine);
/* Forgets the changes and counts the tick. */
void sc_engine_end_tick(sc_engine *engine);

/* Borrowed until the next node is made or any callback runs; NULL if the node has been removed. */
static inline sc_node *sc_engine_node(const sc_engine *engine, sc_node_id id) {
    if (id.index >= engine->nodes.count) return NULL;
    sc_node *node = &engine->nodes.items[id.index];
    return node->stage && node->generation == id.generation ? node : NULL;
}

static inline sc_node_id sc_engine_id_at(const sc_engine *engine, const sc_stage *stage, uint32_t slot) {
    uint32_t index = stage->table.slots[slot].owner;
    return (sc_node_id){index, engine->nodes.items[index].generation};
}
