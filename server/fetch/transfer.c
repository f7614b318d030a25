#include "server/fetch/transfer.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "shared/memory.h"
#include "shared/version.h"

enum { MAX_REDIRECTS = 10, CONNECT_TIMEOUT_S = 30, STALL_TIMEOUT_S = 60 };

static bool is_http_token(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || (*end && strchr("!#$%&'*+-.^_`|~", *end))) end++;
    return end > text && !*end;
}

/* The messages leave the URL out, because it may hold a key. */
static bool set_url(sc_transfer *transfer, const char *text, sc_error *err) {
    bool secure = strncasecmp(text, "https://", 8) == 0;
    if (!secure && strncasecmp(text, "http://", 7) != 0)
        return sc_fail(err, "the URL must start with http:// or https://");
    CURLUcode fault = curl_url_set(transfer->url, CURLUPART_URL, text, CURLU_URLENCODE | CURLU_ALLOW_SPACE);
    if (fault) return sc_fail(err, "the URL is malformed: %s", curl_url_strerror(fault));
    curl_easy_setopt(transfer->handle, CURLOPT_CURLU, transfer->url);
    curl_easy_setopt(transfer->handle, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
    curl_easy_setopt(transfer->handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(transfer->handle, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    return true;
}

static bool set_method_and_body(CURL *handle, const sc_fetch_request *request, sc_error *err) {
    const sc_bytes *body = &request->body;
    const char *given = request->method ? request->method : body->data ? "POST" : "GET";
    char method[32] = "";
    if (!is_http_token(given) || strlen(given) >= sizeof method)
        return sc_fail(err, "'%.40s' is not an HTTP method, such as GET or POST", given);
    for (size_t i = 0; given[i]; i++) method[i] = (char)toupper((unsigned char)given[i]);
    if (!strcmp(method, "GET") || !strcmp(method, "HEAD")) {
        curl_easy_setopt(handle, CURLOPT_NOBODY, (long)!strcmp(method, "HEAD"));
        return !body->data || sc_fail(err, "a %s request has no body", method);
    }
    if (body->data || !strcmp(method, "POST") || !strcmp(method, "PUT")) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, body->data ? (const char *)body->data : "");
    }
    if (!strcmp(method, "POST")) return true;
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    /* libcurl would repeat this method at the new URL, without the body, and even after "303 See Other". */
    curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 0L);
    return true;
}

static bool set_headers(sc_transfer *transfer, const sc_fetch_request *request, sc_error *err) {
    /* This empty header keeps libcurl from waiting a second for "100 Continue". */
    transfer->headers = curl_slist_append(NULL, "Expect:");
    for (const sc_fetch_header *header = request->headers; header < request->headers + request->header_count;
         header++) {
        if (!is_http_token(header->name)) return sc_fail(err, "'%.100s' is not a header's name", header->name);
        if (strpbrk(header->value, "\r\n")) return sc_fail(err, "the header %s holds a line break", header->name);
        char *line = sc_format("%s%s%s", header->name, *header->value ? ": " : ";", header->value);
        transfer->headers = curl_slist_append(transfer->headers, line);
        free(line);
    }
    curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
    return true;
}

/* Parsing the system's bundle of certificates would hold up the tick for each connection. From the hashed folder,
 * OpenSSL reads only the one that it needs. */
static void set_trusted_certificates(CURL *handle) {
    const char *file = getenv("SSL_CERT_FILE"), *folder = getenv("SSL_CERT_DIR");
    char *default_folder = NULL;
    curl_easy_getinfo(handle, CURLINFO_CAPATH, &default_folder);
    if (folder) curl_easy_setopt(handle, CURLOPT_CAPATH, folder);
    if (file || folder || default_folder) curl_easy_setopt(handle, CURLOPT_CAINFO, file);
}

static int close_on_exec(void *context, curl_socket_t socket, curlsocktype purpose) {
    (void)context, (void)purpose;
    return fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

bool sc_transfer_init(sc_transfer *transfer, const sc_fetch_request *request, sc_error *err) {
    *transfer = (sc_transfer){.handle = curl_easy_init(), .url = curl_url()};
    CURL *handle = transfer->handle;
    if (!handle || !transfer->url) return sc_fail(err, "libcurl cannot start");
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "scenecast/" SC_VERSION);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, close_on_exec);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* A transfer that ends does not wait for its DNS lookup. */
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, SC_MAX((long)(request->timeout_s * 1000), 1L));
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    if (request->save_name) {
        curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)STALL_TIMEOUT_S);
    }
    set_trusted_certificates(handle);
    return set_url(transfer, request->url, err) && set_method_and_body(handle, request, err) &&
           set_headers(transfer, request, err);
}

void sc_transfer_finish(sc_transfer *transfer) {
    curl_easy_cleanup(transfer->handle);
    curl_url_cleanup(transfer->url);
    curl_slist_free_all(transfer->headers);
}
