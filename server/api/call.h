/* A call is an HTTP request as a route's handler sees it: authorised, with its body read and parsed. */
#pragma once

#include "server/api/json.h"
#include "server/net/request.h"
#include "shared/json.h"

/* A handler borrows all of the call, and answers it exactly once. */
typedef struct {
    struct sc_api *api;
    uint64_t id;
    sc_request *request; /* This is NULL if the call was made from an input alone. Its answer then goes nowhere. */
    const char *name;    /* This is what the braces in the route's path stand for, or NULL if it has none. */
    sc_buffer *text;     /* This is the body as UTF-8, or NULL if there is none. */
    json_t *body;        /* This is the parsed text. */
} sc_api_call;

typedef void sc_route_handler(const sc_api_call *call);

void sc_answer(const sc_api_call *call, const sc_response *response);
/* Answers with 204 No Content. */
void sc_answer_done(const sc_api_call *call);
/* Answers with {"error": "..."}. */
void sc_answer_error(const sc_api_call *call, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returns the header lines that make a browser save a response under that name. The caller frees them. */
char *sc_attachment_headers(const char *name);

/* To answer with a JSON object, begin it, write its members with the functions of shared/json.h, and send it. */
sc_buffer *sc_answer_begin(void);
/* Begins an object whose first member is "tick". */
sc_buffer *sc_answer_begin_at(uint64_t tick);
/* Closes the object, sends it and releases the buffer. */
void sc_answer_send(const sc_api_call *call, int status, sc_buffer *out);
