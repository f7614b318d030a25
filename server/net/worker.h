/* A worker is a thread for jobs that may block, so that the tick never does. Its user must bound the queue. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts a thread that blocks every signal, leaving them to the main thread. Returns 0, or an errno value. */
int sc_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* To define a job, make this the first member of a struct. */
typedef struct sc_job {
    struct sc_job *prev, *next; /* These link the job into a utlist list. */
} sc_job;

typedef struct sc_worker sc_worker;

/* Starts a worker, or returns NULL if no thread can be made. The thread calls `work` with a list of all waiting jobs,
 * in order. */
sc_worker *sc_worker_create(void (*work)(void *context, sc_job *jobs), void *context);
/* Stops the worker. Collect its jobs first. Accepts NULL. */
void sc_worker_destroy(sc_worker *worker);

void sc_worker_submit(sc_worker *worker, sc_job *job);
/* Returns the list of finished jobs, in order. With `wait`, it first waits for all jobs to finish. */
sc_job *sc_worker_collect(sc_worker *worker, bool wait);
