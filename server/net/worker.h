/* A thread for what may block, so that the tick never does. Its user bounds the queue. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Make it the first member of a struct of your own. */
typedef struct sc_job {
    struct sc_job *prev, *next; /* a utlist */
} sc_job;

typedef struct sc_worker sc_worker;

/* `work` is called on the new thread with all the jobs that are waiting, in order. NULL if no thread can be made. */
sc_worker *sc_worker_create(void (*work)(void *context, sc_job *jobs), void *context);
/* Collect its jobs first. Accepts NULL. */
void sc_worker_destroy(sc_worker *worker);

void sc_worker_submit(sc_worker *worker, sc_job *job);
/* Hands back the jobs that are done, in order; with `wait`, once all of them are. */
sc_job *sc_worker_collect(sc_worker *worker, bool wait);
