#include "server/process/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "server/net/worker.h"
#include "shared/clock.h"
#include "shared/log.h"
#include "shared/memory.h"
#include "shared/options.h"

enum { QUIT_TIMEOUT_S = 10 };

struct sc_signals {
    pthread_t thread;
    sc_net *net;
    atomic_bool quit, reload, quit_seen, stopping;
};

static sigset_t our_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    return set;
}

void sc_signals_block(void) {
    sigset_t set = our_signals();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

/* A signal handler has no argument, so this says where to send the signals. It is NULL while no thread listens. */
static sc_signals *_Atomic listener;

/* The signals cannot stay blocked in the main thread, because the programs that a scene starts would inherit that. */
static void forward_signal(int number) {
    sc_signals *signals = listener;
    if (signals) pthread_kill(signals->thread, number);
}

static void start_forwarding(sc_signals *signals) {
    listener = signals;
    sigset_t set = our_signals();
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&set, number) == 1)
            sigaction(number, &(struct sigaction){.sa_handler = forward_signal, .sa_flags = SA_RESTART}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void *listen_for_signals(void *argument) {
    sc_signals *signals = argument;
    sigset_t set = our_signals();
    int64_t deadline_us = INT64_MAX;
    while (!signals->stopping) {
        bool quit_pending = signals->quit && !signals->quit_seen;
        if (quit_pending && sc_clock_monotonic_us() > deadline_us) {
            sc_log_error("the scene has held up the tick for %d seconds, so the server ends without tidying up",
                         QUIT_TIMEOUT_S);
            sleep(1); /* This gives the output thread time to write the log. */
            _exit(SC_EXIT_FAILURE);
        }
        int number = sigtimedwait(&set, NULL, quit_pending ? &(struct timespec){.tv_sec = 1} : NULL);
        if (number < 0) continue;
        if (number == SIGHUP)
            signals->reload = true;
        else if (!atomic_exchange(&signals->quit, true))
            deadline_us = sc_clock_monotonic_us() + QUIT_TIMEOUT_S * INT64_C(1000000);
        if (signals->net) sc_net_wake(signals->net);
    }
    return NULL;
}

sc_signals *sc_signals_start(sc_net *net) {
    sc_signals *signals = SC_NEW(sc_signals);
    signals->net = net;
    int failure = sc_thread_start(&signals->thread, listen_for_signals, signals);
    if (failure) {
        sc_log_error("cannot start a thread: %s", strerror(failure));
        exit(SC_EXIT_FAILURE);
    }
    start_forwarding(signals);
    return signals;
}

void sc_signals_stop(sc_signals *signals) {
    listener = NULL;
    signals->stopping = true;
    pthread_kill(signals->thread, SIGHUP);
    pthread_join(signals->thread, NULL);
    free(signals);
}

bool sc_signals_quit(sc_signals *signals) {
    if (signals->quit) signals->quit_seen = true;
    return signals->quit_seen;
}

bool sc_signals_take_reload(sc_signals *signals) { return signals->reload && atomic_exchange(&signals->reload, false); }
