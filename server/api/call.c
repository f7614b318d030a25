#include "server/api/call.h"

#include <stdarg.h>
#include <stdio.h>

#include "shared/memory.h"
#include "shared/uri.h"

void sc_answer(const sc_api_call *call, const sc_response *response) {
    if (call->request) sc_request_respond(call->request, response);
}

void sc_answer_done(const sc_api_call *call) { sc_answer(call, &(sc_response){.status = 204}); }

void sc_answer_error(const sc_api_call *call, int status, const char *format, ...) {
    sc_error err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err.message, sizeof err.message, format, arguments);
    va_end(arguments);
    if (call->request) sc_request_refuse(call->request, status, NULL, "%s", err.message);
}

char *sc_attachment_headers(const char *name) {
    char *escaped = sc_uri_escape(name);
    char *headers = sc_format("Content-Disposition: attachment; filename*=UTF-8''%s\r\n"
                              "Content-Security-Policy: sandbox\r\n",
                              escaped);
    free(escaped);
    return headers;
}

sc_buffer *sc_answer_begin(void) {
    sc_buffer *out = sc_buffer_create(256);
    sc_json_open(out, NULL, '{');
    return out;
}

sc_buffer *sc_answer_begin_at(uint64_t tick) {
    sc_buffer *out = sc_answer_begin();
    sc_json_number(out, "tick", (double)tick);
    return out;
}

void sc_answer_send(const sc_api_call *call, int status, sc_buffer *out) {
    sc_buffer_append(out, "}\n", 2);
    sc_answer(call, &(sc_response){status, "application/json", .body = out});
    sc_buffer_release(out);
}
