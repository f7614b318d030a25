/* This file tracks the nodes that have handlers, and their ancestors, through changes of the tree. Other nodes cost the
 * touch system nothing. */
#include "server/engine/touch/parts.h"

static sc_node *node_of(const sc_touches *touches, const sc_watched *watched) {
    return sc_engine_node(touches->engine, watched->id);
}

/* Makes the node's history start again from the present. */
static void forget_history(sc_watched *watched) {
    watched->pose_count = 0;
    if (!watched->dispatcher) return;
    sc_bits_add(watched->dispatcher->stale, watched->slot);
    watched->dispatcher->has_stale = true;
    /* Opening a change puts the stage on the list that the tick's end visits. */
    sc_node_table_open_change(&watched->dispatcher->stage->table, SC_CHANGE_FLAGS);
}

static void join(sc_watched *parent, sc_watched *child) {
    child->parent = parent;
    child->branch = (uint32_t)parent->children.count;
    SC_PUSH(parent->children, (sc_branch){.watched = child});
}

/* Takes the child out of its parent's list, and returns that parent. */
static sc_watched *leave_parent(sc_watched *child) {
    sc_watched *parent = child->parent;
    if (!parent) return NULL;
    sc_branch last = parent->children.items[--parent->children.count];
    parent->children.items[child->branch] = last;
    last.watched->branch = child->branch;
    child->parent = NULL;
    return parent;
}

static void enlist(sc_touches *touches, sc_watched *watched) {
    const sc_node *node = node_of(touches, watched);
    if (!sc_node_staged(touches->engine, node)) return;
    const sc_node_table *table = sc_node_table_of(node);
    sc_dispatcher *dispatcher = watched->dispatcher = sc_dispatcher_of(node->stage);
    size_t words = sc_bits_words(table->capacity);
    if (words > dispatcher->words) {
        dispatcher->watched = sc_extend(dispatcher->watched, dispatcher->words, words, sizeof(uint64_t));
        dispatcher->stale = sc_extend(dispatcher->stale, dispatcher->words, words, sizeof(uint64_t));
        dispatcher->words = words;
    }
    watched->slot = node->slot;
    watched->staged_at = sc_node_table_changed(table, node->slot, SC_CHANGE_MADE) ? touches->engine->tick : 0;
    sc_bits_add(dispatcher->watched, node->slot);
    forget_history(watched);
}

static void delist(sc_watched *watched) {
    if (!watched->dispatcher) return;
    sc_bits_remove(watched->dispatcher->watched, watched->slot);
    watched->dispatcher = NULL;
}

static sc_watched *create(sc_touches *touches, sc_node_id id) {
    sc_watched *watched = SC_NEW(sc_watched);
    watched->id = id;
    watched->inner = SC_EMPTY_BOX;
    SC_PUSH(touches->watched, watched);
    node_of(touches, watched)->touch = (uint32_t)touches->watched.count;
    enlist(touches, watched);
    return watched;
}

static void free_watched(sc_watched *watched) {
    sc_handler_list_finish(&watched->handlers);
    free(watched->children.items);
    free(watched->poses);
    free(watched);
}

/* Links the node to its parent, and watches the ancestors that are not watched yet. */
static void link_up(sc_touches *touches, sc_watched *watched) {
    for (bool fresh = true; fresh; watched = watched->parent) {
        sc_node_id parent = sc_node_parent(touches->engine, watched->id);
        if (!parent.index) return;
        sc_watched *known = sc_watched_of(touches, sc_engine_node(touches->engine, parent));
        fresh = !known;
        join(fresh ? create(touches, parent) : known, watched);
    }
}

/* Stops watching the node and then its ancestors, until one is still needed. */
static void prune(sc_touches *touches, sc_watched *watched) {
    while (watched && !watched->children.count && !watched->handlers.count) {
        sc_watched *parent = leave_parent(watched), *last = touches->watched.items[--touches->watched.count];
        uint32_t index = node_of(touches, watched)->touch;
        touches->watched.items[index - 1] = last;
        node_of(touches, last)->touch = index;
        node_of(touches, watched)->touch = 0;
        delist(watched);
        free_watched(watched);
        watched = parent;
    }
}

static void update_button_flag(const sc_touches *touches, const sc_watched *watched) {
    bool is_button = false;
    for (size_t i = 0; i < watched->handlers.count && !is_button; i++)
        is_button = watched->handlers.items[i]->desc.is_button;
    const sc_node *node = node_of(touches, watched);
    sc_node_table_set_flag(sc_node_table_of(node), node->slot, SC_BUTTON, is_button);
}

void sc_watch_add_handler(sc_touches *touches, sc_handler *handler) {
    sc_watched *watched = sc_watched_of(touches, sc_engine_node(touches->engine, handler->desc.owner));
    if (!watched) link_up(touches, watched = create(touches, handler->desc.owner));
    SC_PUSH(watched->handlers, handler);
    update_button_flag(touches, watched);
}

void sc_watch_remove_handler(sc_touches *touches, sc_handler *handler) {
    sc_watched *watched = sc_watched_of(touches, sc_engine_node(touches->engine, handler->desc.owner));
    SC_DROP(watched->handlers, handler);
    update_button_flag(touches, watched);
    sc_handler_release(handler);
    prune(touches, watched);
}

static void on_removing(void *context, sc_node_id id) {
    sc_touches *touches = context;
    sc_node *node = sc_engine_node(touches->engine, id);
    sc_watched *watched = sc_watched_of(touches, node);
    if (watched) {
        sc_handler_list_finish(&watched->handlers);
        prune(touches, watched);
    }
    if (sc_node_kind(node) != SC_KIND_STAGE) return;
    sc_dispatcher_destroy(node->stage->dispatcher);
    sc_touches_drop_source(touches, (sc_touch_source_key){.stage = id}); /* No inject can lift those fingers now. */
}

static void on_restaged(void *context, sc_node_id id, sc_stage *from) {
    (void)from;
    sc_touches *touches = context;
    sc_watched *watched = sc_watched_of(touches, sc_engine_node(touches->engine, id));
    if (!watched) return;
    delist(watched);
    enlist(touches, watched);
    for (size_t i = 0; i < watched->handlers.count; i++) sc_handler_revoke(touches, watched->handlers.items[i]);
}

static void on_reparented(void *context, sc_node_id id) {
    sc_touches *touches = context;
    sc_watched *watched = sc_watched_of(touches, sc_engine_node(touches->engine, id));
    if (!watched) return;
    if (watched->parent && sc_node_id_equal(watched->parent->id, sc_node_parent(touches->engine, id))) return;
    sc_watched *old = leave_parent(watched);
    link_up(touches, watched);
    forget_history(watched); /* The recorded poses were in the old parent's space. */
    prune(touches, old);
}

sc_node_observer sc_watch_observer(sc_touches *touches) {
    return (sc_node_observer){
        .context = touches, .removing = on_removing, .restaged = on_restaged, .reparented = on_reparented};
}

void sc_watch_finish(sc_touches *touches) {
    for (size_t i = 0; i < touches->watched.count; i++) free_watched(touches->watched.items[i]);
    free(touches->watched.items);
}
