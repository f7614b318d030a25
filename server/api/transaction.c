#include "server/api/transaction.h"

#include <string.h>

#include "server/engine/actions.h"
#include "shared/text.h"

enum {
    MAX_PATH_PARTS = 64,
    MAX_STEPS = 20000000, /* of searching, in one batch: only crowds of namesakes come near it */
    MAX_SUGGESTIONS = 2000,
    FILTER_BITS = 1 << 16,
};

/* A name that the batch mentions. */
typedef struct {
    const char *text;
    size_t size;
    uint32_t number;
    struct shelf *last_shelf; /* saves a lookup for each of a crowd of namesakes */
    UT_hash_handle hh;
} word;

/* The nodes of one name on one stage, or under one parent. Those since renamed or removed are weeded out on sight. */
typedef struct shelf {
    uint64_t key;
    sc_node_list nodes;
    UT_hash_handle hh;
} shelf;

struct sc_transaction {
    sc_engine *engine;
    sc_transaction_node *nodes;
    word *words;
    shelf *shelves;
    uint64_t filter[FILTER_BITS / 64]; /* the words' sc_name_hash */
    uint64_t *scanned;                 /* nodes, by index */
    size_t real_count;                 /* of that set */
    sc_node_list found, children;      /* scratch */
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

#define FREE_TABLE(table)                                                                                              \
    do {                                                                                                               \
        __typeof__(table) item = (table), next;                                                                        \
        HASH_CLEAR(hh, table);                                                                                         \
        for (; item; item = next) {                                                                                    \
            next = item->hh.next;                                                                                      \
            free(item);                                                                                                \
        }                                                                                                              \
    } while (0)

void sc_transaction_destroy(sc_transaction *transaction) {
    for (shelf *each = transaction->shelves; each; each = each->hh.next) free(each->nodes.items);
    FREE_TABLE(transaction->nodes);
    FREE_TABLE(transaction->words);
    FREE_TABLE(transaction->shelves);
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

static bool is_named(const sc_transaction *transaction, sc_node_id id, const word *name) {
    const sc_transaction_node *node = changed(transaction, id);
    const sc_node *real = sc_engine_node(transaction->engine, id);
    const char *text = node ? node->name : sc_node_table_name(sc_node_store(real), real->slot);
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
                                  .name = sc_node_table_name(sc_node_store(real), real->slot),
                                  .content = sc_node_table_content(sc_node_store(real), real->slot),
                                  .depth = real->depth,
                                  .runs = sc_node_running(transaction->engine, id)};
    HASH_ADD(hh, transaction->nodes, id, sizeof id, node);
    return node;
}

/* ---- The index. */

static word *find_word(const sc_transaction *transaction, const char *text, size_t size) {
    word *found;
    HASH_FIND(hh, transaction->words, text, size, found);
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
        if (size && !find_word(transaction, part, size)) {
            word *added = SC_NEW(word);
            *added = (word){part, size, .number = HASH_COUNT(transaction->words)};
            HASH_ADD_KEYPTR(hh, transaction->words, part, size, added);
            sc_bits_add(transaction->filter, sc_name_hash(part, size));
        }
        part += size + (part[size] == '/');
    }
}

static uint64_t key_of(sc_node_id owner, const word *name, bool whole_stage) {
    return (uint64_t)owner.index << 32 | (uint64_t)name->number << 1 | whole_stage;
}

static shelf *find_shelf(const sc_transaction *transaction, sc_node_id owner, const word *name, bool whole_stage) {
    uint64_t key = key_of(owner, name, whole_stage);
    shelf *found;
    HASH_FIND(hh, transaction->shelves, &key, sizeof key, found);
    return found;
}

static void shelve(sc_transaction *transaction, sc_node_id owner, word *name, bool whole_stage, sc_node_id id) {
    shelf *place = name->last_shelf;
    if (!place || place->key != key_of(owner, name, whole_stage))
        place = find_shelf(transaction, owner, name, whole_stage);
    if (!place) {
        place = SC_NEW(shelf);
        place->key = key_of(owner, name, whole_stage);
        HASH_ADD(hh, transaction->shelves, key, sizeof place->key, place);
    }
    name->last_shelf = place;
    SC_PUSH(place->nodes, id);
}

static void shelve_slot(sc_transaction *transaction, const sc_node *owner, bool whole_stage, uint32_t slot) {
    const sc_stage *stage = owner->stage;
    const char *text = sc_node_table_name(&stage->table, slot);
    word *name = text ? find_word(transaction, text, strlen(text)) : NULL;
    if (!name) return;
    sc_node_id id = sc_engine_id_at(transaction->engine, stage, slot);
    if (!(sc_engine_node(transaction->engine, id)->flags & SC_NODE_INTERNAL))
        shelve(transaction, sc_engine_id_at(transaction->engine, stage, owner->slot), name, whole_stage, id);
}

/* Shelves a stage's nodes or a node's children, the first time. A node that the batch made has no real children. */
static void scan(sc_transaction *transaction, sc_node_id id, bool whole_stage) {
    if (id.index >= transaction->real_count || sc_bits_has(transaction->scanned, id.index)) return;
    sc_bits_add(transaction->scanned, id.index);
    const sc_node *owner = sc_engine_node(transaction->engine, id);
    const sc_node_table *table = sc_node_store(owner);
    if (!table->names) return;
    if (whole_stage) {
        for (uint32_t slot = 1; slot < table->end; slot++)
            if (sc_bits_has(transaction->filter, table->name_hashes[slot])) shelve_slot(transaction, owner, true, slot);
    } else {
        for (uint32_t slot = table->slots[owner->slot].first_child; slot; slot = table->slots[slot].next)
            if (sc_bits_has(transaction->filter, table->name_hashes[slot]))
                shelve_slot(transaction, owner, false, slot);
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
    word *wanted = name ? find_word(transaction, name, strlen(name)) : NULL;
    if (!wanted || !node->parent.index) return;
    shelve(transaction, node->stage, wanted, true, id);
    shelve(transaction, node->parent, wanted, false, id);
}

void sc_transaction_remove(sc_transaction *transaction, sc_node_id id) {
    sc_transaction_node_of(transaction, id)->removed = true;
    transaction->has_removals = true;
}

/* ---- Finding. */

static void gather(sc_transaction *transaction, shelf *from, const word *name, sc_node_list *into) {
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

/* Whether the parts before the one at `index` are the names of the node's ancestors. */
static bool fits_above(sc_transaction *transaction, sc_node_id id, const word *const *parts, size_t index,
                       sc_node_id root) {
    for (; index > 0; index--, transaction->steps++) {
        id = parent_of(transaction, id);
        if (sc_node_id_equal(id, root) || !is_named(transaction, id, parts[index - 1])) return false;
    }
    return true;
}

/* Leaves what fits in draft->found. It starts from the rarest name, since a path is there to tell namesakes apart. */
static void search(sc_transaction *transaction, sc_node_id root, const word *const *parts, size_t count) {
    transaction->found.count = transaction->children.count = 0;
    shelf *rarest = NULL;
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        shelf *candidates = parts[i] ? find_shelf(transaction, root, parts[i], true) : NULL;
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
            gather(transaction, find_shelf(transaction, parents.items[i], parts[part], false), parts[part],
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

    const word *parts[MAX_PATH_PARTS];
    size_t count = 0;
    for (bool more = true; more;) {
        if (count == MAX_PATH_PARTS) return sc_fail(err, "a path has at most %d parts", MAX_PATH_PARTS);
        size_t size = strcspn(part, "/");
        parts[count++] = find_word(transaction, part, size);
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
