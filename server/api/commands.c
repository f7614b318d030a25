#include "server/api/commands.h"

#include <string.h>

#include "server/api/transaction.h"
#include "server/engine/actions.h"
#include "server/engine/field.h"
#include "server/engine/particles.h"
#include "server/engine/path.h"
#include "shared/limits.h"
#include "shared/text.h"

typedef struct command_type command_type;

/* A checked command holds everything that applying it needs. */
typedef struct {
    const command_type *type;
    json_t *json;
    sc_node_id node;
    sc_node_id made; /* The node that `add` made stays detached until then, and later commands can refer to it. */
    sc_patch patch;
    sc_run_desc run;
} checked_command;

typedef struct {
    sc_engine *engine;
    sc_event_sink events;
    sc_transaction *transaction;
    SC_ARRAY(void *) memory;
    size_t runs;
} command_batch;

struct command_type {
    const char *name, *form;
    size_t min_size, max_size; /* These bound the length of the command's list. */
    bool (*check)(command_batch *b, checked_command *s, sc_error *err);
    void (*apply)(command_batch *b, checked_command *s);
};

bool sc_check_label(const char *what, const char *text, sc_error *err) {
    size_t size = strlen(text);
    if (!size || size > SC_MAX_NAME_BYTES) return sc_fail(err, "%s has 1 to %d bytes", what, SC_MAX_NAME_BYTES);
    if (!sc_text_valid(text, size)) return sc_fail(err, "%s must be UTF-8 text", what);
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ') return sc_fail(err, "%s cannot hold a control character", what);
    return true;
}

/* ---- Arguments. */

static void *batch_alloc(command_batch *b, size_t count, size_t size) {
    void *items = sc_alloc(count + 1, size);
    SC_PUSH(b->memory, items);
    return items;
}

/* jansson's limit on depth bounds the recursion. */
static sc_value to_value(command_batch *b, json_t *json) {
    if (json_is_string(json))
        return (sc_value){SC_VALUE_STRING, .text = json_string_value(json), .size = json_string_length(json)};
    if (json_is_number(json)) return sc_value_number(json_number_value(json));
    if (json_is_boolean(json)) return sc_value_bool(json_is_true(json));
    if (json_is_array(json)) {
        size_t count = json_array_size(json);
        sc_value *items = batch_alloc(b, count, sizeof *items);
        for (size_t i = 0; i < count; i++) items[i] = to_value(b, json_array_get(json, i));
        return (sc_value){SC_VALUE_LIST, .items = items, .count = count};
    }
    if (!json_is_object(json)) return (sc_value){.type = SC_VALUE_NIL};
    sc_value *items = batch_alloc(b, 2 * json_object_size(json), sizeof *items);
    size_t count = 0;
    const char *key;
    json_t *member;
    json_object_foreach(json, key, member) {
        items[count++] = sc_value_string(key);
        items[count++] = to_value(b, member);
    }
    return (sc_value){SC_VALUE_MAP, .items = items, .count = count};
}

static json_t *argument(const checked_command *s, size_t index) { return json_array_get(s->json, index); }
static sc_kind kind_of(const command_batch *b, sc_node_id id) { return sc_node_kind(sc_engine_node(b->engine, id)); }

static bool check_node(command_batch *b, checked_command *s, sc_error *err) {
    json_t *path = argument(s, 1);
    s->node = b->engine->main->root;
    if (json_is_null(path)) return true;
    if (json_is_string(path)) return sc_transaction_find(b->transaction, json_string_value(path), &s->node, err);
    return sc_fail(err, "a node is a name, a path, or null for the main stage; got %s", sc_json_describe(path));
}

