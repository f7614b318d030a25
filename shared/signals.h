/* Signal settings that child processes do not inherit. */
#pragma once

#include <signal.h>

static inline void sc_signal_do_nothing(int number) { (void)number; }

/* Ignores a signal in this process only. SIG_IGN would be passed on to every program that a scene starts. */
static inline void sc_signal_ignore(int number) {
    sigaction(number, &(struct sigaction){.sa_handler = sc_signal_do_nothing, .sa_flags = SA_RESTART}, NULL);
}
