#pragma once

#include "shared/error.h"

/* Says what is wrong with a certificate and its key, which libwebsockets would not. */
bool sc_tls_check(const char *certificate_path, const char *key_path, sc_error *err);
