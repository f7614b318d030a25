#include "server/kv/database.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "server/kv/salvage.h"
#include "shared/file.h"
#include "shared/log.h"
#include "shared/memory.h"
#include "shared/signals.h"
#include "shared/text.h"

enum { APPLICATION_ID = 0x53435354 /* "SCST" */, BUSY_MS = 2000 };

struct sc_database {
    char *path;
    int folder; /* This descriptor holds the lock. */
    sqlite3 *sql;
    sqlite3_stmt *put, *delete;
    bool damaged;
    size_t salvaged_rows;
    char *damage_report; /* This is NULL unless the store was found damaged. */
};

static bool fail_sql(sc_database *database, sc_error *err) {
    int code = sqlite3_errcode(database->sql);
    /* Our own statements cause a plain error only if the schema is not ours any more. */
    database->damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    return sc_fail(err, "cannot use the store %s: %s", database->path, sqlite3_errmsg(database->sql));
}

static int execute(sc_database *database, const char *statements) {
    return sqlite3_exec(database->sql, statements, NULL, NULL, NULL);
}

static bool query_int(sc_database *database, const char *query, int *answer) {
    sqlite3_stmt *statement = NULL;
    bool answered = sqlite3_prepare_v2(database->sql, query, -1, &statement, NULL) == SQLITE_OK &&
                    sqlite3_step(statement) == SQLITE_ROW;
    if (answered) *answer = sqlite3_column_int(statement, 0);
    sqlite3_finalize(statement);
    return answered;
}

