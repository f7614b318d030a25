/* A connection to a NATS broker, for a server or a relay. A thread of its own connects, reconnects and publishes, so
 * nothing here makes the caller wait. */
#pragma once

#include "server/broker/nats_settings.h"
#include "server/broker/port.h"

typedef struct sc_nats sc_nats;

/* `address` is SC_TO_SERVER, or a relay's id. The log says `meanwhile` when the broker is out of reach. A process may
 * have only one connection, because destroying it shuts the library down. */
sc_nats *sc_nats_create(const sc_nats_settings *settings, sc_broker_address address, const char *meanwhile,
                        sc_error *err);
/* Tries briefly to publish what is queued. Accepts NULL. */
void sc_nats_destroy(sc_nats *nats);

sc_broker_port sc_nats_port(sc_nats *nats);
/* The descriptor is readable while packets are waiting. */
int sc_nats_descriptor(const sc_nats *nats);
/* Passes each waiting packet to `receive`, in order of arrival. */
void sc_nats_receive(sc_nats *nats, void (*receive)(void *context, sc_bytes packet), void *context);
