/* Only the hash of a token is kept, so comparing takes the same time whatever is offered. */
#pragma once

#include "server/net/request.h"
#include "shared/error.h"

typedef struct {
    const char *role; /* Errors call it the "control" or the "editor" token. */
    bool known;       /* Nothing matches a token that is not known. */
    uint8_t hash[32];
    sc_error damage; /* This says what was done about a damaged token in the state folder, or is empty. */
} sc_api_token;

/* Takes the control token from the file, or else SCENECAST_TOKEN, or else the state folder. Failing those it makes a
 * new one, and saves it in the folder or logs it. The file and the folder may be NULL. */
bool sc_token_find(sc_api_token *token, const char *file, const char *state_folder, sc_error *err);
/* Takes the editor token from the file, which may be NULL, or else SCENECAST_EDITOR_TOKEN. There need not be one. */
bool sc_token_find_editor(sc_api_token *token, const char *file, const sc_api_token *control, sc_error *err);
bool sc_token_matches(const sc_api_token *token, const char *text, size_t size);

/* Finds the bearer token in a request's Authorization header. Returns false if it has none. */
bool sc_token_offered(const sc_request *request, sc_bytes *text);
/* Responds with 401, saying whether the token is wrong or missing. */
void sc_token_refuse(sc_request *request);
