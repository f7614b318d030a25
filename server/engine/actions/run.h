/* One run by itself: its memory and its clock. Which node has it, and when its turn comes, is the manager's matter. */
#pragma once

#include "server/engine/actions/play.h"
#include "server/engine/actions/shapes.h"

sc_run *sc_run_create(sc_shapes *shapes, sc_action *action, sc_tag tag);
void sc_run_destroy(sc_run *run);
/* The memory that would be freed with it. */
size_t sc_run_bytes(const sc_run *run);
/* Made if need be. */
sc_run_extra *sc_run_extend(sc_run *run);
bool sc_run_has_tag(const sc_run *run, sc_tag tag);

static inline const sc_word *sc_run_words(const sc_run *run) {
    return run->flags & SC_RUN_OWN_WORDS ? run->state + run->action->parts->state_size : run->action->words;
}

/* Turns the play to a run. All the functions below act on that one. */
static inline void sc_play_load(sc_play *play, sc_run *run) {
    play->run = run;
    play->state = run->state;
    play->words = sc_run_words(run);
}

void sc_play_start(sc_play *play);
/* Puts back what blink and animate found. */
void sc_play_finish(sc_play *play);
/* Seeks to the end of the action or, if it has none, of its lap. */
void sc_play_seek_end(sc_play *play);
/* Seeks to the run's time from the top of the tree. True if that is its end. */
bool sc_play_seek(sc_play *play);

/* Adds to the run's time. The sum is compensated: a plain one would be past the slack within the hour. */
static inline void sc_run_advance(sc_run *run, double dt) {
    if (run->extra) dt *= run->extra->speed;
    double step = dt - run->excess, time = run->time + step;
    run->excess = (float)((time - run->time) - step);
    run->time = time;
}

/* The short cut that nearly every step takes: while the time is well inside the part that the last seek ended in, the
 * sequences and laps around it have nothing to do. False, with nothing done, if it is not. */
static inline bool sc_play_seek_current(sc_play *play) {
    const sc_run *run = play->run;
    const sc_part *part = &run->action->parts[run->current];
    double local = run->time - run->origin, margin = 4 * sc_slack(run->time);
    if (!(local > margin && local + margin < sc_play_duration(play, part))) return false;
    sc_part_seek(play, part, local);
    return true;
}