/* The lock is on the folder and not the database, so that `sqlite3` can still take a backup. */
static bool lock_folder(sc_database *database, const char *folder, sc_error *err) {
    if (!sc_file_make_folder(folder, 0700, err)) return false;
    database->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (database->folder < 0) return sc_fail(err, "cannot open the state folder %s: %s", folder, strerror(errno));
    if (flock(database->folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    return sc_fail(err, "another server is using the state folder %s", folder);
}

static bool check_version(const sc_database *database, int application, int format, sc_error *err) {
    if (application != APPLICATION_ID) return sc_fail(err, "%s is another program's database", database->path);
    return format <= SC_DATABASE_FORMAT ||
           sc_fail(err, "the store %s has format %d, from a newer scenecast; this one reads up to format %d",
                   database->path, format, SC_DATABASE_FORMAT);
}

/* Returns true if a file that SQLite will not read may be a damaged store of this version. Its header may say that it
 * is not, and plain text is what somebody put there, not what a failing disk leaves. */
static bool may_be_ours(const sc_database *database, sc_error *err) {
    enum { FORMAT_OFFSET = 60, APPLICATION_OFFSET = 68 };
    uint8_t header[100] = {0};
    int file = open(database->path, O_RDONLY | O_CLOEXEC);
    bool whole = file >= 0 && read(file, header, sizeof header) == sizeof header;
    if (file >= 0) close(file);
    if (whole && sc_text_valid((const char *)header, sizeof header)) return false;
    int application = (int)sc_read_big_endian(header + APPLICATION_OFFSET, 4);
    return memcmp(header, "SQLite format 3", 16) != 0 || !application ||
           check_version(database, application, (int)sc_read_big_endian(header + FORMAT_OFFSET, 4), err);
}

/* Checks that the file is empty or is a store that this version can read. The check writes nothing. */
static bool check_format(sc_database *database, bool *empty, sc_error *err) {
    /* A later format may keep a write-ahead log, which closing would otherwise fold into the file. */
    if (faccessat(database->folder, "store.sqlite-wal", F_OK, 0) == 0)
        sqlite3_db_config(database->sql, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    int application = 0, format = 0, tables = 0;
    if (!query_int(database, "PRAGMA application_id", &application) ||
        !query_int(database, "PRAGMA user_version", &format) ||
        !query_int(database, "SELECT count(*) FROM sqlite_master", &tables))
        return fail_sql(database, err);
    *empty = !application && !format && !tables;
    return *empty || check_version(database, application, format, err);
}

static void is_text(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_int(call, text && sc_text_valid(text, (size_t)sqlite3_value_bytes(values[0])));
}

/* SQLite checks the file's structure. It does not notice a lost page at the end of a long value, which leaves NULs. */
static bool check_integrity(sc_database *database, sc_error *err) {
    sqlite3_create_function(database->sql, "is_text", 1, SQLITE_UTF8, NULL, is_text, NULL, NULL);
    sqlite3_stmt *check = NULL;
    bool checked = sqlite3_prepare_v2(database->sql, "PRAGMA integrity_check(1)", -1, &check, NULL) == SQLITE_OK &&
                   sqlite3_step(check) == SQLITE_ROW;
    const char *verdict = checked ? (const char *)sqlite3_column_text(check, 0) : NULL;
    bool sound = verdict && strcmp(verdict, "ok") == 0;
    sqlite3_finalize(check);
    int bad_values = 0;
    if (!checked || (sound && !query_int(database, "SELECT count(*) FROM store WHERE NOT is_text(value)", &bad_values)))
        return fail_sql(database, err);
    database->damaged = !sound || bad_values;
    return !database->damaged || sc_fail(err, "the store %s is damaged", database->path);
}

static bool create_table(sc_database *database) {
    char *statements = sc_format("BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;"
                                 "CREATE TABLE store (key TEXT PRIMARY KEY NOT NULL, value TEXT NOT NULL,"
                                 " written_us INTEGER NOT NULL); COMMIT",
                                 APPLICATION_ID, SC_DATABASE_FORMAT);
    int status = execute(database, statements);
    free(statements);
    return status == SQLITE_OK;
}

static bool prepare(sc_database *database, sc_error *err) {
    if (sqlite3_open(database->path, &database->sql) != SQLITE_OK) return fail_sql(database, err);
    sqlite3_busy_timeout(database->sql, BUSY_MS);
    bool empty = false;
    if (!check_format(database, &empty, err) || (!empty && !check_integrity(database, err))) return false;
    /* With a rollback journal, unlike a write-ahead log, one file is the whole store. Writes are batched anyway. */
    if (execute(database, "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON") ||
        (empty && !create_table(database)) ||
        sqlite3_prepare_v2(database->sql, "REPLACE INTO store VALUES (?, ?, ?)", -1, &database->put, NULL) ||
        sqlite3_prepare_v2(database->sql, "DELETE FROM store WHERE key = ?", -1, &database->delete, NULL))
        return fail_sql(database, err);
    return true;
}

static void close_file(sc_database *database) {
    sqlite3_finalize(database->put);
    sqlite3_finalize(database->delete);
    sqlite3_close(database->sql);
    database->put = database->delete = NULL;
    database->sql = NULL;
}

static int write_row(sc_database *database, const sc_database_row *row) {
    sqlite3_stmt *statement = row->value.data ? database->put : database->delete;
    sqlite3_bind_text(statement, 1, row->key, -1, SQLITE_STATIC);
    if (row->value.data) {
        sqlite3_bind_text(statement, 2, (const char *)row->value.data, (int)row->value.size, SQLITE_STATIC);
        sqlite3_bind_int64(statement, 3, row->written_us);
    }
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

static void keep_row(void *context, const sc_database_row *row) {
    sc_database *database = context;
    database->salvaged_rows += write_row(database, row) == SQLITE_OK;
}

/* Sets the damaged file aside, and makes a new store of the rows that can still be read. */
static bool recover(sc_database *database, sc_error *err) {
    close_file(database);
    char *aside = may_be_ours(database, err) ? sc_file_set_aside(database->path, err) : NULL;
    bool ready = aside && prepare(database, err);
    if (ready) {
        execute(database, "BEGIN");
        sc_salvage_rows(aside, database->path, keep_row, database);
        if (execute(database, "COMMIT") != SQLITE_OK) {
            execute(database, "ROLLBACK");
            database->salvaged_rows = 0;
        }
        database->damage_report =
            sc_format("the store was damaged, so it was set aside whole as %s; keys that could be "
                      "read and were kept: %zu",
                      aside, database->salvaged_rows);
        sc_log_error("%s", database->damage_report);
    }
    free(aside);
    return ready;
}

const char *sc_database_damage(const sc_database *database) { return database->damage_report; }

sc_database *sc_database_open(const char *folder, sc_error *err) {
    sc_signal_ignore(SIGXFSZ); /* A limit on file size then fails the write, as a full disk does. */
    sc_database *database = SC_NEW(sc_database);
    /* SQLite would take a folder named file:x for a URI. */
    database->path = sc_format("%s%s/store.sqlite", strncmp(folder, "file:", 5) ? "" : "./", folder);
    database->folder = -1;
    if (lock_folder(database, folder, err) && (prepare(database, err) || (database->damaged && recover(database, err))))
        return database;
    sc_database_close(database);
    return NULL;
}

void sc_database_close(sc_database *database) {
    if (!database) return;
    close_file(database);
    free(database->damage_report);
    if (database->folder >= 0) close(database->folder);
    free(database->path);
    free(database);
}

bool sc_database_read(sc_database *database, void (*visit)(void *context, const sc_database_row *row), void *context,
                      sc_error *err) {
    sqlite3_stmt *select = NULL;
    int status = sqlite3_prepare_v2(database->sql, "SELECT key, value, written_us FROM store", -1, &select, NULL);
    while (select && (status = sqlite3_step(select)) == SQLITE_ROW) {
        sc_database_row row = {.key = (const char *)sqlite3_column_text(select, 0)};
        row.value.data = sqlite3_column_text(select, 1);
        row.value.size = (size_t)sqlite3_column_bytes(select, 1);
        row.written_us = sqlite3_column_int64(select, 2);
        if (row.key && row.value.data) visit(context, &row);
    }
    bool whole = status == SQLITE_DONE || fail_sql(database, err);
    sqlite3_finalize(select);
    return whole;
}

/* Writes the rows from `first` up to `end`, in one transaction. */
static int commit(sc_database *database, sc_job *first, const sc_job *end) {
    int status = execute(database, "BEGIN IMMEDIATE");
    for (sc_job *job = first; job != end && status == SQLITE_OK; job = job->next)
        status = write_row(database, (sc_database_row *)job);
    if (status == SQLITE_OK) status = execute(database, "COMMIT");
    if (status != SQLITE_OK) execute(database, "ROLLBACK");
    for (sc_job *job = first; job != end; job = job->next)
        ((sc_database_row *)job)->failure = status == SQLITE_OK ? NULL : sqlite3_errstr(status);
    return status;
}

void sc_database_write(sc_database *database, sc_job *rows) {
    int status = commit(database, rows, NULL);
    if ((status != SQLITE_FULL && status != SQLITE_IOERR) || !rows->next) return;
    /* One value that does not fit need not fail those that do. */
    for (sc_job *job = rows; job; job = job->next) commit(database, job, job->next);
}
