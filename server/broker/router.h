/* The router passes a message to whoever holds its connection: this process's fanout, or a relay. The modules above it
 * need not know which. Its functions are those of fanout.h. */
#pragma once

#include "server/broker/hub.h"

typedef struct {
    sc_fanout *fanout;
    sc_hub *hub; /* This is NULL if the server has no broker, and then no connection is relayed. */
} sc_router;

void sc_router_deliver(const sc_router *router, sc_connection_id id, const sc_message *message);
void sc_router_refuse(const sc_router *router, sc_connection_id id, sc_cause cause, const char *peer,
                      const char *reason);
bool sc_router_status(const sc_router *router, sc_connection_id id, sc_connection_status *status);
void sc_router_share(const sc_router *router, const sc_message *message, bool for_joiners);
