/* The memory and the clock of one run. The action manager knows which node has the run, and when to step it. */
#pragma once

#include "server/engine/actions/plan.h"
#include "server/engine/actions/pool.h"
#include "server/engine/actions/shapes.h"

sc_run *sc_run_create(sc_pool *pool, sc_shapes *shapes, sc_action *action, sc_tag tag);
void sc_run_destroy(sc_pool *pool, sc_run *run);
/* Returns how much memory destroying the run would free. */
size_t sc_run_bytes(const sc_run *run);
/* Returns the run's extra fields, which are allocated if need be. */
sc_run_extra *sc_run_extend(sc_run *run);
bool sc_run_has_tag(const sc_run *run, sc_tag tag);

static inline const sc_word *sc_run_words(const sc_run *run) {
    return run->flags & SC_RUN_OWN_WORDS ? run->state + run->action->parts->state_size : run->action->words;
}

/* Sets the run that the play, and so every function below, acts on. */
static inline void sc_play_load(sc_play *play, sc_run *run) {
    play->run = run;
    play->state = run->state;
    play->words = sc_run_words(run);
}

void sc_play_start(sc_play *play);
/* Restores the values that blink and animate found. */
void sc_play_finish(sc_play *play);
/* Seeks to the end of the action or, if it has none, of its lap. */
void sc_play_seek_end(sc_play *play);
/* Seeks to the run's time from the top of the tree. Returns whether that is the run's end. */
bool sc_play_seek(sc_play *play);

/* Adds to the run's time. The sum is compensated: a plain one would be past the slack within the hour. */
static inline void sc_run_advance(sc_run *run, double dt) {
    if (run->extra) dt *= run->extra->speed;
    double step = dt - run->excess, time = run->time + step;
    run->excess = (float)((time - run->time) - step);
    run->time = time;
}

/* Nearly every step takes one of these fast paths. While the time is well inside the part where the last seek ended,
 * the sequences and laps around that part have nothing to do. Otherwise each function does nothing and returns
 * false. */

#define SC_MARGIN 1e-6

static inline bool sc_run_inside(const sc_run *run, double duration) {
    double local = run->time - run->origin;
    return local > SC_MARGIN && local < duration - SC_MARGIN;
}

/* Fills in a batch item's plan, state and progress. */
static inline bool sc_run_fill_plan_item(sc_run *run, sc_plan_item *item) {
    if (!(run->flags & SC_RUN_PLANNED)) return false;
    const sc_plan *plan = &run->action->plans[run->current];
    double duration = run->state[plan->duration].number;
    if (!sc_run_inside(run, duration)) return false;
    item->plan = plan;
    item->state = run->state;
    item->progress[0] = (run->time - run->origin) / duration;
    return true;
}

static inline bool sc_play_seek_current(sc_play *play) {
    const sc_run *run = play->run;
    const sc_part *part = &run->action->parts[run->current];
    if (!sc_run_inside(run, sc_play_duration(play, part))) return false;
    sc_part_seek(play, part, run->time - run->origin);
    return true;
}
