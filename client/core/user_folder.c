#include "client/core/user_folder.h"

#include "shared/memory.h"

char *sc_user_folder(const char *variable, const char *in_home) {
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && *base == '/') return sc_format("%s/scenecast", base);
    return home && *home ? sc_format("%s/%s/scenecast", home, in_home) : NULL;
}
