/* SQLite's own recovery is part of its shell, not of the library. So this reads a copy of the file in memory by row id,
 * and looks for the next readable row wherever that fails. */
#include "server/kv/salvage.h"

#include <sqlite3.h>

#include "shared/file.h"
#include "shared/memory.h"
#include "shared/text.h"

enum {
    MAX_FILE_BYTES = 1024 * 1024 * 1024,
    PAGE_COUNT_OFFSET = 28, /* The header's count of pages is here. With 0, SQLite goes by the file's size. */
    HEADER_BYTES = 100,
};

/* Starts reading at a row id. Returns SQLITE_ROW, SQLITE_DONE or an error. */
static int seek(sqlite3_stmt *select, int64_t id) {
    sqlite3_reset(select);
    sqlite3_bind_int64(select, 1, id);
    return sqlite3_step(select);
}

static bool is_readable(int status) { return status == SQLITE_ROW || status == SQLITE_DONE; }

/* Returns an id after `bad` from which reading works again, or 0. The steps grow, since ids may be far apart. */
static int64_t skip_damage(sqlite3_stmt *select, int64_t bad) {
    int64_t good = bad + 1;
    for (int64_t step = 1; !is_readable(seek(select, good)); step += step / 16 + 1) {
        if (good > INT64_MAX / 4) return 0;
        bad = good;
        good += step;
    }
    while (good - bad > 1) {
        int64_t middle = bad + (good - bad) / 2;
        *(is_readable(seek(select, middle)) ? &good : &bad) = middle;
    }
    return good;
}

static void visit_rows(sqlite3_stmt *select, void (*visit)(void *context, const sc_database_row *row), void *context) {
    for (int64_t next = 1; next; next = skip_damage(select, next)) {
        int status = seek(select, next);
        /* An id that is out of order is damage too, and following it could loop for ever. */
        for (int64_t id; status == SQLITE_ROW && (id = sqlite3_column_int64(select, 3)) >= next && id < INT64_MAX / 4;
             status = sqlite3_step(select)) {
            next = id + 1;
            sc_database_row row = {.key = (const char *)sqlite3_column_text(select, 0)};
            row.value.data = sqlite3_column_text(select, 1);
            row.value.size = (size_t)sqlite3_column_bytes(select, 1);
            row.written_us = sqlite3_column_int64(select, 2);
            if (row.key && row.value.size && sc_text_valid(row.key, (size_t)sqlite3_column_bytes(select, 0)) &&
                sc_text_valid((const char *)row.value.data, row.value.size))
                visit(context, &row);
        }
        if (status == SQLITE_DONE || status == SQLITE_ROW) return;
    }
}

/* Returns false if the image has no readable schema. */
static bool read_image(sc_buffer *image, void (*visit)(void *context, const sc_database_row *row), void *context) {
    static const char query[] = "SELECT key, value, written_us, rowid FROM store WHERE rowid >= ? ORDER BY rowid";
    memset(image->data + PAGE_COUNT_OFFSET, 0, 4);
    sqlite3 *sql = NULL;
    sqlite3_stmt *select = NULL;
    sqlite3_int64 size = (sqlite3_int64)image->size;
    bool readable =
        sqlite3_open(":memory:", &sql) == SQLITE_OK &&
        sqlite3_deserialize(sql, "main", image->data, size, size, SQLITE_DESERIALIZE_READONLY) == SQLITE_OK &&
        sqlite3_exec(sql, "PRAGMA cell_size_check = ON", NULL, NULL, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(sql, query, -1, &select, NULL) == SQLITE_OK;
    if (readable) visit_rows(select, visit, context);
    sqlite3_finalize(select);
    sqlite3_close(sql);
    return readable;
}

void sc_salvage_rows(const char *path, const char *blank_path, void (*visit)(void *context, const sc_database_row *row),
                     void *context) {
    sc_buffer *image = sc_file_read(path, MAX_FILE_BYTES, NULL),
              *blank = sc_file_read(blank_path, MAX_FILE_BYTES, NULL);
    if (image && image->size > HEADER_BYTES && !read_image(image, visit, context) && blank &&
        blank->size > HEADER_BYTES) {
        size_t page_size = sc_read_big_endian(blank->data + 16, 2);
        memcpy(image->data, blank->data, SC_MIN(page_size, SC_MIN(image->size, blank->size)));
        read_image(image, visit, context);
    }
    sc_buffer_release(image);
    sc_buffer_release(blank);
}
