#include "server/api/transaction.h"

#include <string.h>

#include "server/engine/actions.h"
#include "shared/table.h"
#include "shared/text.h"

enum {
    MAX_PATH_PARTS = 64,
    MAX_STEPS = 20000000, /* This bounds one batch's searching. Only many nodes with one name come near it. */
    MAX_SUGGESTIONS = 2000,
    FILTER_BITS = 1 << 16,
};

/* Only the names that the batch mentions are indexed. */
typedef struct {
    const char *text;
    size_t size;
    uint32_t number;
    struct name_bucket *last_bucket; /* This saves a lookup for each of many nodes with one name. */
    UT_hash_handle hh;
} mentioned_name;

/* A bucket lists the nodes of one name on one stage, or under one parent. A search drops those that have since been
 * renamed or removed. */
typedef struct name_bucket {
    uint64_t key;
    sc_node_list nodes;
    UT_hash_handle hh;
} name_bucket;

struct sc_transaction {
    sc_engine *engine;
    sc_transaction_node *nodes;
    mentioned_name *names;
    name_bucket *buckets;
    uint64_t filter[FILTER_BITS / 64]; /* This set holds the sc_name_hash of each mentioned name. */
    uint64_t *scanned;                 /* This set holds the index of each node whose stage or children are indexed. */
    size_t real_count;                 /* The engine had this many nodes before the batch. */
    sc_node_list found, children;      /* A search uses these lists as scratch space. */
    size_t steps;
    bool has_removals;
};

sc_transaction *sc_transaction_create(sc_engine *engine) {
    sc_transaction *transaction = SC_NEW(sc_transaction);
    transaction->engine = engine;
    transaction->real_count = engine->nodes.count;
    transaction->scanned = sc_alloc(sc_bits_words(engine->nodes.count), sizeof(uint64_t));
    return transaction;
}

void sc_transaction_destroy(sc_transaction *transaction) {
    for (name_bucket *each = transaction->buckets; each; each = each->hh.next) free(each->nodes.items);
    SC_TABLE_FREE(transaction->nodes);
    SC_TABLE_FREE(transaction->names);
    SC_TABLE_FREE(transaction->buckets);
    free(transaction->scanned);
    free(transaction->found.items);
    free(transaction->children.items);
    free(transaction);
}

/* ---- Nodes. */

static sc_transaction_node *changed(const sc_transaction *transaction, sc_node_id id) {
    sc_transaction_node *node;
    HASH_FIND(hh, transaction->nodes, &id, sizeof id, node);
    return node;
}

static sc_node_id parent_of(const sc_transaction *transaction, sc_node_id id) {
    const sc_transaction_node *node = changed(transaction, id);
    return node ? node->parent : sc_node_parent(transaction->engine, id);
}

static bool is_named(const sc_transaction *transaction, sc_node_id id, const mentioned_name *name) {
    const sc_transaction_node *node = changed(transaction, id);
    const sc_node *real = sc_engine_node(transaction->engine, id);
    const char *text = node ? node->name : sc_node_table_name(sc_node_table_of(real), real->slot);
    return text && strncmp(text, name->text, name->size) == 0 && text[name->size] == '\0';
}

static bool survives(sc_transaction *transaction, sc_node_id id) {
    for (; transaction->has_removals && id.index; id = parent_of(transaction, id), transaction->steps++) {
        const sc_transaction_node *node = changed(transaction, id);
        if (node && node->removed) return false;
    }
    return true;
}

sc_transaction_node *sc_transaction_node_of(sc_transaction *transaction, sc_node_id id) {
    sc_transaction_node *node = changed(transaction, id);
    if (node) return node;
    const sc_node *real = sc_engine_node(transaction->engine, id);
    node = SC_NEW(sc_transaction_node);
    *node = (sc_transaction_node){.id = id,
                                  .parent = sc_node_parent(transaction->engine, id),
                                  .stage = real->stage->root,
                                  .name = sc_node_table_name(sc_node_table_of(real), real->slot),
                                  .content = sc_node_table_content(sc_node_table_of(real), real->slot),
                                  .depth = real->depth,
                                  .is_layer = sc_node_is_layer(real),
                                  .runs = sc_node_running(transaction->engine, id)};
    HASH_ADD(hh, transaction->nodes, id, sizeof id, node);
    return node;
}

