/* The control token. Only its hash is kept, so comparing takes the same time whatever is offered. */
#pragma once

#include <stdint.h>

#include "shared/error.h"

typedef struct {
    bool known; /* if not, nothing matches */
    uint8_t hash[32];
} sc_token;

/* From the file, else SCENECAST_TOKEN, else the state folder, else new: that one is kept in the folder or, with none,
 * logged. The file and the folder may be NULL. */
bool sc_token_find(sc_token *token, const char *file, const char *state_folder, sc_error *err);
bool sc_token_matches(const sc_token *token, const char *text, size_t size);
