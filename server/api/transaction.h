/* A transaction is the tree as it will be after the commands checked so far. It leaves the real tree alone. It finds
 * nodes by name: one pass over a stage picks out the names that the batch mentions, and each lookup after that costs
 * about as much as its path has parts. */
#pragma once

#include <uthash.h>

#include "server/engine/node.h"

typedef struct sc_transaction sc_transaction;

typedef struct {
    sc_node_id id;
    sc_node_id parent, stage;
    const char *name;
    const sc_resource *content;
    size_t depth, runs;
    size_t appended;       /* The batch appends this many points to `content`. */
    unsigned layers_below; /* The batch puts a chain of this many layers below the node. */
    bool is_layer, removed;
    UT_hash_handle hh;
} sc_transaction_node;

sc_transaction *sc_transaction_create(sc_engine *engine);
void sc_transaction_destroy(sc_transaction *transaction);

/* Every path must be mentioned before the first is looked up. It is borrowed. */
void sc_transaction_mention(sc_transaction *transaction, const char *path);
/* A path is "name", "a/b", "stage:a/b", or "stage:" for a stage itself. The search fails unless exactly one node
 * fits. */
bool sc_transaction_find(sc_transaction *transaction, const char *path, sc_node_id *id, sc_error *err);

/* Finds the child of that name, which need not have been mentioned. */
bool sc_transaction_find_child(sc_transaction *transaction, sc_node_id parent, const char *name, sc_node_id *id,
                               sc_error *err);

/* Returns the transaction's copy of a node, which the caller may change. */
sc_transaction_node *sc_transaction_node_of(sc_transaction *transaction, sc_node_id id);
/* `id` is a new node that is on no stage. */
void sc_transaction_add(sc_transaction *transaction, sc_node_id parent, sc_node_id id);
/* The name is borrowed, and may be NULL. */
void sc_transaction_rename(sc_transaction *transaction, sc_node_id id, const char *name);
void sc_transaction_remove(sc_transaction *transaction, sc_node_id id);
/* Records that the node gets a mask or is flattened, unless that would nest layers too deep. */
bool sc_transaction_make_layer(sc_transaction *transaction, sc_node_id id, sc_error *err);
