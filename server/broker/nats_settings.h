/* Reads the flags that name a broker: its URLs, the show and the credentials. */
#pragma once

#include <nats/nats.h>

#include "shared/error.h"

enum { SC_MAX_SHOW_BYTES = 64 };

typedef struct {
    const char *url;         /* Several may be given, separated by commas. */
    const char *show;        /* Shows with different names can share a broker. NULL means "main". */
    const char *credentials; /* This file is a NATS .creds file, or holds USER:PASSWORD or a token. It may be NULL. */
} sc_nats_settings;

/* Checks what can be checked without opening a file or a socket. */
bool sc_nats_check(const sc_nats_settings *settings, sc_error *err);

/* Gives libnats the URLs and the credentials. Returns the brokers' hosts as text for the log, which the caller frees,
 * or NULL on failure. */
char *sc_nats_apply_settings(natsOptions *options, const sc_nats_settings *settings, sc_error *err);
