#include "server/broker/router.h"

void sc_router_deliver(const sc_router *router, sc_connection_id id, const sc_message *message) {
    if (sc_connection_is_relayed(id))
        sc_hub_deliver(router->hub, id, message);
    else
        sc_fanout_deliver(router->fanout, id, message);
}

void sc_router_refuse(const sc_router *router, sc_connection_id id, sc_cause cause, const char *peer,
                      const char *reason) {
    sc_connection_status status;
    if (!sc_router_status(router, id, &status)) return;
    sc_message bye = sc_fanout_note_refusal(router->fanout, cause, peer, reason);
    sc_router_deliver(router, id, &bye);
}

bool sc_router_status(const sc_router *router, sc_connection_id id, sc_connection_status *status) {
    return sc_connection_is_relayed(id) ? sc_hub_status(router->hub, id, status)
                                        : sc_fanout_status(router->fanout, id, status);
}

void sc_router_share(const sc_router *router, const sc_message *message, bool for_joiners) {
    sc_fanout_share(router->fanout, message, for_joiners);
    if (router->hub) sc_hub_share(router->hub, message, for_joiners);
}
