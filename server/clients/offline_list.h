/* An offline list names the pictures and clips that a screen's viewers keep, to play when the server is gone. The list
 * keeps its files loaded, so that viewers can fetch them at any time. */
#pragma once

#include "protocol/messages.h"
#include "server/content/content.h"
#include "shared/memory.h"

typedef struct {
    sc_loaded *file;
    double seconds; /* This is 0 unless the item has a length of its own. */
} sc_offline_entry;

/* A zeroed list is empty. */
typedef struct {
    SC_ARRAY(sc_offline_entry) entries;
    double seconds; /* A picture without a length of its own shows for this long. A clip plays to its end. */
    bool quiet;     /* The screen shows no notice about its connection. */
} sc_offline_list;

/* Leaves the list empty. */
void sc_offline_list_clear(sc_offline_list *list);
/* Loads the file, unless the show has. It must be a picture or a video. */
bool sc_offline_list_add(sc_offline_list *list, sc_content *content, const char *path, double seconds, sc_error *err);
const char *sc_offline_entry_path(const sc_offline_entry *entry);
/* Takes the new version of each file that has been replaced. Returns whether there was one. */
bool sc_offline_list_refresh(sc_offline_list *list, sc_content *content);
/* Fills in the items of a message, for a viewer whose picture has that size in pixels. Returns their number. */
size_t sc_offline_list_describe(const sc_offline_list *list, sc_point display,
                                sc_offline_item items[SC_MAX_OFFLINE_ITEMS]);