static bool check_properties(command_batch *b, checked_command *s, sc_node_id id, json_t *properties, sc_error *err) {
    if (properties && !json_is_object(properties))
        return sc_fail(err, "the properties are an object such as {\"x\": 100}; got %s", sc_json_describe(properties));
    sc_setting *settings = batch_alloc(b, json_object_size(properties), sizeof *settings);
    sc_kind kind = kind_of(b, id);
    s->patch.settings = settings;
    const char *key;
    json_t *member;
    json_object_foreach(properties, key, member) {
        const sc_field *field = sc_field_find(kind, key, err);
        if (!field) return false;
        sc_value value = to_value(b, member);
        if (field->type == SC_FIELD_MASK && value.type == SC_VALUE_STRING) {
            value.type = SC_VALUE_NODE;
            if (!sc_transaction_find_child(b->transaction, id, json_string_value(member), &value.node, err))
                return sc_fail_within(err, "mask");
        }
        settings[s->patch.count++] = (sc_setting){field, value};
    }
    sc_transaction_node *node = sc_transaction_node_of(b->transaction, id);
    if (!sc_patch_check(b->engine, &s->patch, kind, node->content, s->made.index != 0, err)) return false;
    if (sc_patch_makes_layer(&s->patch) && !sc_transaction_make_layer(b->transaction, id, err)) return false;
    if (node->appended && s->patch.has_content && !sc_patch_value(&s->patch, SC_FIELD_CONTENT, SC_CONTENT_POINTS) &&
        !sc_patch_value(&s->patch, SC_FIELD_CONTENT, SC_CONTENT_D))
        return sc_fail(err, "in one batch, set closed and smooth before appending points");
    if (s->patch.has_content) node->content = s->patch.content;
    json_t *name = json_object_get(properties, "name");
    if (name) sc_transaction_rename(b->transaction, id, json_string_value(name));
    return true;
}

static bool check_tag(command_batch *b, checked_command *s, size_t index, bool required, sc_error *err) {
    sc_value tag = to_value(b, argument(s, index));
    if (!sc_tag_parse(&tag, &s->run.tag, err)) return false;
    return !required || s->run.tag.type != SC_TAG_NONE || sc_fail(err, "a tag is a whole number or a string; got null");
}

/* ---- Names inside actions. */

typedef struct {
    sc_callback callback;
    sc_engine *engine;
    sc_event_sink events;
    char *name;
} event_callback;

static void raise_from_action(sc_callback *callback, const sc_call *call) {
    const event_callback *event = (const event_callback *)callback;
    const sc_node *node = sc_engine_node(event->engine, call->node);
    json_t *payload = json_pack("{s:s?}", "node", node ? sc_node_table_name(sc_node_table_of(node), node->slot) : NULL);
    if (call->timed) json_object_set_new(payload, "progress", json_real(call->progress));
    event->events.raise(event->events.context, event->name, payload, true);
    json_decref(payload);
}

static void free_event_callback(sc_callback *callback) {
    free(((event_callback *)callback)->name);
    free(callback);
}

static sc_callback *resolve_event(void *context, const char *name, sc_error *err) {
    const command_batch *b = context;
    if (!sc_check_label("an event's name", name, err)) return NULL;
    event_callback *event = SC_NEW(event_callback);
    *event = (event_callback){{1, raise_from_action, free_event_callback}, b->engine, b->events, sc_copy_text(name)};
    return &event->callback;
}

static bool resolve_node(void *context, const char *name, sc_node_id *node, sc_error *err) {
    return sc_transaction_find(((command_batch *)context)->transaction, name, node, err);
}

/* ---- The commands. */

static bool check_add(command_batch *b, checked_command *s, sc_error *err) {
    const char *names[SC_KIND_COUNT - 1]; /* A command can add every kind but a stage. */
    for (size_t kind = 0, count = 0; kind < SC_KIND_COUNT; kind++)
        if (kind != SC_KIND_STAGE) names[count++] = sc_kind_names[kind];
    if (!check_node(b, s, err)) return false;
    const char *name = json_string_value(argument(s, 2));
    if (!name) return sc_fail(err, "the kind is a string such as \"rect\"; got %s", sc_json_describe(argument(s, 2)));
    if (sc_text_index(name, names, SC_COUNT(names)) < 0) {
        sc_error_unknown(err, "kind", name, names, SC_COUNT(names));
        return false;
    }
    if (sc_transaction_node_of(b->transaction, s->node)->depth >= SC_MAX_DEPTH)
        return sc_fail(err, "the tree may be at most %d nodes deep", SC_MAX_DEPTH);
    s->made = sc_node_create(b->engine, (sc_kind)sc_text_index(name, sc_kind_names, SC_KIND_COUNT), err);
    if (!s->made.index) return false;
    sc_transaction_add(b->transaction, s->node, s->made);
    return check_properties(b, s, s->made, argument(s, 3), err);
}

static void apply_add(command_batch *b, checked_command *s) {
    sc_node_add(b->engine, s->node, s->made, NULL);
    sc_patch_apply(&s->patch, sc_engine_node(b->engine, s->made));
}

static bool check_set(command_batch *b, checked_command *s, sc_error *err) {
    return check_node(b, s, err) && check_properties(b, s, s->node, argument(s, 2), err);
}

