#include "server/api/pending_calls.h"

#include <assert.h>
#include <malloc.h>
#include <uthash.h>
#include <utlist.h>

#include "server/net/worker.h"
#include "shared/memory.h"

enum {
    MAX_WAITING_CALLS = 4096,
    LARGE_BODY_BYTES = 32 * 1024,
    /* Bodies count for the memory that they take once parsed. Small ones have an allowance of their own, so that a
     * large one does not lock commands out. One body is let in whatever it takes. */
    SMALL_BODIES_BYTES = 64 * 1024 * 1024,
    LARGE_BODIES_BYTES = 256 * 1024 * 1024,
    TRIMMED_BYTES = 16 * 1024 * 1024, /* Freeing a body that took this much returns the memory to the system. */
};

typedef struct {
    sc_api_call call;
    sc_route_handler *handle; /* This is NULL if the call goes through the input queue, with the route below. */
    uint32_t route;
    unsigned references;
    size_t memory_bytes;
    sc_error *parse_error; /* This is NULL unless the text is not JSON. */
    UT_hash_handle hh;
} pending_call;

/* A job either parses a call's text or frees a parsed body. */
typedef struct {
    sc_job job;
    pending_call *call;
    json_t *garbage;
    size_t garbage_bytes;
} parser_job;

struct sc_pending_calls {
    sc_input_queue *inputs;
    pending_call *calls;
    uint64_t last_id;
    size_t waiting_bytes[2]; /* The index says whether the bodies are large. */
    sc_worker *parser;       /* This is NULL until a large body comes. */
    size_t parser_jobs, calls_with_parser;
    sc_call_refusals refusals;
};

static bool is_large(const sc_api_call *call) { return call->text && call->text->size >= LARGE_BODY_BYTES; }

/* ---- Parsing. */

static void parse(pending_call *p) {
    sc_error err;
    if (p->call.text && !(p->call.body = sc_json_parse(sc_buffer_bytes(p->call.text), &err)))
        p->parse_error = sc_copy(&err, sizeof err);
}

static void run_parser_jobs(void *context, sc_job *jobs) {
    (void)context;
    for (sc_job *each = jobs; each; each = each->next) {
        parser_job *job = (parser_job *)each;
        if (job->call) parse(job->call);
        json_decref(job->garbage);
        if (job->garbage_bytes >= TRIMMED_BYTES) malloc_trim(0);
    }
}

/* Returns false if the worker's thread cannot be started. */
static bool submit(sc_pending_calls *pending, pending_call *call, json_t *garbage, size_t garbage_bytes) {
    if (!pending->parser && !(pending->parser = sc_worker_create(run_parser_jobs, NULL))) return false;
    parser_job *job = SC_NEW(parser_job);
    job->call = call;
    job->garbage = garbage;
    job->garbage_bytes = garbage_bytes;
    pending->parser_jobs++;
    pending->calls_with_parser += call != NULL;
    sc_worker_submit(pending->parser, &job->job);
    return true;
}

/* ---- The table. */

static pending_call *find(const sc_pending_calls *pending, uint64_t id) {
    pending_call *p;
    HASH_FIND(hh, pending->calls, &id, sizeof id, p);
    return p;
}

static pending_call *add(sc_pending_calls *pending, sc_api_call call, sc_route_handler *handle, uint32_t route) {
    pending_call *p = SC_NEW(pending_call);
    *p = (pending_call){call, handle, route, .references = 1};
    p->call.id = ++pending->last_id;
    HASH_ADD(hh, pending->calls, call.id, sizeof call.id, p);
    if (call.text) p->memory_bytes = call.text->size + sc_json_parsed_size(sc_buffer_bytes(call.text));
    pending->waiting_bytes[is_large(&call)] += p->memory_bytes;
    return p;
}

static void release(sc_pending_calls *pending, pending_call *p) {
    assert(p && p->references > 0);
    if (--p->references) return;
    HASH_DEL(pending->calls, p);
    pending->waiting_bytes[is_large(&p->call)] -= p->memory_bytes;
    /* jansson's counts are atomic, so the worker may give up one reference while a handler still holds another. */
    if (!is_large(&p->call) || !submit(pending, NULL, p->call.body, p->memory_bytes)) json_decref(p->call.body);
    sc_buffer_release(p->call.text);
    free((char *)p->call.name);
    free(p->parse_error);
    free(p);
}

void sc_pending_calls_retain(sc_pending_calls *pending, uint64_t id) { find(pending, id)->references++; }
void sc_pending_calls_release(sc_pending_calls *pending, uint64_t id) { release(pending, find(pending, id)); }
sc_call_refusals sc_pending_calls_refusals(const sc_pending_calls *pending) { return pending->refusals; }

