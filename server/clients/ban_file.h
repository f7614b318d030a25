/* Keeps the bans in the state folder, so that they last through a restart. The file bans.json is made at the first ban:
 *
 *     {"format": 1, "saved": UNIX_TIME, "bans": [{"uid": "...", "reason": "...", "until": UNIX_TIME}]}
 */
#pragma once

#include "server/clients/clients.h"

enum { SC_BAN_FILE_FORMAT = 1 };

typedef struct sc_ban_file sc_ban_file;

/* Gives the clients the saved bans. A damaged file is set aside. A file of a newer format is refused, and left as it
 * is. */
sc_ban_file *sc_ban_file_open(const char *state_folder, sc_clients *clients, sc_error *err);
/* Says what was done about damage that opening found, or returns NULL. Accepts NULL. */
const char *sc_ban_file_damage(const sc_ban_file *file);
/* Has a worker save the bans if they have changed. Call it once a tick. */
void sc_ban_file_poll(sc_ban_file *file, int64_t now_us);
/* Saves the last changes first. Close the file before the clients are destroyed. Accepts NULL. */
void sc_ban_file_close(sc_ban_file *file);