static void apply_set(command_batch *b, checked_command *s) {
    const sc_value *mask = sc_patch_value(&s->patch, SC_FIELD_MASK, 0);
    if (mask) sc_node_set_mask(b->engine, s->node, sc_value_is_off(mask) ? SC_NO_NODE : mask->node, NULL);
    sc_patch_apply(&s->patch, sc_engine_node(b->engine, s->node));
}

static bool check_node_of_kind(command_batch *b, checked_command *s, sc_kind kind, sc_error *err) {
    return check_node(b, s, err) &&
           (kind_of(b, s->node) == kind || sc_fail(err, "expected a node of kind %s, got a %s", sc_kind_names[kind],
                                                   sc_kind_names[kind_of(b, s->node)]));
}

static sc_point appended_point(const checked_command *s) {
    return (sc_point){json_number_value(argument(s, 2)), json_number_value(argument(s, 3))};
}

static bool check_append(command_batch *b, checked_command *s, sc_error *err) {
    if (!check_node_of_kind(b, s, SC_KIND_PATH, err)) return false;
    if (!json_is_number(argument(s, 2)) || !json_is_number(argument(s, 3))) return sc_fail(err, "x and y are numbers");
    sc_transaction_node *node = sc_transaction_node_of(b->transaction, s->node);
    return sc_path_check_append(node->content, node->appended++, appended_point(s), err);
}

static void apply_append(command_batch *b, checked_command *s) {
    sc_path_append(sc_engine_node(b->engine, s->node), appended_point(s));
}

static bool check_burst(command_batch *b, checked_command *s, sc_error *err) {
    sc_value count = to_value(b, argument(s, 2));
    return check_node_of_kind(b, s, SC_KIND_PARTICLES, err) && sc_emitter_check_burst(&count, err);
}

static void apply_burst(command_batch *b, checked_command *s) {
    sc_emitter_burst(b->engine, s->node, (uint32_t)json_number_value(argument(s, 2)));
}

static bool check_run(command_batch *b, checked_command *s, sc_error *err) {
    if (!check_node(b, s, err) || !check_tag(b, s, 3, s->run.replace, err)) return false;
    sc_value action = to_value(b, argument(s, 2));
    s->run.action = sc_action_parse(&action, &(sc_action_resolver){b, resolve_node, resolve_event}, err);
    if (!s->run.action || !sc_action_fits(s->run.action, b->engine, kind_of(b, s->node), err)) return false;
    if (++sc_transaction_node_of(b->transaction, s->node)->runs > SC_MAX_RUNS_PER_NODE)
        return sc_fail(err, "a node runs at most %d actions at once", SC_MAX_RUNS_PER_NODE);
    return ++b->runs <= SC_MAX_RUNS || sc_fail(err, "a scene runs at most %d actions at once", SC_MAX_RUNS);
}

static bool check_replace(command_batch *b, checked_command *s, sc_error *err) {
    s->run.replace = true;
    return check_run(b, s, err);
}

static void apply_run(command_batch *b, checked_command *s) { sc_run_start(b->engine, s->node, &s->run, NULL, NULL); }

static bool check_remove(command_batch *b, checked_command *s, sc_error *err) {
    if (!check_node(b, s, err)) return false;
    if (kind_of(b, s->node) == SC_KIND_STAGE) return sc_fail(err, "a command cannot remove a stage");
    sc_transaction_remove(b->transaction, s->node);
    return true;
}

static void apply_remove(command_batch *b, checked_command *s) { sc_node_remove(b->engine, s->node); }

static bool check_stop_all(command_batch *b, checked_command *s, sc_error *err) {
    if (!argument(s, 1)) return true;
    if (!check_node(b, s, err)) return false;
    sc_transaction_node_of(b->transaction, s->node)->runs = 0;
    return true;
}

static void apply_stop_all(command_batch *b, checked_command *s) {
    if (s->node.index)
        sc_node_stop_all(b->engine, s->node);
    else
        sc_actions_stop_all(b->engine);
}

static bool check_stop_tag(command_batch *b, checked_command *s, sc_error *err) {
    return check_node(b, s, err) && check_tag(b, s, 2, true, err);
}

static void apply_stop_tag(command_batch *b, checked_command *s) { sc_node_stop_tag(b->engine, s->node, s->run.tag); }
static void apply_pause(command_batch *b, checked_command *s) { sc_node_set_paused(b->engine, s->node, true); }
static void apply_resume(command_batch *b, checked_command *s) { sc_node_set_paused(b->engine, s->node, false); }

