/* The engine holds stages, their nodes, and what acts on them. It uses no socket, clock, file, font or Lua. */
#pragma once

#include "protocol/node_table.h"
#include "server/engine/handle.h"
#include "shared/error.h"

typedef struct sc_engine sc_engine;

typedef struct sc_stage {
    /* The table comes first, so that each table in sc_engine.changed is its stage. */
    sc_node_table table;
    sc_node_id root;                  /* Hold a stage by this handle, since the pointer dies with the root. */
    struct sc_dispatcher *dispatcher; /* This is NULL until the stage has a touch handler or a touch. */
    struct sc_stream *stream;         /* The engine leaves this field to server/streams. */
} sc_stage;

enum {
    SC_NODE_PAUSED = 1,      /* The node's actions and its own timers wait. */
    SC_NODE_OWN_WIDTH = 2,   /* The script set the width, so it no longer follows the content. */
    SC_NODE_OWN_HEIGHT = 4,  /* The script set the height. */
    SC_NODE_INTERNAL = 8,    /* The engine made the node for itself. Scripts and commands never see it. */
    SC_NODE_OWN_ANCHOR = 16, /* The script set the anchor, so it does not follow the pivots of a sheet. */
    SC_NODE_OWN_FILL = 32,   /* The script set `filled`, so it does not follow whether a path is open. */
};

/* This says where a node is. Its properties are in stage->table at `slot`. Both change when it goes to another
 * stage. */
typedef struct {
    sc_stage *stage; /* This is engine->detached if the node is on no stage, and NULL if the entry is free. */
    uint32_t slot, generation;
    uint32_t runs, timers, touch; /* Each module has its own index for the node here, or 0. */
    uint16_t depth;               /* The depth is 0 without a parent. */
    uint8_t flags;
} sc_node;

/* An observer is called from inside the function that changed a node, so it must not call scripts or change the
 * tree. Any of its functions may be NULL. */
typedef struct {
    void *context;
    /* The node is about to be removed, and its handle is still valid. Children go before their parent. */
    void (*removing)(void *context, sc_node_id id);
    /* The node has moved to another stage or been detached, and has a new slot. Each descendant is reported too. */
    void (*restaged)(void *context, sc_node_id id, sc_stage *from);
    /* The node has a new parent, or none. This follows any `restaged`, and is only for the top of what moved. */
    void (*reparented)(void *context, sc_node_id id);
    /* SC_NODE_PAUSED was set or cleared. */
    void (*paused)(void *context, sc_node_id id);
} sc_node_observer;

struct sc_engine {
    int hz;
    uint64_t tick;      /* This is the current tick, or the next one between ticks. */
    double time;        /* The time is in scaled seconds since the scene began. */
    double time_excess; /* Rounding has added this much to `time`. */
    double time_scale;  /* A change of scale takes effect from the next tick. */
    double dt;          /* The current tick lasts this many scaled seconds. */

    SC_ARRAY(sc_node) nodes; /* A handle's index selects an entry. */
    uint32_t first_free_node, node_count;
    sc_stage *main;
    sc_stage *detached; /* This holds the nodes that are on no stage. They do not run and are not seen. */
    SC_ARRAY(sc_stage *) stages;
    sc_node_table_list changed; /* These stages have changed since sc_engine_end_tick. */
    SC_ARRAY(sc_node_observer) observers;

    bool has_layers; /* Some node has had a mask or been flattened. */
    bool hinted_max_width;
    struct sc_interned *interned;
    struct sc_scratch_values *scratch;
    struct sc_actions *actions;
    struct sc_scheduler *scheduler;
    struct sc_touches *touches;
    struct sc_playbacks *playbacks;
    struct sc_particles *particles;
    const struct sc_content_source *content; /* Without a content source there are no sprites, labels or QR codes. */
};

typedef struct {
    int hz;
    uint64_t first_tick; /* After a reload, the tick count carries on from here. */
    const struct sc_content_source *content;
} sc_engine_desc;

sc_engine *sc_engine_create(const sc_engine_desc *desc);
/* Calls no callback or observer, but releases the callbacks that it holds, so destroy the engine before the script. */
void sc_engine_destroy(sc_engine *engine);
void sc_engine_observe(sc_engine *engine, sc_node_observer observer);

/* Returns room for the items of a value that is being read. It is valid until the next call. */
struct sc_value *sc_engine_scratch(const sc_engine *engine, size_t count);

/* In each tick the caller begins, applies its inputs, steps, encodes the stages in `changed`, and ends. */
void sc_engine_begin_tick(sc_engine *engine);
/* Runs actions, then timers, then tick callbacks. */
void sc_engine_step(sc_engine *engine);
/* Forgets the changes and counts the tick. */
void sc_engine_end_tick(sc_engine *engine);

/* Returns NULL if the node has been removed. The pointer is valid until the next node is made or any callback runs. */
static inline sc_node *sc_engine_node(const sc_engine *engine, sc_node_id id) {
    if (id.index >= engine->nodes.count) return NULL;
    sc_node *node = &engine->nodes.items[id.index];
    return node->stage && node->generation == id.generation ? node : NULL;
}

static inline sc_node_id sc_engine_id_at(const sc_engine *engine, const sc_stage *stage, uint32_t slot) {
    uint32_t index = stage->table.slots[slot].owner;
    return (sc_node_id){index, engine->nodes.items[index].generation};
}
