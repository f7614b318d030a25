/* A builder puts an action together, parents first. One part is open at a time, and words and children go into it. */
#pragma once

#include "server/engine/actions/part.h"

struct sc_builder {
    SC_ARRAY(sc_part) parts;
    SC_ARRAY(double) durations; /* The index is the part's. */
    SC_ARRAY(sc_word) words;
    uint32_t open, depth;
    size_t effort; /* This counts the parts and words handled, including those built only to be reversed. */
    bool located;  /* The error already says which argument is at fault. */
    const sc_action_resolver *resolver;
};

/* Opens a child of the open part. Pass *outer to sc_builder_close. After any failure, only discard the builder. */
bool sc_builder_open(sc_builder *builder, const sc_action_kind *kind, uint32_t *outer, sc_error *err);
bool sc_builder_close(sc_builder *builder, uint32_t outer, sc_error *err);
/* A part's words must not have a child's between them. */
void sc_builder_push(sc_builder *builder, sc_word word);
/* These two add a part of another action, with all under it, as a child of the open part. */
bool sc_builder_copy(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err);
bool sc_builder_reverse(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err);
/* Either of these two frees the builder's memory. */
sc_action *sc_builder_seal(sc_builder *builder, sc_error *err);
void sc_builder_discard(sc_builder *builder);

/* These return pointers into the open part, which are valid until something is added. */
static inline sc_part *sc_builder_part(const sc_builder *builder) { return &builder->parts.items[builder->open]; }
static inline sc_word *sc_builder_words(const sc_builder *builder) {
    return &builder->words.items[sc_builder_part(builder)->words];
}
static inline double *sc_builder_duration(const sc_builder *builder, const sc_part *part) {
    return &builder->durations.items[part - builder->parts.items];
}
static inline bool sc_builder_push_number(sc_builder *builder, double number) {
    sc_builder_push(builder, (sc_word){.number = number});
    return true;
}

/* ---- Many kinds share these functions. */

/* This `close` function makes the part last as long as its child. */
bool sc_close_like_child(sc_builder *builder, sc_error *err);
/* These are the common `reverse` functions. */
sc_reverser sc_reverse_unchanged, sc_reverse_negated, sc_reverse_option, sc_reverse_child;

/* ---- Arguments. */

sc_argument_reader sc_read_duration, sc_read_number, sc_read_count, sc_read_node, sc_read_callback;
sc_argument_reader sc_read_reversed;   /* This adds the reverse of an action as a child. */
sc_argument_reader sc_read_action;     /* This adds a child that has a duration. */
sc_argument_reader sc_read_any_action; /* This adds a child, endless or not. */

#define SC_DURATION                                                                                                    \
    { "duration", sc_read_duration }
#define SC_NUMBER(name)                                                                                                \
    { #name, sc_read_number }
#define SC_CHILD                                                                                                       \
    { "action", sc_read_action }