/* ---- The index. */

static mentioned_name *find_name(const sc_transaction *transaction, const char *text, size_t size) {
    mentioned_name *found;
    HASH_FIND(hh, transaction->names, text, size, found);
    return found;
}

static const char *after_stage(const char *path) {
    const char *colon = strchr(path, ':');
    return colon ? colon + 1 : path;
}

void sc_transaction_mention(sc_transaction *transaction, const char *path) {
    const char *part = after_stage(path);
    for (int count = 0; *part && count < MAX_PATH_PARTS; count++) {
        size_t size = strcspn(part, "/");
        if (size && !find_name(transaction, part, size)) {
            mentioned_name *added = SC_NEW(mentioned_name);
            *added = (mentioned_name){part, size, .number = HASH_COUNT(transaction->names)};
            HASH_ADD_KEYPTR(hh, transaction->names, part, size, added);
            sc_bits_add(transaction->filter, sc_name_hash(part, size));
        }
        part += size + (part[size] == '/');
    }
}

static uint64_t key_of(sc_node_id owner, const mentioned_name *name, bool whole_stage) {
    return (uint64_t)owner.index << 32 | (uint64_t)name->number << 1 | whole_stage;
}

static name_bucket *find_bucket(const sc_transaction *transaction, sc_node_id owner, const mentioned_name *name,
                                bool whole_stage) {
    uint64_t key = key_of(owner, name, whole_stage);
    name_bucket *found;
    HASH_FIND(hh, transaction->buckets, &key, sizeof key, found);
    return found;
}

static void index_node(sc_transaction *transaction, sc_node_id owner, mentioned_name *name, bool whole_stage,
                       sc_node_id id) {
    name_bucket *place = name->last_bucket;
    if (!place || place->key != key_of(owner, name, whole_stage))
        place = find_bucket(transaction, owner, name, whole_stage);
    if (!place) {
        place = SC_NEW(name_bucket);
        place->key = key_of(owner, name, whole_stage);
        HASH_ADD(hh, transaction->buckets, key, sizeof place->key, place);
    }
    name->last_bucket = place;
    SC_PUSH(place->nodes, id);
}

static void index_slot(sc_transaction *transaction, const sc_node *owner, bool whole_stage, uint32_t slot) {
    const sc_stage *stage = owner->stage;
    const char *text = sc_node_table_name(&stage->table, slot);
    mentioned_name *name = text ? find_name(transaction, text, strlen(text)) : NULL;
    if (!name) return;
    sc_node_id id = sc_engine_id_at(transaction->engine, stage, slot);
    if (!(sc_engine_node(transaction->engine, id)->flags & SC_NODE_INTERNAL))
        index_node(transaction, sc_engine_id_at(transaction->engine, stage, owner->slot), name, whole_stage, id);
}

/* Indexes a stage's nodes or a node's children, the first time. A node that the batch made has no real children. */
static void scan(sc_transaction *transaction, sc_node_id id, bool whole_stage) {
    if (id.index >= transaction->real_count || sc_bits_has(transaction->scanned, id.index)) return;
    sc_bits_add(transaction->scanned, id.index);
    const sc_node *owner = sc_engine_node(transaction->engine, id);
    const sc_node_table *table = sc_node_table_of(owner);
    if (!table->names) return;
    if (whole_stage) {
        for (uint32_t slot = 1; slot < table->end; slot++)
            if (sc_bits_has(transaction->filter, table->name_hashes[slot])) index_slot(transaction, owner, true, slot);
    } else {
        for (uint32_t slot = table->slots[owner->slot].first_child; slot; slot = table->slots[slot].next)
            if (sc_bits_has(transaction->filter, table->name_hashes[slot])) index_slot(transaction, owner, false, slot);
    }
}

