/* Follows a change of this machine's address in a running show. */
#pragma once

#include "server/app/server.h"

/* Makes this sc.join_url, and puts its host in place of the old one in every QR code and label that shows that. */
void sc_join_url_change(sc_server *server, const char *url);