static bool check_event(command_batch *b, checked_command *s, sc_error *err) {
    (void)b;
    const char *name = json_string_value(argument(s, 1));
    if (!name) return sc_fail(err, "an event's name is a string; got %s", sc_json_describe(argument(s, 1)));
    return sc_check_label("an event's name", name, err);
}

/* The command with no `apply` function is an event, which is raised after all the others are applied. */
static const command_type command_types[] = {
    {"add", "parent, kind, properties", 3, 4, check_add, apply_add},
    {"set", "node, properties", 3, 3, check_set, apply_set},
    {"append", "path, x, y", 4, 4, check_append, apply_append},
    {"burst", "particles, count", 3, 3, check_burst, apply_burst},
    {"run", "node, action, tag", 3, 4, check_run, apply_run},
    {"replace", "node, action, tag", 4, 4, check_replace, apply_run},
    {"remove", "node", 2, 2, check_remove, apply_remove},
    {"stop_all", "node", 1, 2, check_stop_all, apply_stop_all},
    {"stop_tag", "node, tag", 3, 3, check_stop_tag, apply_stop_tag},
    {"pause", "node", 2, 2, check_node, apply_pause},
    {"resume", "node", 2, 2, check_node, apply_resume},
    {"event", "name, payload", 2, 3, check_event, NULL},
};

/* ---- The batch. */

static bool check_command(command_batch *b, checked_command *s, sc_error *err) {
    if (json_is_string(s->json))
        return sc_fail(err,
                       "a command is a list; even a single one goes inside another, as in [[\"remove\", \"bar\"]]");
    const char *name = json_string_value(argument(s, 0)), *names[SC_COUNT(command_types)];
    if (!name) return sc_fail(err, "a command is a list that begins with its name, such as [\"remove\", \"bar\"]");
    for (size_t i = 0; i < SC_COUNT(command_types); i++) names[i] = command_types[i].name;
    int index = sc_text_index(name, names, SC_COUNT(names));
    if (index < 0) {
        sc_error_unknown(err, "command", name, names, SC_COUNT(names));
        return false;
    }
    s->type = &command_types[index];
    size_t size = json_array_size(s->json);
    if (size < s->type->min_size || size > s->type->max_size)
        return sc_fail(err, "%s: expected [\"%s\", %s], got a list of %zu", name, name, s->type->form, size);
    return s->type->check(b, s, err) || sc_fail_within(err, "%s", name);
}

/* Any string in a list but its first may be a path. */
static void mention_paths(sc_transaction *transaction, json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        if (json_is_array(item)) mention_paths(transaction, item);
        if (i > 0 && json_is_string(item)) sc_transaction_mention(transaction, json_string_value(item));
    }
}

static void apply_commands(command_batch *b, checked_command *commands, size_t count) {
    for (checked_command *s = commands; s < commands + count; s++)
        if (s->type->apply) s->type->apply(b, s);
    for (checked_command *s = commands; s < commands + count; s++)
        if (!s->type->apply)
            b->events.raise(b->events.context, json_string_value(argument(s, 1)), argument(s, 2), false);
}

bool sc_commands_apply(sc_engine *engine, json_t *list, sc_event_sink events, size_t *fault, sc_error *err) {
    *fault = SC_NO_COMMAND;
    if (!json_is_array(list)) return sc_fail(err, "expected a list of commands, got %s", sc_json_describe(list));
    size_t count = json_array_size(list);
    if (count > SC_MAX_COMMANDS)
        return sc_fail(err, "a batch has at most %d commands, not %zu", SC_MAX_COMMANDS, count);

    command_batch b = {engine, events, sc_transaction_create(engine), .runs = sc_actions_count(engine)};
    checked_command *commands = batch_alloc(&b, count, sizeof *commands);
    mention_paths(b.transaction, list);
    for (size_t i = 0; i < count && *fault == SC_NO_COMMAND; i++) {
        commands[i].json = json_array_get(list, i);
        if (!check_command(&b, &commands[i], err)) *fault = i;
    }
    sc_transaction_destroy(b.transaction);

    bool good = *fault == SC_NO_COMMAND;
    if (good)
        apply_commands(&b, commands, count);
    else
        sc_error_prefix(err, "command %zu", *fault);
    for (checked_command *s = commands; s < commands + count; s++) {
        sc_patch_discard(&s->patch);
        sc_action_release(s->run.action);
        if (!good) sc_node_remove(engine, s->made);
    }
    for (size_t i = 0; i < b.memory.count; i++) free(b.memory.items[i]);
    free(b.memory.items);
    return good;
}
