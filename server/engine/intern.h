/* Nodes that are given equal styles, gradients or path data should share one resource, so that it is sent and drawn
 * once. The engine remembers some recent resources for that. A miss only costs a second copy. */
#pragma once

#include "protocol/resource.h"

typedef struct sc_interned sc_interned;

sc_interned *sc_interned_create(void);
void sc_interned_destroy(sc_interned *interned);

/* Takes over the caller's reference, and returns a reference to that resource or to an equal one. The resource must
 * have no parts, and must never change afterwards. If it is given, `text` must match as well. */
sc_resource *sc_intern(sc_interned *interned, sc_resource *resource, const char *text);
