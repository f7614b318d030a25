/* What a program's option table is turned into. `--help=FORM` prints each, and `make install` keeps them. */
#pragma once

#include "shared/options.h"

/* On stdout. The forms are "text", "man", "bash" and "zsh"; false for any other. */
bool sc_usage_print(const sc_program *program, const char *form);
