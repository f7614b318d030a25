/* Reads what can still be read of a damaged store. */
#pragma once

#include "server/kv/database.h"

/* Visits each row that is intact. The file is not changed. `blank_path` names an empty store, whose schema stands in
 * for a lost one. */
void sc_salvage_rows(const char *path, const char *blank_path, void (*visit)(void *context, const sc_database_row *row),
                     void *context);
