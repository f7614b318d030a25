/* Keeps a stalled terminal or log collector from holding up the tick. While it runs, stdout and stderr lead to a worker
 * with a bounded queue, which drops whole lines once that is full and later says how many. */
#pragma once

typedef struct sc_output sc_output;

/* Starts the redirection, once per process; the result is freed at exit. If it cannot start, output stays direct.
 * --ticks does not use it, because it must lose no output. */
sc_output *sc_output_start(void);
/* Writes what is queued, for a second at most, and puts stdout and stderr back. Accepts NULL. */
void sc_output_stop(sc_output *output);
