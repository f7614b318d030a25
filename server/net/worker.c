#include "server/net/worker.h"

#include <signal.h>
#include <utlist.h>

#include "shared/memory.h"

struct sc_worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    sc_job *waiting, *done;
    bool busy, stopping;
    void (*work)(void *context, sc_job *jobs);
    void *context;
};

int sc_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

static void *run_jobs(void *argument) {
    sc_worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopping) {
        sc_job *jobs = worker->waiting;
        if (!jobs) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        worker->waiting = NULL;
        worker->busy = true;
        pthread_mutex_unlock(&worker->lock);
        worker->work(worker->context, jobs);
        pthread_mutex_lock(&worker->lock);
        DL_CONCAT(worker->done, jobs);
        worker->busy = false;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

sc_worker *sc_worker_create(void (*work)(void *context, sc_job *jobs), void *context) {
    sc_worker *worker = SC_NEW(sc_worker);
    *worker = (sc_worker){
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .work = work, .context = context};
    if (sc_thread_start(&worker->thread, run_jobs, worker) == 0) return worker;
    free(worker);
    return NULL;
}

void sc_worker_destroy(sc_worker *worker) {
    if (!worker) return;
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    free(worker);
}

void sc_worker_submit(sc_worker *worker, sc_job *job) {
    pthread_mutex_lock(&worker->lock);
    DL_APPEND(worker->waiting, job);
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

sc_job *sc_worker_collect(sc_worker *worker, bool wait) {
    pthread_mutex_lock(&worker->lock);
    while (wait && (worker->waiting || worker->busy)) pthread_cond_wait(&worker->changed, &worker->lock);
    sc_job *done = worker->done;
    worker->done = NULL;
    pthread_mutex_unlock(&worker->lock);
    return done;
}
