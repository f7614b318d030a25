/* These routes list the bans and lift one. The route that kicks a client makes them. */
#include <math.h>

#include "server/api/routes.h"
#include "server/clients/bans.h"

void sc_route_bans(const sc_api_call *call) {
    const sc_clients *clients = call->api->desc.clients;
    sc_buffer *out = sc_answer_begin();
    sc_json_open(out, "bans", '[');
    for (const sc_ban *ban = NULL; (ban = sc_clients_next_ban(clients, ban));) {
        sc_json_open(out, NULL, '{');
        sc_json_text(out, "uid", ban->uid);
        sc_json_text(out, "reason", ban->reason);
        sc_json_number(out, "seconds_left", ceil(sc_ban_seconds_left(clients, ban)));
        sc_json_close(out, '}');
    }
    sc_json_close(out, ']');
    sc_answer_send(call, 200, out);
}

void sc_route_lift_ban(const sc_api_call *call) {
    if (sc_clients_lift_ban(call->api->desc.clients, call->name))
        sc_answer_done(call);
    else
        sc_answer_error(call, 404, "the uid %s is not banned", call->name);
}
