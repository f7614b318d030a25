/* A request on its way from the gateway to its handler. jansson takes some 50 ms to parse and free a megabyte, so a
 * worker does both for a large body. */
#include "server/api/routes.h"

#include <utlist.h>

enum { MAX_WAITING_BYTES = 32 * 1024 * 1024, MAX_WAITING_REQUESTS = 4096, LARGE_BODY_BYTES = 32 * 1024 };

typedef struct {
    sc_call_in *call;
    sc_route_handler *handle;
} letter;

typedef struct {
    sc_job job;
    letter letter; /* whose text to parse, or else */
    json_t *garbage;
    sc_error err;
} parser_job;

static size_t weight_of(const sc_call_in *call) { return call->text ? call->text->size : 0; }

static bool parse(sc_call_in *call, sc_error *err) {
    return !call->text || (call->body = sc_json_parse(sc_buffer_bytes(call->text), err));
}

static void refuse_json(const sc_call_in *call, const sc_error *err) {
    call->control->refusals[SC_CONTROL_REFUSED_JSON]++;
    sc_request_refuse(call->request, 400, NULL, "%s", err->message);
}

static void refuse_busy(const sc_call_in *call) {
    call->control->refusals[SC_CONTROL_REFUSED_BUSY]++;
    sc_request_refuse(call->request, 503, "Retry-After: 1\r\n", "too many requests are waiting; try again");
}

/* ---- The worker. */

static void work(void *context, sc_job *jobs) {
    (void)context;
    for (sc_job *each = jobs; each; each = each->next) {
        parser_job *job = (parser_job *)each;
        if (job->letter.call) parse(job->letter.call, &job->err);
        json_decref(job->garbage);
    }
}

/* False if no thread can be made. */
static bool submit(sc_control *control, letter wanted, json_t *garbage) {
    if (!control->parser && !(control->parser = sc_worker_create(work, NULL))) return false;
    parser_job *job = SC_NEW(parser_job);
    job->letter = wanted;
    job->garbage = garbage;
    control->parser_jobs++;
    control->calls_with_parser += wanted.call != NULL;
    sc_worker_submit(control->parser, &job->job);
    return true;
}

/* ---- Calls that wait. */

static sc_call_in *count_in(sc_call_in call) {
    sc_call_in *kept = SC_NEW(sc_call_in);
    *kept = call;
    call.control->waiting_bytes += weight_of(kept);
    call.control->waiting_requests++;
    return kept;
}

sc_call_in *sc_calls_keep(const sc_call_in *call) {
    return count_in((sc_call_in){call->control, call->request, sc_copy_text(call->name), json_incref(call->body),
                                 call->text ? sc_buffer_retain(call->text) : NULL});
}

void sc_calls_drop(sc_call_in *kept) {
    sc_control *control = kept->control;
    control->waiting_bytes -= weight_of(kept);
    control->waiting_requests--;
    /* jansson's counts are atomic, so the worker may give up one reference while a handler still holds another. */
    if (weight_of(kept) < LARGE_BODY_BYTES || !submit(control, (letter){0}, kept->body)) json_decref(kept->body);
    sc_buffer_release(kept->text);
    free((char *)kept->name);
    free(kept);
}

static void open_letter(void *context, void *payload, size_t size, bool apply) {
    (void)context, (void)size;
    const letter *l = payload;
    if (apply)
        l->handle(l->call);
    else
        sc_request_refuse(l->call->request, 503, NULL, "the server is stopping");
    sc_calls_drop(l->call);
}

/* True if the inbox or the worker has taken the call, and false if it has been answered. */
static bool pass_on(letter l, bool on_tick) {
    sc_control *control = l.call->control;
    /* What comes behind a large body follows it through the worker, and so keeps its place in the order. */
    bool behind = on_tick && control->calls_with_parser;
    if ((behind || weight_of(l.call) >= LARGE_BODY_BYTES) && submit(control, l, NULL)) return true;
    sc_error err;
    if (!parse(l.call, &err)) {
        refuse_json(l.call, &err);
        return false;
    }
    if (!on_tick) {
        l.handle(l.call);
        return false;
    }
    letter *posted = sc_inbox_post(control->desc.inbox, SC_LANE_HTTP, open_letter, NULL, sizeof l);
    if (posted)
        *posted = l;
    else
        refuse_busy(l.call);
    return posted != NULL;
}

void sc_calls_take(sc_call_in call, sc_route_handler *handle, bool on_tick) {
    const sc_control *control = call.control;
    bool busy = control->waiting_bytes > MAX_WAITING_BYTES || control->waiting_requests >= MAX_WAITING_REQUESTS;
    sc_call_in *kept = count_in(call);
    sc_error err;
    if (busy && (on_tick || weight_of(kept) >= LARGE_BODY_BYTES))
        refuse_busy(kept);
    else if (kept->name && !sc_check_label("the name in the path", kept->name, &err))
        sc_request_refuse(kept->request, 400, NULL, "%s", err.message);
    else if (pass_on((letter){kept, handle}, on_tick))
        return;
    sc_calls_drop(kept);
}

static void finish_job(sc_control *control, parser_job *job, bool apply) {
    sc_call_in *call = job->letter.call;
    control->parser_jobs--;
    control->calls_with_parser -= call != NULL;
    if (call && call->text && !call->body) {
        refuse_json(call, &job->err);
        sc_calls_drop(call);
    } else if (call) {
        open_letter(NULL, &job->letter, 0, apply);
    }
    free(job);
}

static void collect(sc_control *control, bool stopping) {
    sc_job *jobs = sc_worker_collect(control->parser, stopping), *job, *next;
    DL_FOREACH_SAFE(jobs, job, next) finish_job(control, (parser_job *)job, !stopping);
}

void sc_calls_tick(sc_control *control) {
    if (control->parser_jobs) collect(control, false);
}

void sc_calls_finish(sc_control *control) {
    while (control->parser_jobs) collect(control, true);
    sc_worker_destroy(control->parser);
}
