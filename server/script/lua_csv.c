/* These bindings are sc.csv. They turn bytes into rows of cells with iconv and libcsv. The Lua module
 * scenecast.csv_rows finds the separator and the header, and names the cells; scenecast.csv_text writes rows. */
#include <csv.h>
#include <glib.h>
#include <string.h>

#include "server/content/content.h"
#include "server/script/binding.h"
#include "shared/text.h"

#define CSV_CLASS "csv"
#define PARSER_CLASS "csv parser"

enum { MAX_CSV_BYTES = 16 * 1024 * 1024, MAX_CELLS = 2000000, CHUNK_BYTES = 4096 };

/* The parser lies in a userdata, because its callbacks push values, which may raise an error. */
typedef struct {
    struct csv_parser parser;
    lua_State *L; /* The list of rows and the row under way are at the top of its stack. */
    lua_Integer rows, cells_in_row, cells;
} csv_reader;

static int free_parser(lua_State *L) {
    csv_free(&((csv_reader *)lua_touserdata(L, 1))->parser);
    return 0;
}

static void add_cell(void *text, size_t size, void *context) {
    csv_reader *reader = context;
    if (++reader->cells > MAX_CELLS) luaL_error(reader->L, "it has more than %d cells", MAX_CELLS);
    lua_pushlstring(reader->L, text, size);
    lua_rawseti(reader->L, -2, ++reader->cells_in_row);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    csv_reader *reader = context;
    if (reader->rows == MAX_CELLS) luaL_error(reader->L, "it has more than %d rows", MAX_CELLS);
    lua_rawseti(reader->L, -2, ++reader->rows);
    lua_createtable(reader->L, (int)reader->cells_in_row, 0);
    reader->cells_in_row = 0;
}

/* Returns NULL, or what is wrong with the quotes in the row under way. */
static const char *parse_rows(csv_reader *reader, const char *text, size_t size, lua_Integer max_rows) {
    const unsigned char strict = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI;
    struct csv_parser *parser = &reader->parser;
    csv_set_opts(parser, strict);
    for (size_t done = 0; done < size;) {
        if (reader->rows >= max_rows) return NULL;
        size_t wanted = SC_MIN(size - done, (size_t)CHUNK_BYTES);
        size_t parsed = csv_parse(parser, text + done, wanted, add_cell, end_row, reader);
        done += parsed;
        if (parsed == wanted) continue;
        if (parser->quoted) return "a cell goes on after its closing quote; a quote inside quotes is written twice";
        /* A quote inside a cell that is not quoted, as in 5" disk, is plain text. */
        csv_set_opts(parser, CSV_REPALL_NL);
        if (!csv_parse(parser, text + done++, 1, add_cell, end_row, reader)) return "there is no memory for a cell";
        csv_set_opts(parser, strict);
    }
    return csv_fini(parser, add_cell, end_row, reader) == 0 ? NULL : "a cell's opening quote is never closed";
}

/* split(text, separator, max_rows) returns a list of rows of cells, and any fault in the row after them. */
static int split(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size), *separator = luaL_checkstring(L, 2);
    lua_Integer max_rows = luaL_optinteger(L, 3, LUA_MAXINTEGER);
    csv_reader *reader = lua_newuserdatauv(L, sizeof *reader, 0);
    *reader = (csv_reader){.L = L};
    csv_init(&reader->parser, 0);
    luaL_setmetatable(L, PARSER_CLASS);
    csv_set_delim(&reader->parser, (unsigned char)separator[0]);
    csv_set_blk_size(&reader->parser, 64 * 1024); /* libcsv grows a cell by this much at a time. */
    lua_newtable(L);
    lua_newtable(L);
    const char *fault = parse_rows(reader, text, size, max_rows);
    lua_pop(L, 1);
    lua_pushstring(L, fault);
    return 2;
}

/* A link to a shared spreadsheet often answers with a page that asks for a password. */
static bool is_web_page(const char *text) {
    text += strspn(text, " \t\r\n");
    return !g_ascii_strncasecmp(text, "<!doctype html", strlen("<!doctype html")) ||
           !g_ascii_strncasecmp(text, "<html", strlen("<html"));
}

