#include "client/view/identity.h"

#include <SDL.h>
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/core/user_folder.h"
#include "protocol/asset.h"
#include "shared/file.h"
#include "shared/log.h"
#include "shared/memory.h"
#include "shared/text.h"

enum { MAX_KEY_BYTES = 4096 };

static bool create_key(const char *path, sc_error *err) {
    sc_asset_id random;
    char hex[SC_ASSET_HEX_SIZE];
    if (getentropy(&random, sizeof random) != 0) return sc_fail(err, "no random numbers: %s", strerror(errno));
    sc_asset_id_to_hex(random, hex);
    return sc_file_replace(path, (sc_bytes){(const uint8_t *)hex, strlen(hex)}, 0600, err);
}

/* The folder is locked, so that viewers that start together for the first time agree on one key. */
static sc_buffer *read_key(const char *folder, sc_error *err) {
    if (!sc_file_make_folder(folder, 0700, err)) return NULL;
    char *path = sc_format("%s/device-key", folder);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    sc_buffer *key = access(path, F_OK) == 0 || create_key(path, err) ? sc_file_read(path, MAX_KEY_BYTES, err) : NULL;
    if (lock >= 0) close(lock);
    free(path);
    return key;
}

char *sc_identity_secret(const sc_url *server) {
    sc_error err = {"neither XDG_STATE_HOME nor HOME is set"};
    char *folder = sc_user_folder("XDG_STATE_HOME", ".local/state"), secret[SC_ASSET_HEX_SIZE];
    sc_buffer *key = folder ? read_key(folder, &err) : NULL;
    free(folder);
    if (!key) {
        sc_log_info("this viewer will have a new uid each time that it joins: %s", err.message);
        return NULL;
    }
    sc_buffer_printf(key, " %s%s", server->authority, server->base);
    sc_asset_id_to_hex(sc_asset_id_of(key->data, key->size), secret);
    sc_buffer_release(key);
    return sc_copy_text(secret);
}

char *sc_identity_language(void) {
    SDL_Locale *locale = SDL_GetPreferredLocales();
    char *tag = NULL;
    if (locale && locale->language && strcmp(locale->language, "C") != 0 && strcmp(locale->language, "POSIX") != 0)
        tag = sc_format("%.8s%s%.8s", locale->language, locale->country ? "-" : "",
                        locale->country ? locale->country : "");
    SDL_free(locale);
    if (!tag || sc_text_valid(tag, strlen(tag))) return tag;
    free(tag);
    return NULL;
}