void sc_transaction_add(sc_transaction *transaction, sc_node_id parent, sc_node_id id) {
    const sc_transaction_node *above = sc_transaction_node_of(transaction, parent);
    sc_transaction_node *node = sc_transaction_node_of(transaction, id);
    node->parent = parent;
    node->stage = above->stage;
    node->depth = above->depth + 1;
}

void sc_transaction_rename(sc_transaction *transaction, sc_node_id id, const char *name) {
    sc_transaction_node *node = sc_transaction_node_of(transaction, id);
    node->name = name;
    mentioned_name *wanted = name ? find_name(transaction, name, strlen(name)) : NULL;
    if (!wanted || !node->parent.index) return;
    index_node(transaction, node->stage, wanted, true, id);
    index_node(transaction, node->parent, wanted, false, id);
}

void sc_transaction_remove(sc_transaction *transaction, sc_node_id id) {
    sc_transaction_node_of(transaction, id)->removed = true;
    transaction->has_removals = true;
}

/* ---- Finding. */

static void gather(sc_transaction *transaction, name_bucket *from, const mentioned_name *name, sc_node_list *into) {
    if (!from) return;
    size_t kept = 0;
    transaction->steps += from->nodes.count;
    for (size_t i = 0; i < from->nodes.count; i++) {
        sc_node_id id = from->nodes.items[i];
        if (!is_named(transaction, id, name) || !survives(transaction, id)) continue;
        from->nodes.items[kept++] = id;
        SC_PUSH(*into, id);
    }
    from->nodes.count = kept;
}

/* Checks that the parts before the one at `index` are the names of the node's ancestors. */
static bool fits_above(sc_transaction *transaction, sc_node_id id, const mentioned_name *const *parts, size_t index,
                       sc_node_id root) {
    for (; index > 0; index--, transaction->steps++) {
        id = parent_of(transaction, id);
        if (sc_node_id_equal(id, root) || !is_named(transaction, id, parts[index - 1])) return false;
    }
    return true;
}

/* Leaves the nodes that fit the path in transaction->found. The search starts from the path's rarest name. */
static void search(sc_transaction *transaction, sc_node_id root, const mentioned_name *const *parts, size_t count) {
    transaction->found.count = transaction->children.count = 0;
    name_bucket *rarest = NULL;
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        name_bucket *candidates = parts[i] ? find_bucket(transaction, root, parts[i], true) : NULL;
        if (!candidates) return;
        if (rarest && rarest->nodes.count < candidates->nodes.count) continue;
        rarest = candidates;
        start = i;
    }
    gather(transaction, rarest, parts[start], &transaction->children);
    for (size_t i = 0; i < transaction->children.count; i++)
        if (fits_above(transaction, transaction->children.items[i], parts, start, root))
            SC_PUSH(transaction->found, transaction->children.items[i]);
    for (size_t part = start + 1; part < count; part++) {
        sc_node_list parents = transaction->found;
        transaction->found = transaction->children;
        transaction->found.count = 0;
        for (size_t i = 0; i < parents.count; i++) {
            scan(transaction, parents.items[i], false);
            gather(transaction, find_bucket(transaction, parents.items[i], parts[part], false), parts[part],
                   &transaction->found);
        }
        transaction->children = parents;
    }
}

static bool fail_missing(sc_transaction *transaction, const sc_stage *stage, const char *path, sc_error *err) {
    SC_ARRAY(const char *) names = {0};
    for (uint32_t slot = 1; slot < stage->table.end && names.count < MAX_SUGGESTIONS; slot++)
        if (sc_node_table_name(&stage->table, slot)) SC_PUSH(names, sc_node_table_name(&stage->table, slot));
    for (const sc_transaction_node *node = transaction->nodes; node && names.count < MAX_SUGGESTIONS;
         node = node->hh.next)
        if (node->name) SC_PUSH(names, node->name);
    const char *name = after_stage(path), *nearest = sc_text_nearest(name, names.items, names.count);
    bool gone = sc_text_index(name, names.items, names.count) >= 0 && transaction->nodes;
    free(names.items);
    if (gone) return sc_fail(err, "no node named '%.300s' is left by the commands before this one", path);
    if (nearest) return sc_fail(err, "no node named '%.300s'; did you mean '%s'?", path, nearest);
    return sc_fail(err, "no node named '%.300s'", path);
}

