/* Loads the server's certificate and key. */
#pragma once

#include <openssl/ssl.h>

#include "shared/error.h"

/* Returns a context for non-blocking sockets, or NULL with an error that says which file is faulty, and how. */
SSL_CTX *sc_tls_load(const char *certificate_path, const char *key_path, sc_error *err);
