#include "server/engine/actions/builder.h"

enum { USUAL_PARTS = 16, MAX_EFFORT = 4 * (SC_MAX_ACTION_PARTS + SC_MAX_ACTION_NUMBERS) };

static bool too_large(sc_error *err) {
    return sc_fail(err, "an action holds at most %d parts and %d numbers, and a part that is used twice counts twice",
                   SC_MAX_ACTION_PARTS, SC_MAX_ACTION_NUMBERS);
}

bool sc_builder_open(sc_builder *builder, const sc_action_kind *kind, uint32_t *outer, sc_error *err) {
    if (builder->depth >= SC_MAX_ACTION_DEPTH)
        return sc_fail(err, "actions may be nested at most %d deep", SC_MAX_ACTION_DEPTH);
    if (builder->parts.count >= SC_MAX_ACTION_PARTS || ++builder->effort > MAX_EFFORT) return too_large(err);
    if (!builder->parts.capacity) { /* A usual action is then built without growing the arrays. */
        SC_RESERVE(builder->parts, USUAL_PARTS);
        SC_RESERVE(builder->durations, USUAL_PARTS);
        SC_RESERVE(builder->words, 2 * (size_t)USUAL_PARTS);
    }
    *outer = builder->open;
    builder->open = (uint32_t)builder->parts.count;
    builder->depth++;
    SC_PUSH(builder->parts, (sc_part){.kind = kind, .option = kind->option});
    SC_PUSH(builder->durations, kind->endless ? INFINITY : 0);
    return true;
}

bool sc_builder_close(sc_builder *builder, uint32_t outer, sc_error *err) {
    sc_part *part = sc_builder_part(builder);
    part->size = (uint32_t)builder->parts.count - builder->open;
    part->seek = part->kind->seek;
    part->state_size = part->kind->state_size;
    if (builder->words.count > SC_MAX_ACTION_NUMBERS) return too_large(err);
    if (part->kind->close && !part->kind->close(builder, err)) return false;
    if (!part->kind->endless && *sc_builder_duration(builder, part) > SC_MAX_SECONDS)
        return sc_fail(err, "an action lasts at most %g seconds; use forever for one without end", SC_MAX_SECONDS);
    builder->open = outer;
    builder->depth--;
    return true;
}

void sc_builder_push(sc_builder *builder, sc_word word) {
    sc_part *part = sc_builder_part(builder);
    if (!part->word_count++) part->words = (uint32_t)builder->words.count;
    builder->effort++;
    SC_PUSH(builder->words, word);
}

/* Opens a part like the given one, without its children. */
static bool open_copy(sc_builder *builder, const sc_action *source, const sc_part *part, uint32_t *outer,
                      sc_error *err) {
    if (!sc_builder_open(builder, part->kind, outer, err)) return false;
    sc_builder_part(builder)->option = part->option;
    if (!part->kind->endless) builder->durations.items[builder->open] = source->words[part->duration].number;
    for (uint32_t i = 0; i < part->word_count; i++) sc_builder_push(builder, source->words[part->words + i]);
    sc_parts_retain(part, 1, source->words);
    return true;
}

bool sc_builder_copy(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    uint32_t outer;
    if (!open_copy(builder, source, part, &outer, err)) return false;
    SC_EACH_PART(child, part) {
        if (!sc_builder_copy(builder, source, child, err)) return false;
    }
    return sc_builder_close(builder, outer, err);
}

bool sc_builder_reverse(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    if (part->kind->reverses_to_child) return sc_builder_copy(builder, source, part + 1, err);
    if (!part->kind->reverse)
        return sc_fail(err,
                       "%s has no reverse, since it does not know where it began; use a _by action or reverse_time",
                       part->kind->name);
    uint32_t outer;
    return open_copy(builder, source, part, &outer, err) && part->kind->reverse(builder, source, part, err) &&
           sc_builder_close(builder, outer, err);
}

void sc_builder_discard(sc_builder *builder) {
    sc_parts_release(builder->parts.items, builder->parts.count, builder->words.items);
    free(builder->parts.items);
    free(builder->durations.items);
    free(builder->words.items);
}

/* ---- Many kinds share these functions. */

bool sc_close_like_child(sc_builder *builder, sc_error *err) {
    (void)err;
    builder->durations.items[builder->open] = builder->durations.items[builder->open + 1];
    return true;
}

bool sc_reverse_unchanged(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)builder, (void)source, (void)part, (void)err;
    return true;
}

bool sc_reverse_negated(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)source, (void)err;
    for (uint32_t i = 0; i < part->word_count; i++) sc_builder_words(builder)[i].number *= -1;
    return true;
}

bool sc_reverse_option(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    (void)source, (void)err;
    sc_builder_part(builder)->option = !part->option;
    return true;
}

bool sc_reverse_child(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err) {
    return sc_builder_reverse(builder, source, part + 1, err);
}
