#pragma once

#include "shared/error.h"

/* Checks a certificate and its key. libwebsockets would refuse faulty ones without saying why. */
bool sc_tls_check(const char *certificate_path, const char *key_path, sc_error *err);
