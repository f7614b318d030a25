/* The lifetime of an HTTP request, and access to its head. */
#include "server/net/http.h"

#include <assert.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "server/net/verified_file.h"

sc_request *sc_request_create(sc_socket *socket) {
    sc_request *request = SC_NEW(sc_request);
    *request = (sc_request){.socket = socket, .head_text = sc_buffer_create(512), .file = -1};
    http_parser_init(&request->parser, HTTP_REQUEST);
    request->parser.data = request;
    return request;
}

sc_request *sc_request_create_local(const char *path, sc_local_responder *respond, void *context) {
    sc_request *request = sc_request_create(NULL);
    request->path = sc_copy_text(path);
    request->head = (sc_request_head){SC_GET, request->path, .query = "", .authorization = ""};
    request->held_by_handler = true;
    request->respond_locally = respond;
    request->context = context;
    return request;
}

static void destroy_if_unused(sc_request *request) {
    if (request->socket || request->held_by_handler) return;
    sc_buffer_release(request->head_text);
    sc_buffer_release(request->body);
    free(request->path);
    free(request->query);
    free(request);
}

void sc_request_release(sc_request *request) {
    request->held_by_handler = false;
    request->receive = NULL;
    destroy_if_unused(request);
}

void sc_request_abandon_body(sc_request *request) {
    sc_body_receiver *receive = request->receive;
    if (!receive) return;
    assert(request->socket);
    receive(request->context, request, (sc_bytes){0}, SC_BODY_FAILED);
    request->held_by_handler = false;
    request->receive = NULL;
}

void sc_request_detach(sc_socket *socket) {
    sc_request *request = socket->request;
    if (!request) return;
    sc_request_abandon_body(request);
    if (request->file >= 0) {
        close(request->file);
        sc_verified_file_release(request->verified);
        socket->net->descriptors--;
    }
    socket->request = NULL;
    request->socket = NULL;
    destroy_if_unused(request);
}

const sc_request_head *sc_request_about(const sc_request *request) { return &request->head; }

bool sc_request_connected(const sc_request *request) {
    return request->respond_locally || (request->socket && request->socket->state <= SC_SOCKET_HTTP);
}

static const char *next_string(const char *text) { return text + strlen(text) + 1; }

const char *sc_request_header(const sc_request *request, const char *name) {
    if (!request->head_complete) return NULL;
    const char *target = (const char *)request->head_text->data, *end = target + request->head_text->size;
    for (const char *header = next_string(target), *value; header < end && (value = next_string(header)) < end;
         header = next_string(value))
        if (strcasecmp(header, name) == 0) return value;
    return NULL;
}

bool sc_request_header_has(const sc_request *request, const char *name, const char *word) {
    const char *value = sc_request_header(request, name);
    return value && strcasestr(value, word);
}
