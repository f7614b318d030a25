/* The database is the store's file, store.sqlite in the state folder. Only one thread may use it at a time. */
#pragma once

#include "server/net/worker.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_DATABASE_FORMAT = 1 };

typedef struct sc_database sc_database;

typedef struct {
    sc_job job;
    const char *key;
    sc_bytes value;      /* The value is JSON. If it has no data, the key is deleted. */
    int64_t written_us;  /* This is Unix time. */
    const char *failure; /* sc_database_write sets this to a literal, or to NULL once the row is on the disk. */
} sc_database_row;

/* Makes the folder and the file if need be. A damaged file is set aside, and what can be read of it is kept. Refuses,
 * and leaves as it is, a file of a newer format, another program's database, and a folder that another server is
 * using. */
sc_database *sc_database_open(const char *folder, sc_error *err);
/* Says what was done about damage that opening found, or returns NULL. */
const char *sc_database_damage(const sc_database *database);
/* Accepts NULL. */
void sc_database_close(sc_database *database);

bool sc_database_read(sc_database *database, void (*visit)(void *context, const sc_database_row *row), void *context,
                      sc_error *err);
/* Writes a list of rows and waits for the disk. */
void sc_database_write(sc_database *database, sc_job *rows);
