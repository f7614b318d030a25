/* scenecast-server --init: a first scene with its editor set-up, from files that are linked into the server. */
#pragma once

#include "shared/error.h"

/* Each starter has a folder in examples/starters and a row in starter.c. */
#define SC_STARTER_NAMES "hello|game|kiosk|sign"

/* Writes a starter's files, creating the folder if needed, and prints what to run. `name` is one of SC_STARTER_NAMES,
 * or NULL for the first. Nothing is written if any of the files exists. */
bool sc_starter_write(const char *name, const char *folder, sc_error *err);
