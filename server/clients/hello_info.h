/* What a hello says about its sender, kept in one allocation. */
#pragma once

#include "protocol/messages.h"

enum { SC_UID_SIZE = SC_ASSET_HEX_SIZE };

/* Text that the hello left out is "". */
typedef struct {
    const char *peer, *screen, *key, *token, *device, *version, *lang;
    char uid[SC_UID_SIZE]; /* This is a hash of the secret, which is not kept. */
    double density;
    uint32_t width, height;
    sc_feature_set features;
    bool preview;
    size_t param_count;
    sc_param params[];
} sc_hello_info;

/* Release the result with free(). */
sc_hello_info *sc_hello_info_create(const sc_msg_hello *hello, const char *peer);
/* Hashes a device's secret. Scenes store uids, so the way in which they are derived must never change. */
void sc_uid_derive(const char *secret, char uid[SC_UID_SIZE]);
