/* The events of a client's life. All but expelling and kicking run the scene's callbacks. A callback may close the
 * client's connection, but cannot make the client leave before the function returns. */
#pragma once

#include "server/clients/client.h"

/* Returns whether there is an ordinary place for a newcomer from that address. A client that is away may leave for
 * it. */
bool sc_clients_make_room(sc_clients *clients, const char *address);
/* Returns whether that screen is declared and has a reserved place free. A holder that is away gives its place up. */
bool sc_clients_free_reserve(sc_clients *clients, const char *name);
/* Fires `join`, and then `away` for a client that is. */
void sc_client_join(sc_clients *clients, sc_client *client);
void sc_client_go_away(sc_clients *clients, sc_client *client);
/* Fires `back`, and then `resize` if the client's hello gave another size. */
void sc_client_come_back(sc_clients *clients, sc_client *client);
/* A size or density of 0 changes nothing. */
void sc_client_resize(sc_clients *clients, sc_client *client, uint32_t width, uint32_t height, double density);
/* The client must have no connection. */
void sc_client_leave(sc_clients *clients, sc_client *client);
/* Says goodbye to the client now, and has it leave in the next tick. */
void sc_client_expel(sc_clients *clients, sc_client *client, sc_bye_code code, const char *reason);

#define SC_DEFAULT_KICK_REASON "removed from the show"
/* Expels the client as kicked, and counts that. The reason may be NULL. */
void sc_client_kick(sc_clients *clients, sc_client *client, const char *reason);