/* Replaces the bytes at 1 with UTF-8 text that has no byte order mark. */
static void decode_bytes(lua_State *L, const char *encoding) {
    size_t size;
    const char *text = lua_tolstring(L, 1, &size);
    if (size > MAX_CSV_BYTES) luaL_error(L, "it has more than %d bytes", MAX_CSV_BYTES);
    if (size >= 4 && memcmp(text, "PK\3\4", 4) == 0) luaL_error(L, "it is a workbook or a zip file; save it as CSV");
    if (encoding) {
        GError *error = NULL;
        char *converted = g_convert(text, (gssize)size, "UTF-8", encoding, NULL, &size, &error);
        bool known = g_error_matches(error, G_CONVERT_ERROR, G_CONVERT_ERROR_ILLEGAL_SEQUENCE) ||
                     g_error_matches(error, G_CONVERT_ERROR, G_CONVERT_ERROR_PARTIAL_INPUT);
        g_clear_error(&error);
        if (!converted) luaL_error(L, known ? "it is not %s text" : "no encoding named '%s'", encoding);
        text = lua_pushlstring(L, converted, size);
        g_free(converted);
    }
    if (!sc_text_valid(text, size))
        luaL_error(L,
                   "it is not %s text; save it as \"CSV UTF-8\", or say what it is with the option encoding, such "
                   "as encoding = \"windows-1252\" or \"utf-16\"",
                   encoding ? encoding : "UTF-8");
    size_t mark = sc_text_bom_size(text, size);
    if (is_web_page(text + mark)) luaL_error(L, "it is a web page; use the link or the command that exports CSV");
    lua_pushlstring(L, text + mark, size - mark);
    lua_replace(L, 1);
}

/* Takes the bytes and the options, and returns the rows and the columns' names. */
static int read_rows(lua_State *L) {
    lua_getfield(L, 2, "encoding");
    decode_bytes(L, lua_tostring(L, -1));
    lua_getglobal(L, "require");
    lua_pushliteral(L, "scenecast.csv_rows");
    lua_call(L, 1, 1);
    lua_pushcfunction(L, split);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    lua_call(L, 3, 2);
    return 2;
}

static void check_options(lua_State *L) {
    if (lua_isuserdata(L, 1)) luaL_error(L, "call it with a dot, as in sc.csv.read(path)");
    sc_lua_default_to_table(L, 2);
    sc_lua_check_options(L, 2, (const char *const[]){"separator", "encoding", "header", NULL});
    if (lua_getfield(L, 2, "encoding") != LUA_TNIL) sc_lua_check_text(L, 3, "encoding", 64);
    lua_settop(L, 2);
}

/* Reads the bytes at the top of the stack. An error is raised at the script's line, and names the source. */
static int read_named(lua_State *L, const char *source) {
    lua_pushcfunction(L, read_rows);
    lua_insert(L, -2);
    lua_pushvalue(L, 2);
    int status = lua_pcall(L, 2, 2, 0);
    if (status == LUA_OK) return 2;
    return status == LUA_ERRRUN ? luaL_error(L, "%s: %s", source, lua_tostring(L, -1)) : lua_error(L);
}

static int decode(lua_State *L) {
    check_options(L);
    luaL_checktype(L, 1, LUA_TSTRING);
    lua_pushvalue(L, 1);
    return read_named(L, "the CSV");
}

static int read_file(lua_State *L) {
    check_options(L);
    const char *path = sc_lua_check_text(L, 1, NULL, SC_MAX_PATH_BYTES);
    sc_content *content = sc_lua_desc(L)->content;
    if (!content) return luaL_error(L, "this scene cannot load files");
    sc_error err;
    sc_buffer *file = sc_folder_read(sc_content_folder(content), path, MAX_CSV_BYTES, &err);
    if (!file) return sc_lua_raise(L, &err);
    lua_pushlstring(L, (const char *)file->data, file->size);
    sc_buffer_release(file);
    if (!lua_rawlen(L, -1)) return luaL_error(L, "%s: it is empty, as if its export had failed", path);
    return read_named(L, path);
}

static int encode(lua_State *L) {
    if (lua_isuserdata(L, 1)) return luaL_error(L, "call it with a dot, as in sc.csv.encode(rows)");
    luaL_checktype(L, 1, LUA_TTABLE);
    sc_lua_default_to_table(L, 2);
    sc_lua_check_options(L, 2, (const char *const[]){"separator", "header", "bom", NULL});
    lua_getglobal(L, "require");
    lua_pushliteral(L, "scenecast.csv_text");
    lua_call(L, 1, 1);
    lua_insert(L, 1);
    int status = lua_pcall(L, 2, 1, 0);
    if (status == LUA_OK) return 1;
    return status == LUA_ERRRUN ? luaL_error(L, "encode: %s", lua_tostring(L, -1)) : lua_error(L);
}

void sc_lua_open_csv(lua_State *L) {
    sc_lua_class(L, PARSER_CLASS, (const luaL_Reg[]){{"__gc", free_parser}, {0}}, NULL);
    sc_lua_class(L, CSV_CLASS, (const luaL_Reg[]){{"read", read_file}, {"decode", decode}, {"encode", encode}, {0}},
                 NULL);
    lua_newuserdatauv(L, 0, 0);
    luaL_setmetatable(L, CSV_CLASS);
    lua_setfield(L, -2, "csv");
}
