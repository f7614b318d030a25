#include "client/bot/workers.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/options.h"

typedef struct {
    pid_t pid;     /* This is 0 once the process has been collected. */
    FILE *results; /* The worker writes its results into this file in memory. */
} bot_worker;

static _Noreturn void work(sc_fleet_desc desc, FILE *out, const sigset_t *signals) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    /* SIGINT stays blocked. Ctrl-C reaches every process, and a worker must hear of it only once, from its parent. */
    sigprocmask(SIG_SETMASK, signals, NULL);
    sigprocmask(SIG_UNBLOCK, &term, NULL);
    sc_bot_results *results = sc_bot_results_create();
    sc_error err;
    if (!sc_fleet_run(&desc, results, &err)) sc_bot_results_error(results, 0, "%s", err.message);
    bool saved = sc_bot_results_save(results, out);
    fflush(NULL);
    _exit(saved ? SC_EXIT_OK : SC_EXIT_FAILURE);
}

static void signal_all(const bot_worker *workers, uint32_t count, int number) {
    for (uint32_t i = 0; i < count; i++)
        if (workers[i].pid > 0) kill(workers[i].pid, number);
}

/* Returns how many workers are still running. */
static uint32_t collect(bot_worker *workers, uint32_t count, sc_fleet_progress *board, sc_bot_results *results) {
    uint32_t running = 0;
    for (uint32_t i = 0; i < count; i++) {
        int status;
        if (workers[i].pid > 0 && waitpid(workers[i].pid, &status, WNOHANG) > 0) {
            workers[i].pid = 0;
            board[i].done = true;
            rewind(workers[i].results);
            if (status != 0 || !sc_bot_results_merge(results, workers[i].results))
                sc_bot_results_error(results, 0, "one of the bots' processes ended without a report");
        }
        running += workers[i].pid > 0;
    }
    return running;
}

static bool start(const sc_fleet_desc *desc, bot_worker *worker, const sigset_t *signals, sc_error *err) {
    int file = memfd_create("results", MFD_CLOEXEC);
    worker->results = file >= 0 ? fdopen(file, "w+") : NULL;
    if (!worker->results || (worker->pid = fork()) < 0)
        return sc_fail(err, "cannot start a process for the bots: %s", strerror(errno));
    if (!worker->pid) work(*desc, worker->results, signals);
    return true;
}

bool sc_workers_run(const sc_fleet_desc *desc, uint32_t count, sc_bot_results *results, sc_error *err) {
    size_t board_size = count * sizeof(sc_fleet_progress);
    sc_fleet_progress *board = mmap(NULL, board_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED) return sc_fail(err, "cannot share memory with other processes: %s", strerror(errno));
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    fflush(NULL);

    bot_worker *workers = sc_alloc(count, sizeof *workers);
    sc_fleet_desc share = *desc;
    share.share = (sc_fleet_share){0, count, board};
    bool started = true;
    for (; started && share.share.number < count; share.share.number++)
        started = start(&share, &workers[share.share.number], &signals, err);
    if (!started) signal_all(workers, count, SIGKILL);
    results->clients = desc->script.clients;
    results->seed = desc->script.seed;
    while (collect(workers, count, board, results)) {
        int number = sigwaitinfo(&signals, NULL);
        if (number == SIGINT || number == SIGTERM) signal_all(workers, count, SIGTERM);
    }
    for (uint32_t i = 0; i < count; i++)
        if (workers[i].results) fclose(workers[i].results);
    free(workers);
    munmap(board, board_size);
    return started;
}