const sc_api_call *sc_pending_calls_find(const sc_pending_calls *pending, uint64_t id) {
    const pending_call *p = find(pending, id);
    return p ? &p->call : NULL;
}

/* ---- A call's way to its handler. */

static void refuse_busy(sc_pending_calls *pending, const sc_api_call *call) {
    pending->refusals.busy++;
    sc_request_refuse(call->request, 503, "Retry-After: 1\r\n", "too many requests are waiting; try again");
}

static bool post(sc_pending_calls *pending, const pending_call *p) {
    const sc_api_call *call = &p->call;
    sc_input input = {SC_INPUT_HTTP_REQUEST, .request = {.id = call->id, .route = p->route, .name = call->name}};
    if (call->text) input.request.body = sc_buffer_bytes(call->text);
    return sc_input_queue_push(pending->inputs, SC_QUOTA_HTTP, &input);
}

static void dispatch_parsed(sc_pending_calls *pending, pending_call *p) {
    if (p->parse_error) {
        pending->refusals.bad_json++;
        sc_answer_error(&p->call, 400, "%s", p->parse_error->message);
    } else if (p->handle) {
        p->handle(&p->call);
    } else if (post(pending, p)) {
        return; /* The input now holds the reference. */
    } else {
        refuse_busy(pending, &p->call);
    }
    release(pending, p);
}

static void accept_call(sc_pending_calls *pending, sc_api_call call, sc_route_handler *handle, uint32_t route) {
    bool large = is_large(&call), queued = !handle;
    pending_call *p = add(pending, call, handle, route);
    size_t bytes = pending->waiting_bytes[large];
    bool busy = (bytes > (large ? LARGE_BODIES_BYTES : SMALL_BODIES_BYTES) && bytes > p->memory_bytes) ||
                HASH_COUNT(pending->calls) > MAX_WAITING_CALLS;
    if (busy && (queued || large)) {
        refuse_busy(pending, &call);
        release(pending, p);
        return;
    }
    /* A call that comes behind a large body follows it through the worker, and so keeps its place in the order. */
    if ((large || (queued && pending->calls_with_parser)) && submit(pending, p, NULL, 0)) return;
    parse(p);
    dispatch_parsed(pending, p);
}

void sc_pending_calls_run(sc_pending_calls *pending, sc_api_call call, sc_route_handler *handle) {
    accept_call(pending, call, handle, 0);
}

void sc_pending_calls_post(sc_pending_calls *pending, sc_api_call call, uint32_t route) {
    accept_call(pending, call, NULL, route);
}

void sc_pending_calls_apply(sc_pending_calls *pending, struct sc_api *api, const sc_input *input,
                            sc_route_handler *handle) {
    pending_call *p = find(pending, input->request.id);
    if (p) {
        p->handle = handle;
    } else {
        sc_bytes body = input->request.body;
        sc_api_call call = {api, .name = sc_copy_text(input->request.name),
                            .text = body.size ? sc_buffer_from(body.data, body.size) : NULL};
        parse(p = add(pending, call, handle, input->request.route));
    }
    dispatch_parsed(pending, p);
}

static void collect(sc_pending_calls *pending, bool stopping) {
    sc_job *jobs = sc_worker_collect(pending->parser, stopping), *job, *next;
    DL_FOREACH_SAFE(jobs, job, next) {
        pending_call *p = ((parser_job *)job)->call;
        free(job);
        pending->parser_jobs--;
        pending->calls_with_parser -= p != NULL;
        if (p && !stopping) dispatch_parsed(pending, p);
    }
}

void sc_pending_calls_poll(sc_pending_calls *pending) {
    if (pending->parser_jobs) collect(pending, false);
}

sc_pending_calls *sc_pending_calls_create(sc_input_queue *inputs) {
    sc_pending_calls *pending = SC_NEW(sc_pending_calls);
    pending->inputs = inputs;
    return pending;
}

void sc_pending_calls_destroy(sc_pending_calls *pending) {
    if (pending->parser_jobs) collect(pending, true);
    pending_call *p, *next;
    HASH_ITER(hh, pending->calls, p, next) {
        sc_answer_error(&p->call, 503, "the server is stopping");
        p->references = 1;
        release(pending, p);
    }
    if (pending->parser_jobs) collect(pending, true); /* These jobs free the bodies of the calls above. */
    sc_worker_destroy(pending->parser);
    free(pending);
}
