/* This module tells the operator when a screen's viewer is too old for something that its stage uses. */
#pragma once

#include "server/clients/client.h"

/* Call this in every tick. It looks at each screen's clients once a second, and logs each missing feature once for each
 * screen. */
void sc_clients_check_features(sc_clients *clients);
/* Returns the features that the client lacks and that its screen's stage has been found to use. */
sc_feature_set sc_client_missing_features(const sc_clients *clients, const sc_client *client);
