/* A run is an action in progress on a node. A play is the context that its parts get while they are started, sought or
 * finished. */
#pragma once

#include "server/engine/actions.h"
#include "server/engine/actions/part.h"
#include "server/engine/node.h"

enum {
    SC_RUN_FRESH = 1,      /* The run's first step is still to come. */
    SC_RUN_BUSY = 2,       /* The run is being sought, so it cannot be freed. */
    SC_RUN_OVER = 4,       /* The run was stopped or has completed. */
    SC_RUN_CHAINED = 8,    /* A callback started the run, which is not yet past its first step. */
    SC_RUN_WAITS = 16,     /* The run is too far down a chain of such runs to be stepped in this tick. */
    SC_RUN_FINISHING = 32, /* The run's own callback has asked for its end. */
    SC_RUN_OWN_WORDS = 64, /* `action` is a shape, and the words follow the state. */
    SC_RUN_PLANNED = 128,  /* The current part has a plan. */
};

/* These fields are allocated apart, because most runs need none of them. */
typedef struct {
    double speed;
    sc_run_listener *listener;
    sc_tag tag;
    char text[];
} sc_run_extra;

/* A run is one block of memory, so that a step reads only a few neighbouring cache lines of it. */
typedef struct {
    sc_action *action;
    sc_run_extra *extra;
    double time;   /* Under `forever`, this is the time within the lap. */
    double origin; /* The current part began at this time. Infinity makes the next step start from the top. */
    float excess;  /* Rounding has added this much to `time`. */
    uint16_t current, flags;
    uint32_t index, serial;
    uint32_t next, prev; /* These link the node's runs. The first run's `prev` is the last run. */
    sc_word state[];
} sc_run;

/* This is what is left of a tick's budget for laps, in parts. The first few laps of each step are free. */
typedef struct {
    int64_t counted, endless;
    bool reported;
} sc_lap_budget;

struct sc_play {
    sc_node_table *table; /* This is the target's table, or the spare if the target was removed. */
    uint32_t slot;
    uint32_t laps; /* This counts the laps taken in this step. */
    const sc_word *words;
    sc_word *state;
    sc_run *run;
    sc_node_id node;
    sc_engine *engine;
    sc_node_table *spare;
    sc_lap_budget *budget;
    bool ended;        /* An endless part has nothing more to do. */
    bool just_removed; /* remove_self has stopped the run, and only calls have come since. */
};

/* Sets the node that the play acts on, or finds the same node again after a callback. */
static inline void sc_play_set_target(sc_play *play, sc_node_id id) {
    const sc_node *node = sc_engine_node(play->engine, id);
    play->node = id;
    play->table = node ? sc_node_table_of(node) : play->spare;
    play->slot = node ? node->slot : SC_ROOT;
}

/* Returns whether the run was stopped. A part checks this after seeking any child, and then returns at once. */
static inline bool sc_play_stopped(const sc_play *play) { return play->run->flags & SC_RUN_OVER; }

/* Makes the next step start from the top, and ask each kind for its `current` again. */
static inline void sc_play_forget_current(const sc_play *play) { play->run->origin = INFINITY; }

static inline const sc_word *sc_play_words(const sc_play *play, const sc_part *part) {
    return play->words + part->words;
}
static inline void *sc_play_state(const sc_play *play, const sc_part *part) { return play->state + part->state; }
static inline double sc_play_duration(const sc_play *play, const sc_part *part) {
    return play->words[part->duration].number;
}
static inline double sc_play_progress(const sc_play *play, const sc_part *part, double time) {
    double duration = sc_play_duration(play, part);
    return duration > 0 ? time / duration : 1;
}

static inline double sc_play_get(const sc_play *play, sc_channel channel) {
    return sc_node_table_get(play->table, play->slot, channel);
}
/* Every value that an action writes passes through this clamp, which also turns NaN into a number. */
static inline double sc_bounded(double value) { return sc_clamp(value, -SC_MAX_AMOUNT, SC_MAX_AMOUNT); }
static inline void sc_play_set(const sc_play *play, sc_channel channel, double value) {
    sc_node_table_set(play->table, play->slot, channel, sc_bounded(value));
}
static inline double sc_level(double value) { return (int)sc_clamp(value, 0, 255); }
static inline void sc_play_set_level(const sc_play *play, sc_channel channel, double value) {
    sc_node_table_set(play->table, play->slot, channel, sc_level(value));
}
/* Interpolates, and gives exactly `to` at progress 1. */
static inline double sc_between(double from, double to, double progress) {
    return progress == 1 ? to : from + (to - from) * progress;
}

static inline void sc_part_start(sc_play *play, const sc_part *part) {
    if (part->kind->start) part->kind->start(play, part);
}
static inline void sc_part_seek(sc_play *play, const sc_part *part, double time) { part->seek(play, part, time); }
static inline void sc_part_finish(sc_play *play, const sc_part *part) {
    if (part->flags & SC_PART_RESTORES) part->kind->finish(play, part);
}

/* Returns a child's local time, moved to its end or its start if it is within the slack of either. */
static inline double sc_settle(double time, double origin, double duration) {
    double local = time - origin, slack = sc_slack(origin + duration);
    return fabs(local - duration) <= slack ? duration : fabs(local) <= slack ? 0 : local;
}

/* These two serve the kinds that have one child and nothing of their own to start or finish. */
void sc_start_child(sc_play *play, const sc_part *part);
void sc_finish_child(sc_play *play, const sc_part *part);

/* These two serve the kinds that take no time and have one word of state. An instant is due at its first seek after
 * each start. */
void sc_start_instant(sc_play *play, const sc_part *part);
bool sc_instant_is_due(const sc_play *play, const sc_part *part);
/* Calls the part's callback, and finds the node again. */
void sc_play_call(sc_play *play, const sc_part *part, bool timed, double progress);
/* Returns whether the part is a `call`. */
bool sc_part_is_call(const sc_part *part);
/* Returns the run's rate if the part is a `speed`, and otherwise NULL. */
const sc_word *sc_part_rate(const sc_part *part, const sc_word *words);
