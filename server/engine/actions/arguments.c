/* Reads a name and a list of values into an action. */
#include <stdio.h>

#include "server/engine/actions/builder.h"

/* An error inside nested lists names this many outer levels and the innermost, so that the cause still fits. */
enum { NAMED_LEVELS = 4 };

bool sc_read_duration(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (!sc_check_range(value, 0, SC_MAX_SECONDS, err)) return false;
    builder->durations.items[builder->open] = value->number;
    return true;
}

bool sc_read_number(sc_builder *builder, const sc_value *value, sc_error *err) {
    return sc_check_range(value, -SC_MAX_AMOUNT, SC_MAX_AMOUNT, err) && sc_builder_push_number(builder, value->number);
}

bool sc_read_count(sc_builder *builder, const sc_value *value, sc_error *err) {
    return sc_check_whole(value, 0, SC_MAX_AMOUNT, err) && sc_builder_push_number(builder, value->number);
}

bool sc_read_node(sc_builder *builder, const sc_value *value, sc_error *err) {
    const sc_action_resolver *resolver = builder->resolver;
    bool by_name = resolver && resolver->node;
    sc_node_id node = SC_NO_NODE;
    if (value->type == SC_VALUE_NODE) {
        node = value->node;
    } else if (value->type != SC_VALUE_STRING || !by_name) {
        return sc_fail(err, "expected a node%s, got %s", by_name ? "'s name" : "", sc_value_describe(value));
    } else if (!resolver->node(resolver->context, value->text, &node, err)) {
        return false;
    }
    sc_builder_push(builder, (sc_word){.node = node});
    return true;
}

bool sc_read_callback(sc_builder *builder, const sc_value *value, sc_error *err) {
    const sc_action_resolver *resolver = builder->resolver;
    bool by_name = resolver && resolver->callback;
    sc_callback *callback = NULL;
    if (value->type == SC_VALUE_CALLBACK) {
        callback = value->callback;
        callback->references++;
    } else if (value->type != SC_VALUE_STRING || !by_name) {
        return sc_fail(err, "expected %s, got %s", by_name ? "an event's name" : "a function",
                       sc_value_describe(value));
    } else {
        callback = resolver->callback(resolver->context, value->text, err);
        if (!callback) return false;
    }
    sc_builder_push(builder, (sc_word){.callback = callback});
    return true;
}

static bool starts_with_name(const sc_value *list) { return list->count && list->items[0].type == SC_VALUE_STRING; }

static size_t parameter_count(const sc_action_kind *kind) {
    size_t count = 0;
    while (count < SC_MAX_PARAMETERS && kind->parameters[count].name) count++;
    return count;
}

static bool refuse_extra(const sc_action_kind *kind, size_t given, sc_error *err) {
    char names[128] = "";
    size_t count = parameter_count(kind), used = 0;
    for (size_t i = 0; i < count && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", kind->parameters[i].name);
    return sc_fail(err, "%s(%s) takes %zu argument%s, got %zu", kind->name, names, count, count == 1 ? "" : "s", given);
}

static bool read_arguments(sc_builder *builder, const sc_action_kind *kind, const sc_value *arguments, size_t count,
                           sc_error *err) {
    static const sc_value nil = {.type = SC_VALUE_NIL};
    if (kind->variadic && count == 1 && arguments->type == SC_VALUE_LIST && !starts_with_name(arguments)) {
        if (!arguments->count) return sc_fail(err, "%s: the list of actions is empty", kind->name);
        count = arguments->count;
        arguments = arguments->items;
    }
    size_t wanted = kind->variadic ? SC_MAX(count, 1) : parameter_count(kind);
    while (count > wanted && arguments[count - 1].type == SC_VALUE_NIL) count--;
    if (count > wanted) return refuse_extra(kind, count, err);
    uint32_t depth = builder->depth;
    for (size_t i = 0; i < wanted; i++) {
        const sc_parameter *parameter = &kind->parameters[kind->variadic ? 0 : i];
        if (parameter->read(builder, i < count ? &arguments[i] : &nil, err)) continue;
        if (!builder->located || depth <= NAMED_LEVELS)
            sc_error_prefix(err, "bad argument #%zu (%s) to '%s'", i + 1, parameter->name, kind->name);
        builder->located = true;
        return false;
    }
    return true;
}

static bool add(sc_builder *builder, const char *name, const sc_value *arguments, size_t count, sc_error *err) {
    const sc_action_kind *kind = sc_action_kind_find(name, err);
    if (!kind) return false;
    if (kind->builds) return read_arguments(builder, kind, arguments, count, err);
    uint32_t outer;
    if (!sc_builder_open(builder, kind, &outer, err) || !read_arguments(builder, kind, arguments, count, err))
        return false;
    return sc_builder_close(builder, outer, err) || sc_fail_within(err, "%s", name);
}

bool sc_read_any_action(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type == SC_VALUE_ACTION) return sc_builder_copy(builder, value->action, value->action->parts, err);
    if (value->type == SC_VALUE_CALLBACK)
        return sc_fail(err, "expected an action, got a function; call(function) makes an action of one");
    if (value->type != SC_VALUE_LIST) return sc_fail(err, "expected an action, got %s", sc_value_describe(value));
    if (!starts_with_name(value)) return sc_fail(err, "expected an action, got a list that does not begin with a name");
    return add(builder, value->items[0].text, value->items + 1, value->count - 1, err);
}

bool sc_read_action(sc_builder *builder, const sc_value *value, sc_error *err) {
    size_t child = builder->parts.count;
    if (!sc_read_any_action(builder, value, err)) return false;
    const sc_action_kind *kind = builder->parts.items[child].kind;
    return !kind->endless || sc_fail(err, "%s has no duration, so it must be the outermost action", kind->name);
}

static sc_action *seal_if(bool built, sc_builder *builder, sc_error *err) {
    if (built) return sc_builder_seal(builder, err);
    sc_builder_discard(builder);
    return NULL;
}

bool sc_read_reversed(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type == SC_VALUE_ACTION) return sc_builder_reverse(builder, value->action, value->action->parts, err);
    if (builder->depth >= SC_MAX_ACTION_DEPTH)
        return sc_fail(err, "actions may be nested at most %d deep", SC_MAX_ACTION_DEPTH);
    sc_builder inner = {.depth = builder->depth + 1, .effort = builder->effort, .resolver = builder->resolver};
    bool built = sc_read_any_action(&inner, value, err);
    builder->effort = inner.effort;
    builder->located = inner.located;
    sc_action *forward = seal_if(built, &inner, err);
    bool reversed = forward && sc_builder_reverse(builder, forward, forward->parts, err);
    sc_action_release(forward);
    return reversed;
}

sc_action *sc_action_build(const char *name, const sc_value *arguments, size_t count,
                           const sc_action_resolver *resolver, sc_error *err) {
    sc_builder builder = {.resolver = resolver};
    bool built = add(&builder, name, arguments, count, err);
    sc_action *action = seal_if(built, &builder, err);
    if (built && !action) sc_error_prefix(err, "%s", name);
    return action;
}

sc_action *sc_action_parse(const sc_value *list, const sc_action_resolver *resolver, sc_error *err) {
    if (list->type == SC_VALUE_LIST && starts_with_name(list))
        return sc_action_build(list->items[0].text, list->items + 1, list->count - 1, resolver, err);
    sc_builder builder = {.resolver = resolver};
    return seal_if(sc_read_any_action(&builder, list, err), &builder, err);
}
