/* Admission checks a hello's keys and resume token, and gives its connection a client. */
#pragma once

#include "server/clients/connection.h"

/* Returns false, having refused the connection, if the hello asks for a preview without the control token. */
bool sc_admission_check_preview(sc_clients *clients, const sc_input *input);
/* Admits or refuses a waiting connection, and runs the scene's callbacks. The connection may be gone afterwards. */
void sc_admission_decide(sc_clients *clients, sc_client_connection *connection);
/* Expels the client, and returns false, if its key does not fit the screens as they are now. */
bool sc_admission_recheck(sc_clients *clients, sc_client *client);
/* Has the client join the current show, if it has not since the show changed. It runs the scene's callbacks. */
void sc_admission_rejoin(sc_clients *clients, sc_client *client);
/* Does that for at most `count` clients, in order of id. */
void sc_admission_rejoin_some(sc_clients *clients, size_t count);
/* Returns true if the hello comes from the console, or from a screen that a reserved place is waiting for. */
bool sc_admission_is_for_screen(const sc_clients *clients, const sc_hello_info *hello_info);