static const sc_stage *stage_of(sc_transaction *transaction, const char *path, sc_error *err) {
    const char *rest = after_stage(path);
    if (rest == path) return transaction->engine->main;
    char *name = sc_copy(path, (size_t)(rest - 1 - path));
    const sc_stage *stage = sc_stage_find(transaction->engine, name);
    if (!stage) sc_error_set(err, "no stage named '%.300s'", name);
    free(name);
    return stage;
}

bool sc_transaction_find(sc_transaction *transaction, const char *path, sc_node_id *id, sc_error *err) {
    const sc_stage *stage = stage_of(transaction, path, err);
    if (!stage) return false;
    const char *part = after_stage(path);
    *id = stage->root;
    if (part != path && !*part) return true;

    const mentioned_name *parts[MAX_PATH_PARTS];
    size_t count = 0;
    for (bool more = true; more;) {
        if (count == MAX_PATH_PARTS) return sc_fail(err, "a path has at most %d parts", MAX_PATH_PARTS);
        size_t size = strcspn(part, "/");
        parts[count++] = find_name(transaction, part, size);
        more = part[size] == '/';
        part += size + more;
    }
    scan(transaction, stage->root, true);
    search(transaction, stage->root, parts, count);
    if (transaction->steps > MAX_STEPS)
        return sc_fail(err, "too many nodes share the names in these paths; send fewer at once");
    if (!transaction->found.count) return fail_missing(transaction, stage, path, err);
    *id = transaction->found.items[0];
    /* A node that was renamed and renamed back is there twice. */
    for (size_t i = 1; i < transaction->found.count; i++)
        if (!sc_node_id_equal(*id, transaction->found.items[i]))
            return sc_fail(err, "'%.300s' is ambiguous: several nodes fit it; give a path such as \"parent/name\"",
                           path);
    return true;
}

/* ---- Masks and layers. */

bool sc_transaction_find_child(sc_transaction *transaction, sc_node_id parent, const char *name, sc_node_id *id,
                               sc_error *err) {
    const sc_node *real = sc_engine_node(transaction->engine, parent);
    sc_node_table *table = sc_node_table_of(real);
    size_t found = 0;
    SC_EACH_CHILD(child, table, real->slot) {
        const char *its_name = sc_node_table_name(table, child);
        sc_node_id child_id = sc_engine_id_at(transaction->engine, real->stage, child);
        if (its_name && !strcmp(its_name, name) && !changed(transaction, child_id)) found++, *id = child_id;
        transaction->steps++;
    }
    for (const sc_transaction_node *node = transaction->nodes; node; node = node->hh.next, transaction->steps++)
        if (!node->removed && sc_node_id_equal(node->parent, parent) && node->name && !strcmp(node->name, name))
            found++, *id = node->id;
    if (transaction->steps > MAX_STEPS) return sc_fail(err, "the batch searches too many nodes; split it");
    return found == 1 || sc_fail(err,
                                 found ? "the node has several children named '%.100s'"
                                       : "the node has no child named '%.100s'; add the child first",
                                 name);
}

bool sc_transaction_make_layer(sc_transaction *transaction, sc_node_id id, sc_error *err) {
    sc_transaction_node *node = sc_transaction_node_of(transaction, id);
    if (node->is_layer) return true;
    node->is_layer = true;
    unsigned below = sc_node_layers_below(transaction->engine, id), count = SC_MAX(below, node->layers_below) + 1;
    while (node->parent.index) {
        node = sc_transaction_node_of(transaction, node->parent);
        node->layers_below = SC_MAX(node->layers_below, count);
        count += node->is_layer;
    }
    return sc_check_nested_layers(count, err);
}
