#include "server/content/loader.h"

#include <pthread.h>
#include <utlist.h>

#include "server/net/worker.h"
#include "shared/memory.h"

struct sc_loader {
    size_t max_threads, pending;
    SC_ARRAY(pthread_t) threads;

    pthread_mutex_t lock; /* The lock guards the fields below. */
    pthread_cond_t changed;
    sc_load_job *waiting, *done;
    SC_ARRAY(sc_load_job *) running;
    bool stopping;
};

/* The caller holds the lock, which is let go while the job runs. */
static void run_first_job(sc_loader *loader) {
    sc_load_job *job = loader->waiting;
    DL_DELETE(loader->waiting, job);
    SC_PUSH(loader->running, job);
    pthread_mutex_unlock(&loader->lock);
    if (!job->cancelled) job->work(job);
    pthread_mutex_lock(&loader->lock);
    SC_DROP(loader->running, job);
    DL_APPEND(loader->done, job);
    pthread_cond_broadcast(&loader->changed);
}

static void *run_jobs(void *context) {
    sc_loader *loader = context;
    pthread_mutex_lock(&loader->lock);
    while (loader->waiting || !loader->stopping) {
        if (loader->waiting)
            run_first_job(loader);
        else
            pthread_cond_wait(&loader->changed, &loader->lock);
    }
    pthread_mutex_unlock(&loader->lock);
    return NULL;
}

sc_loader *sc_loader_create(size_t max_threads) {
    sc_loader *loader = SC_NEW(sc_loader);
    *loader = (sc_loader){max_threads, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return loader;
}

void sc_loader_destroy(sc_loader *loader) {
    if (!loader) return;
    pthread_mutex_lock(&loader->lock);
    sc_load_job *job;
    DL_FOREACH(loader->waiting, job) job->cancelled = true;
    for (size_t i = 0; i < loader->running.count; i++) loader->running.items[i]->cancelled = true;
    loader->stopping = true;
    pthread_cond_broadcast(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
    for (size_t i = 0; i < loader->threads.count; i++) pthread_join(loader->threads.items[i], NULL);
    sc_loader_poll(loader);
    free(loader->running.items);
    free(loader->threads.items);
    free(loader);
}

static void start_thread(sc_loader *loader) {
    pthread_t thread;
    if (sc_thread_start(&thread, run_jobs, loader) == 0) SC_PUSH(loader->threads, thread);
}

void sc_loader_submit(sc_loader *loader, sc_load_job *job) {
    loader->pending++;
    if (loader->threads.count < SC_MIN(loader->pending, loader->max_threads)) start_thread(loader);
    pthread_mutex_lock(&loader->lock);
    DL_APPEND(loader->waiting, job);
    if (!loader->threads.count) run_first_job(loader); /* A late tick is better than a job that never ends. */
    pthread_cond_broadcast(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
}

void sc_loader_wait(sc_loader *loader) {
    pthread_mutex_lock(&loader->lock);
    while (loader->waiting || loader->running.count) pthread_cond_wait(&loader->changed, &loader->lock);
    pthread_mutex_unlock(&loader->lock);
}

void sc_loader_poll(sc_loader *loader) {
    if (!loader->pending) return;
    pthread_mutex_lock(&loader->lock);
    sc_load_job *done = loader->done, *job, *next;
    loader->done = NULL;
    pthread_mutex_unlock(&loader->lock);
    DL_FOREACH_SAFE(done, job, next) {
        loader->pending--;
        job->finish(job);
    }
}
