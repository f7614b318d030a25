#include "server/process/token.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "shared/file.h"
#include "shared/log.h"
#include "shared/memory.h"
#include "shared/text.h"

enum { MAX_TOKEN_BYTES = 1024, NEW_TOKEN_BYTES = 20 };

static bool hash_token(sc_api_token *token, sc_bytes text, const char *source, sc_error *err) {
    if (!text.size) return sc_fail(err, "the %s token in %s is empty", token->role, source);
    if (text.size > MAX_TOKEN_BYTES)
        return sc_fail(err, "the %s token in %s is over %d bytes", token->role, source, MAX_TOKEN_BYTES);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return sc_fail(err, "the %s token in %s must be one line of ASCII, to fit in a header", token->role,
                           source);
    token->known = SHA256(text.data, text.size, token->hash) != NULL;
    return true;
}

static bool set_token(sc_api_token *token, sc_bytes text, const char *source, sc_error *err) {
    sc_buffer *tidy = sc_text_tidy(text);
    bool good = hash_token(token, sc_buffer_bytes(tidy), source, err);
    sc_buffer_release(tidy);
    return good;
}

static bool read_token_file(sc_api_token *token, const char *path, sc_error *err) {
    sc_buffer *file = sc_file_read(path, 4 * MAX_TOKEN_BYTES, err);
    if (!file) return sc_fail_within(err, "the %s token", token->role);
    bool good = set_token(token, sc_buffer_bytes(file), path, err);
    sc_buffer_release(file);
    return good;
}

/* Makes a random token and saves it at `path`, or logs it if `path` is NULL. */
static bool generate(sc_api_token *token, const char *path, sc_error *err) {
    uint8_t random[NEW_TOKEN_BYTES];
    char text[2 * NEW_TOKEN_BYTES + 2];
    if (RAND_bytes(random, sizeof random) != 1) return sc_fail(err, "no random numbers for a control token");
    for (size_t i = 0; i < sizeof random; i++) snprintf(text + 2 * i, 4, "%02x\n", random[i]);
    sc_bytes line = {(const uint8_t *)text, strlen(text)};
    if (path && !sc_file_replace_durably(path, line, 0600, err)) return false;
    if (!path) sc_log_info("control token: %.*s", 2 * NEW_TOKEN_BYTES, text);
    return set_token(token, line, "memory", err);
}

/* The state folder's token is the server's own, so a damaged one is replaced. A file that the user names is not. */
static bool read_or_replace(sc_api_token *token, const char *path, sc_error *err) {
    sc_error fault;
    if (read_token_file(token, path, &fault)) return true;
    char *aside = sc_file_set_aside(path, err);
    if (!aside) return false;
    sc_error_set(&token->damage, "%s; it was set aside as %s, and a new token was made", fault.message, aside);
    sc_log_error("%s", token->damage.message);
    free(aside);
    return generate(token, path, err);
}

/* Leaves the token unknown if neither the file nor the environment variable gives one. */
static bool take_given(sc_api_token *token, const char *file, const char *variable, sc_error *err) {
    if (file) return read_token_file(token, file, err);
    const char *given = getenv(variable);
    return !given || !*given || set_token(token, (sc_bytes){(const uint8_t *)given, strlen(given)}, variable, err);
}

bool sc_token_find_editor(sc_api_token *token, const char *file, const sc_api_token *control, sc_error *err) {
    token->role = "editor";
    if (!take_given(token, file, "SCENECAST_EDITOR_TOKEN", err)) return false;
    return !token->known || memcmp(token->hash, control->hash, sizeof token->hash) != 0 ||
           sc_fail(err, "the editor token is the same as the control token, so it would open everything");
}

bool sc_token_find(sc_api_token *token, const char *file, const char *state_folder, sc_error *err) {
    token->role = "control";
    if (!take_given(token, file, "SCENECAST_TOKEN", err)) return false;
    if (token->known) return true;
    if (!state_folder) return generate(token, NULL, err);
    char *path = sc_format("%s/token", state_folder);
    bool good = access(path, F_OK) == 0 ? read_or_replace(token, path, err) : generate(token, path, err);
    if (good) sc_log_info("the control token is in %s", path);
    free(path);
    return good;
}

bool sc_token_matches(const sc_api_token *token, const char *text, size_t size) {
    uint8_t hash[sizeof token->hash];
    return token->known && SHA256((const uint8_t *)text, size, hash) &&
           CRYPTO_memcmp(hash, token->hash, sizeof hash) == 0;
}

bool sc_token_offered(const sc_request *request, sc_bytes *text) {
    static const char scheme[] = "Bearer ";
    const char *token = sc_request_about(request)->authorization;
    if (strncasecmp(token, scheme, strlen(scheme)) != 0) return false;
    token += strlen(scheme) + strspn(token + strlen(scheme), " ");
    *text = (sc_bytes){(const uint8_t *)token, strlen(token)};
    while (text->size && token[text->size - 1] == ' ') text->size--;
    return true;
}

void sc_token_refuse(sc_request *request) {
    sc_request_refuse(request, 401, "WWW-Authenticate: Bearer\r\n", "%s",
                      sc_token_offered(request, &(sc_bytes){0}) ? "the token is wrong"
                                                                : "this needs the header Authorization: Bearer TOKEN");
}
