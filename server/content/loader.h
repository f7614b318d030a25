/* Threads that read files, so that the tick never does. Unlike sc_worker, which hands back a batch at a time, a loader
 * hands back each job as soon as it is done. Only the tick's thread may call these functions. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Make a job the first member of a struct of your own, which `finish` frees. */
typedef struct sc_load_job sc_load_job;
struct sc_load_job {
    void (*work)(sc_load_job *job);   /* This runs on one of the loader's threads, unless the job is cancelled first. */
    void (*finish)(sc_load_job *job); /* This always runs afterwards, on the tick's thread. */
    atomic_bool cancelled;            /* Set this when nobody wants the result any more. */
    sc_load_job *prev, *next;
};

typedef struct sc_loader sc_loader;

/* Threads are started when there is work for them, up to that many. */
sc_loader *sc_loader_create(size_t max_threads);
/* Cancels and finishes the jobs that are left. Accepts NULL. */
void sc_loader_destroy(sc_loader *loader);

/* Jobs are started in the order of their submission. The caller bounds their number. */
void sc_loader_submit(sc_loader *loader, sc_load_job *job);
/* Waits until the work of every job is done. */
void sc_loader_wait(sc_loader *loader);
/* Finishes the jobs whose work is done. */
void sc_loader_poll(sc_loader *loader);
