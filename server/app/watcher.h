/* --watch: says when the files that the scene uses have changed and come to rest. It watches names in folders and not
 * the files themselves, so it also sees a save by rename, a file that did not exist, and a swapped folder or link. */
#pragma once

#include <stdint.h>

#include "shared/error.h"

typedef struct sc_watcher sc_watcher;

sc_watcher *sc_watcher_create(sc_error *err);
/* Accepts NULL. */
void sc_watcher_destroy(sc_watcher *watcher);

/* Call sc_watcher_read when this is readable. */
int sc_watcher_descriptor(const sc_watcher *watcher);
void sc_watcher_read(sc_watcher *watcher, int64_t now_us);
/* Returns true once for each burst of changes, when the burst is over. Call it between ticks: files that are added from
 * then until the next mark are ones that the scene reads as it runs. */
bool sc_watcher_take_change(sc_watcher *watcher, int64_t now_us);

/* Starts watching a path, which need not exist. */
void sc_watcher_add(sc_watcher *watcher, const char *path);
/* Sweeping stops watching the files that have not been added again since the mark. */
void sc_watcher_mark(sc_watcher *watcher);
void sc_watcher_sweep(sc_watcher *watcher);
