/* These functions report a run's results as text and as JSON. */
#pragma once

#include <stdio.h>

#include "client/bot/results.h"

void sc_report_print_summary(const sc_bot_results *results, FILE *out);
/* Returns false, with errno set, if the report cannot be written. */
bool sc_report_write_json(const sc_bot_results *results, FILE *out);
/* Returns whether the run was valid, with no errors and no desyncs. */
bool sc_report_passed(const sc_bot_results *results);
