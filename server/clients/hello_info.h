/* What a hello says about its sender, kept in one allocation. */
#pragma once

#include "protocol/messages.h"

/* Text that the hello left out is "". */
typedef struct {
    const char *peer, *screen, *key, *token, *device, *version;
    uint32_t width, height;
    bool preview;
    size_t param_count;
    sc_param params[];
} sc_hello_info;

/* Release the result with free(). */
sc_hello_info *sc_hello_info_create(const sc_msg_hello *hello, const char *peer);
