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
    SC_PART_REWINDS = 1,  /* it may move its children's time backwards */
    SC_PART_REWOUND = 2,  /* it is under such a part, so children that it has passed keep their state */
    SC_PART_RESTORES = 4, /* finishing it, or a part under it, does something */
};

/* Has no padding, so that parts can be compared as bytes. */
struct sc_part {
    const struct sc_action_kind *kind;
    sc_seek *seek;              /* the kind's, or one that suits this part better */
    uint32_t size;              /* in parts: itself and all under it. Its first child is the next part */
    uint32_t previous;          /* how far back its previous sibling is, or 0 */
    uint32_t duration;          /* the index of a word; an endless part has none */
    uint32_t begins;            /* likewise its time in a sequence, unless it is first there */
    uint32_t words, word_count; /* its own numbers */
    uint32_t state,
        state_size;  /* in a run's state: where its own begins, and the words that it takes with its children */
    uint32_t option; /* the kind's to use */
    uint32_t flags;
};

struct sc_action {
    uint32_t references;
    uint32_t runs; /* that hold it, so that its memory is counted once */
    uint32_t word_count;
    uint16_t depth;
    bool calls;            /* some of its words are callbacks */
    bool picky;            /* some of its parts do not fit every node */
    sc_word *words;        /* after the parts; NULL in a shape */
    struct sc_plan *plans; /* by part; only in a shape */
    sc_part parts[];
};

/* Reads one argument, which is nil if it was left out, into the part that is open. */
typedef bool sc_reader(sc_builder *builder, const sc_value *value, sc_error *err);

/* Turns the open part, a copy of `part` without its children, into the reverse of `part`. */
typedef bool sc_reverser(sc_builder *builder, const sc_action *source, const sc_part *part, sc_error *err);

typedef struct {
    const char *name;
    sc_reader *read;
} sc_parameter;

enum { SC_MAX_PARAMETERS = 7 };

/* To add a kind, add one of these to the table of the file where it belongs. Only `name` is required. */
typedef struct sc_action_kind {
    const char *name;
    sc_parameter parameters[SC_MAX_PARAMETERS];
    bool variadic; /* its one parameter is given once or more */
    bool endless;  /* it has no duration, so it must be outermost */
    bool builds;   /* it is no part itself: reading its argument adds the part that it stands for */
    bool undone;   /* its reverse is its child */
    bool calls;    /* its first word is a callback */
    bool snaps;    /* with no duration, viewers must jump to its result */
    bool restores; /* its own `finish` does something */
    bool in_turn;  /* its children follow one another, so they can use the same state */
    bool repeats;  /* its first word says how often its child is played */
    uint16_t option;
    uint32_t state_size; /* words of its own */

    /* Once its arguments are read: checks them together, and works out its duration if that is not one of them. */
    bool (*close)(sc_builder *builder, sc_error *err);
    sc_reverser *reverse; /* NULL: it has none */
    /* Answers for its children too. NULL: it fits any node that they do. */
    bool (*fits)(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind, sc_error *err);

    void (*start)(sc_play *play, const sc_part *part); /* calls no callback */
    sc_seek *seek;
    void (*finish)(sc_play *play, const sc_part *part); /* calls no callback, and does no harm if called twice */
    /* After a seek: the child that every seek goes straight to while the time stays inside it. Adds its start to
     * *origin. The part itself if it must see those seeks, and NULL if every one must come from the top. */
    const sc_part *(*current)(const sc_play *play, const sc_part *part, double *origin);
    /* Adds what `seek` does to a plan, if it can (plan.h). */
    bool (*plan)(struct sc_plan *plan, const sc_part *part);
} sc_action_kind;

/* Each ends with an entry that has no name. */
extern const sc_action_kind sc_motion_kinds[], sc_property_kinds[], sc_tween_kinds[], sc_flipbook_kinds[],
    sc_instant_kinds[], sc_composite_kinds[], sc_repeat_kinds[], sc_wrapper_kinds[], sc_ease_kinds[], sc_follow_kinds[];

/* NULL, with an error that suggests the nearest name, if there is none. */
const sc_action_kind *sc_action_kind_find(const char *name, sc_error *err);
bool sc_part_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind, sc_error *err);
/* Take or give up a reference to each callback among the words. */
void sc_parts_retain(const sc_part *parts, size_t count, const sc_word *words);
void sc_parts_release(const sc_part *parts, size_t count, const sc_word *words);

#define SC_EACH_PART(child, part)                                                                                      \
    for (const sc_part *(child) = (part) + 1; (child) < (part) + (part)->size; (child) += (child)->size)
