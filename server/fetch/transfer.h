/* A transfer is one request in libcurl's terms: its URL, method, headers and body, and the rules for TLS and
 * redirects. */
#pragma once

#include <curl/curl.h>

#include "server/fetch/fetcher.h"

typedef struct {
    CURL *handle;
    CURLU *url;
    struct curl_slist *headers;
    char error[CURL_ERROR_SIZE];
} sc_transfer;

/* Checks the request and copies it. The transfer must not move afterwards, and must be finished even if this fails. */
bool sc_transfer_init(sc_transfer *transfer, const sc_fetch_request *request, sc_error *err);
void sc_transfer_finish(sc_transfer *transfer);
