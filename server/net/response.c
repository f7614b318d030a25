/* The text of responses. */
#include "server/net/private.h"

#include "shared/json.h"

static const char *phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 204: return "No Content";
    case 308: return "Permanent Redirect";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 413: return "Content Too Large";
    case 422: return "Unprocessable Content";
    case 426: return "Upgrade Required";
    case 500: return "Internal Server Error";
    case 503: return "Service Unavailable";
    case 507: return "Insufficient Storage";
    default: return "Error";
    }
}

sc_buffer *sc_response_head(const sc_response *response, bool keep_alive) {
    sc_buffer *head = sc_buffer_create(512);
    sc_buffer_printf(head, "HTTP/1.1 %d %s\r\nCache-Control: %s\r\nX-Content-Type-Options: nosniff\r\n%s%s",
                     response->status, phrase(response->status), response->caching ? response->caching : "no-store",
                     keep_alive ? "" : "Connection: close\r\n", response->headers ? response->headers : "");
    if (response->media_type) sc_buffer_printf(head, "Content-Type: %s\r\n", response->media_type);
    return head;
}

sc_buffer *sc_response_error(const char *message) {
    sc_buffer *body = sc_buffer_create(128);
    sc_json_open(body, NULL, '{');
    sc_json_text(body, "error", message);
    sc_buffer_printf(body, "}\n");
    return body;
}
