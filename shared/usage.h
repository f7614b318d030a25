/* Turns a program's option table into help text, a man page or shell completion. `--help=FORM` prints each, and `make
 * install` installs them. */
#pragma once

#include "shared/options.h"

/* Prints the form "text", "man", "bash" or "zsh" on stdout. Returns false for any other form. */
bool sc_usage_print(const sc_program *program, const char *form);
