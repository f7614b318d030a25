/* This route asks a screen for a capture, and answers when the capture has come. */
#include "server/api/routes.h"

#include <utlist.h>

#include "server/clients/captures.h"

typedef struct sc_capture_call {
    struct sc_capture_call *prev, *next;
    uint64_t call_id, capture_id;
    sc_client_id client;
} capture_call;

void sc_route_capture(const sc_api_call *call) {
    char *end;
    capture_call wanted = {.call_id = call->id, .client = strtoull(call->name, &end, 10)};
    sc_error err;
    sc_capture_state state =
        *end ? SC_CAPTURE_NO_CLIENT
             : sc_clients_start_capture(call->api->desc.clients, wanted.client, &wanted.capture_id, &err);
    if (state == SC_CAPTURE_NO_CLIENT) {
        sc_answer_error(call, 404, "there is no client %s", call->name);
    } else if (state == SC_CAPTURE_IMPOSSIBLE) {
        sc_answer_error(call, 409, "%s", err.message);
    } else {
        capture_call *waiting = sc_copy(&wanted, sizeof wanted);
        DL_APPEND(call->api->capture_calls, waiting);
        sc_pending_calls_retain(call->api->pending, call->id);
    }
}

void sc_capture_routes_poll(sc_api *api) {
    capture_call *waiting, *next;
    DL_FOREACH_SAFE(api->capture_calls, waiting, next) {
        sc_buffer *jpeg;
        sc_error err;
        sc_capture_state state =
            sc_clients_poll_capture(api->desc.clients, waiting->client, waiting->capture_id, &jpeg, &err);
        if (state == SC_CAPTURE_COMING) continue;
        const sc_api_call *call = sc_pending_calls_find(api->pending, waiting->call_id);
        if (state == SC_CAPTURE_DONE)
            sc_answer(call, &(sc_response){200, "image/jpeg", .headers = "Content-Security-Policy: sandbox\r\n",
                                           .body = jpeg});
        else
            sc_answer_error(call, 504, "%s", err.message);
        sc_pending_calls_release(api->pending, waiting->call_id);
        DL_DELETE(api->capture_calls, waiting);
        free(waiting);
    }
}

void sc_capture_routes_finish(sc_api *api) {
    capture_call *waiting, *next;
    DL_FOREACH_SAFE(api->capture_calls, waiting, next) free(waiting);
}
