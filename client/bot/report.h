/* A run's results, for people and for programs. */
#pragma once

#include <stdio.h>

#include "client/bot/tally.h"

void sc_report_print_summary(const sc_tally *tally, FILE *out);
/* False, with errno set, if it cannot be written. */
bool sc_report_write_json(const sc_tally *tally, FILE *out);
/* No errors, no desyncs, and valid. */
bool sc_report_passed(const sc_tally *tally);
