/* Runs libcurl's transfers in the event loop. Their sockets and their timer share an epoll descriptor, which is the one
 * thing that the loop watches. */
#pragma once

#include <curl/curl.h>

#include "server/net/net.h"

typedef struct sc_curl_loop sc_curl_loop;

/* `ended` is called with each transfer that has ended, after it has been removed. */
sc_curl_loop *sc_curl_loop_create(sc_net *net, void (*ended)(CURL *transfer, CURLcode result), sc_error *err);
/* Remove every transfer first. Accepts NULL. */
void sc_curl_loop_destroy(sc_curl_loop *loop);

void sc_curl_loop_add(sc_curl_loop *loop, CURL *transfer);
void sc_curl_loop_remove(sc_curl_loop *loop, CURL *transfer);
