/* What the SDL viewer tells a server of the machine that it runs on. The caller frees each result. */
#pragma once

#include "client/core/url.h"

/* Returns the secret from which that server derives `client.uid`, or NULL if none can be kept. Each server gets another
 * secret, so that none can pose as this device to the others. */
char *sc_identity_secret(const sc_url *server);
/* Returns the user's language as a tag such as "de-CH", or NULL if the locale names none. */
char *sc_identity_language(void);
