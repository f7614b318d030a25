/* What an action is made of, and what a kind of action must provide.
 *
 * An action is a tree of parts, flattened parents first, and a pool of words that holds their numbers. The parts hold
 * no number of the user's, so that ten thousand actions that differ only in their numbers can share one array of parts,
 * which stays in the processor's cache (shapes.h). */
#pragma once

#include <math.h>

#include "server/engine/action.h"
#include "server/engine/slack.h"

typedef union {
    double number;
    uint64_t integer;
    sc_node_id node;
    sc_callback *callback;
} sc_word;

typedef struct sc_part sc_part;
typedef struct sc_play sc_play;
struct sc_plan;
typedef struct sc_builder sc_builder;

/* Shows the part at its local time. That is exactly 0 or exactly the duration when it is on either, and lies outside
 * them only under an ease that overshoots. */
typedef void sc_seek(sc_play *play, const sc_part *part, double time);

enum {
    SC_PART_REWINDS = 1,  /* The part may move its children's time backwards. */
    SC_PART_REWOUND = 2,  /* The part is under one that rewinds, so passed children keep their state. */
    SC_PART_RESTORES = 4, /* Finishing the part, or one under it, does something. */
};

/* A part has no padding, so that parts can be compared as bytes. */
struct sc_part {
    const struct sc_action_kind *kind;
    sc_seek *seek;              /* This is the kind's seek, or one that suits this part better. */
    uint32_t size;              /* The size counts this part and all under it. The first child is the next part. */
    uint32_t previous;          /* The previous sibling is this many parts back, or 0 if there is none. */
    uint32_t duration;          /* This word holds the duration. An endless part has none. */
    uint32_t begins;            /* This word holds the start time in a sequence, unless the part is first. */
    uint32_t words, word_count; /* These locate the part's own numbers. */
    uint32_t state,
        /* The part's state begins at word `state` of a run's, and takes this many words with its children's. */
        state_size;
    uint32_t option; /* Each kind gives the option its own meaning. */
    uint32_t flags;
};

struct sc_action {
    uint32_t references;
    uint32_t runs; /* This counts the runs that hold the action, so that its memory is counted once. */
    uint32_t word_count;
    uint16_t depth;
    bool calls;            /* Some of the words are callbacks. */
    bool needs_fit_check;  /* Some of the parts do not fit every kind of node. */
    sc_word *words;        /* The words follow the parts. A shape has none. */
    struct sc_plan *plans; /* Only a shape has plans, one for each part. */
    sc_part parts[];
};

/* Reads one argument, which is nil if it was left out, into the part that is open. */
typedef bool sc_argument_reader(sc_builder *builder, const sc_value *value, sc_error *err);

/* Turns the open part, a copy of `part` without its children, into the reverse of `part`. */
typedef bool sc_reverser(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err);

typedef struct {
    const char *name;
    sc_argument_reader *read;
} sc_parameter;

enum { SC_MAX_PARAMETERS = 7 };

/* To add a kind, add one of these to the table of the file where it belongs. Only `name` is required. */
typedef struct sc_action_kind {
    const char *name;
    sc_parameter parameters[SC_MAX_PARAMETERS];
    bool variadic;          /* The one parameter is given once or more. */
    bool endless;           /* The kind has no duration, so it must be outermost. */
    bool builds;            /* The kind is no part itself: reading its argument adds the part that it stands for. */
    bool reverses_to_child; /* The part's reverse is its child. */
    bool calls;             /* The first word is a callback. */
    bool snaps;             /* When the duration is 0, viewers must jump to the result. */
    bool restores;          /* The kind's own `finish` does something. */
    bool sequential;        /* The children follow one another, so they can share their state. */
    bool repeats;           /* The first word says how often the child is played. */
    uint16_t option;
    uint32_t state_size; /* A part needs this many words of state for itself. */

    /* `close` checks the arguments together once they are read, and works out the duration if that is not one of
     * them. */
    bool (*close)(sc_builder *builder, sc_error *err);
    sc_reverser *reverse; /* A kind without a reverse leaves this NULL. */
    /* `fits` answers for the children too. Without it, the part fits any node that its children fit. */
    bool (*fits)(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind, sc_error *err);

    void (*start)(sc_play *play, const sc_part *part); /* `start` calls no callback. */
    sc_seek *seek;
    /* `finish` calls no callback, and is harmless if called twice. */
    void (*finish)(sc_play *play, const sc_part *part);
    /* After a seek, `current` returns the child that later seeks may go straight to while the time stays inside it, and
     * adds that child's start to *origin. It returns the part itself if that must see those seeks, and NULL if every
     * seek must come from the top. */
    const sc_part *(*current)(const sc_play *play, const sc_part *part, double *origin);
    /* `plan` adds what `seek` does to a plan, if it can (plan.h). */
    bool (*plan)(struct sc_plan *plan, const sc_part *part);
} sc_action_kind;

/* Each table ends with an entry that has no name. */
extern const sc_action_kind sc_motion_kinds[], sc_property_kinds[], sc_tween_kinds[], sc_flipbook_kinds[],
    sc_instant_kinds[], sc_composite_kinds[], sc_repeat_kinds[], sc_wrapper_kinds[], sc_ease_kinds[], sc_follow_kinds[],
    sc_along_kinds[], sc_sound_kinds[];

/* Returns the kind, or NULL with an error that suggests the nearest name. */
const sc_action_kind *sc_action_kind_find(const char *name, sc_error *err);
bool sc_part_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind, sc_error *err);
/* These two retain or release each callback among the words. */
void sc_parts_retain(const sc_part *parts, size_t count, const sc_word *words);
void sc_parts_release(const sc_part *parts, size_t count, const sc_word *words);

#define SC_EACH_PART(child, part)                                                                                      \
    for (const sc_part *(child) = (part) + 1; (child) < (part) + (part)->size; (child) += (child)->size)
