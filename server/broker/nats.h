/* A connection to a NATS broker, for a server or a relay. A thread of its own connects, reconnects and publishes, so
 * nothing here makes the caller wait. */
#pragma once

#include "server/broker/port.h"
#include "shared/error.h"

typedef struct sc_nats sc_nats;

typedef struct {
    const char *url;         /* Several may be given, separated by commas. */
    const char *show;        /* Shows with different names can share a broker. NULL means "main". */
    const char *credentials; /* This file is a NATS .creds file, or holds USER:PASSWORD or a token. It may be NULL. */
} sc_nats_settings;

/* Checks what can be checked without opening a file or a socket. */
bool sc_nats_check(const sc_nats_settings *settings, sc_error *err);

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
