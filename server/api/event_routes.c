/* These routes subscribe to the scene's events, and raise events in the scene. */
#include "server/api/routes.h"

void sc_route_subscribe(const sc_api_call *call) {
    if (sc_event_stream_subscribe(call->api->events, call->request)) return;
    call->api->refusals.subscribers++;
    sc_request_refuse(call->request, 503, "Retry-After: 5\r\n", "there are %d subscribers already", SC_MAX_SUBSCRIBERS);
}

void sc_route_raise(const sc_api_call *call) {
    int listeners = sc_scene_io_deliver_event(call->api->io, call->name, call->body);
    sc_buffer *out = sc_answer_begin_at(sc_api_engine(call->api)->tick);
    sc_json_number(out, "listeners", listeners);
    sc_answer_send(call, 200, out);
}
