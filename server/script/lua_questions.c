/* client:ask. Each open question has a record, which is a Lua table that holds its continuation. For a viewer with no
 * dialog of its own, the record also holds the dialog that the module scenecast.question draws on the overlay. */
#include "server/script/lua_questions.h"

#include "server/script/lua_actions.h"
#include "server/script/lua_screens.h"
#include "shared/text.h"

enum { CLIENT_ARGUMENT = 1, OPTIONS_ARGUMENT, CALLBACK_ARGUMENT };
enum { RECORD_CONTINUATION = 1, RECORD_DIALOG };
enum { DEFAULT_MAX = 200, MAX_LABEL_BYTES = 1024, MAX_ASKS_AFTER_LEAVING = 100 };

static sc_clients *clients_of(lua_State *L) { return sc_lua_screen_table(L)->clients; }

/* Calls a function of the record's dialog, if it has one, with the `count` values at the top of the stack. */
static void call_dialog(lua_State *L, sc_ref record, const char *name, int count) {
    int base = lua_gettop(L) - count;
    if (sc_lua_push_kept(L, record) && lua_rawgeti(L, -1, RECORD_DIALOG) == LUA_TTABLE) {
        lua_getfield(L, -1, name);
        for (int i = 1; i <= count; i++) lua_pushvalue(L, base + i);
        lua_call(L, count, 0);
    }
    lua_settop(L, base);
}

/* Removes the record's dialog, drops the record, and returns its continuation. */
static sc_ref close_record(lua_State *L, sc_ref record) {
    call_dialog(L, record, "close", 0);
    sc_lua_push_kept(L, record);
    lua_rawgeti(L, -1, RECORD_CONTINUATION);
    sc_ref continuation = lua_tointeger(L, -1);
    lua_pop(L, 2);
    sc_script_drop(sc_lua_script(L), record);
    return continuation;
}

/* Withdraws the client's question, and returns its continuation. Returns 0 if no question is open. */
static sc_ref withdraw(lua_State *L, sc_client *client) {
    if (!client->question) return 0;
    sc_ref record = client->question->ref;
    sc_question_withdraw(clients_of(L), client);
    return close_record(L, record);
}

/* ---- Answers. */

typedef struct {
    sc_ref record;
    const char *text;
} question_answer;

static int deliver_answer(lua_State *L) {
    const question_answer *answer = lua_touserdata(L, 1);
    sc_ref continuation = close_record(L, answer->record);
    lua_pushstring(L, answer->text);
    sc_lua_continue(L, continuation, 1);
    return 0;
}

void sc_lua_answer_question(void *script, int64_t ref, const char *text) {
    sc_script_call(script, deliver_answer, &(question_answer){ref, text});
}

static int deliver_nil(lua_State *L) {
    lua_pushnil(L);
    sc_lua_continue(L, ((const sc_lua_timer *)lua_touserdata(L, 1))->kept, 1);
    return 0;
}

/* The continuation gets its nil from a timer, so that it does not run inside client:ask. */
static void dismiss_soon(lua_State *L, sc_ref continuation) {
    if (!continuation) return;
    sc_timer_desc desc = {.callback = sc_lua_timer_callback(sc_lua_script(L), deliver_nil, continuation), .times = 1};
    if (!sc_timer_start(sc_lua_engine(L), &desc, NULL).index) desc.callback.release(desc.callback.context);
}

/* ---- The drawn dialog. */

void sc_lua_type_into_question(lua_State *L, const sc_client *client, const char *event) {
    call_dialog(L, client->question->ref, event, 1);
}

/* The dialog calls submit(client, text) with its answer, or with nil. */
static int submit(lua_State *L) {
    sc_client *client = sc_lua_check_client(L);
    const char *text = lua_isnil(L, 2) ? NULL : sc_lua_check_text(L, 2, NULL, SIZE_MAX);
    if (client->question) sc_question_answer(clients_of(L), client, (sc_msg_answer){client->question->ask.id, text});
    return 0;
}

/* The dialog calls cut(text, max), which returns the first `max` characters and how many those are. */
static int cut(lua_State *L) {
    const char *text = sc_lua_check_text(L, 1, NULL, SIZE_MAX);
    size_t characters, max = (size_t)sc_lua_check_range(L, 2, NULL, 0, SC_MAX_ANSWER_CHARACTERS);
    lua_pushlstring(L, text, sc_question_fitting_size(text, max, &characters));
    lua_pushinteger(L, (lua_Integer)characters);
    return 2;
}

/* Its arguments are the client and the record. */
static int draw_dialog(lua_State *L) {
    const sc_msg_ask *ask = &sc_lua_check_client(L)->question->ask;
    sc_lua_require(L, "scenecast.question");
    lua_pushvalue(L, 1);
    lua_newtable(L);
    luaL_setfuncs(L, (const luaL_Reg[]){{"submit", submit}, {"cut", cut}, {0}}, 0);
    sc_lua_set_text(L, "label", ask->label);
    sc_lua_set_text(L, "value", ask->value);
    sc_lua_set_text(L, "kind", ask->kind);
    lua_pushinteger(L, ask->max);
    lua_setfield(L, -2, "max");
    lua_call(L, 2, 1);
    lua_rawseti(L, 2, RECORD_DIALOG);
    return 0;
}

/* ---- Asking. */

/* Takes a number as its text, and nil as empty text. The option is left on the stack, so that its text lasts. */
static const char *text_or_number_option(lua_State *L, const char *name, size_t max_size) {
    int type = lua_getfield(L, OPTIONS_ARGUMENT, name);
    if (type == LUA_TNUMBER) luaL_tolstring(L, -1, NULL);
    return type == LUA_TNIL ? "" : sc_lua_check_text(L, -1, name, max_size);
}

static sc_msg_ask check_question(lua_State *L) {
    static const char *const kinds[] = {"text", "number", "email", NULL};
    sc_lua_check_options(L, OPTIONS_ARGUMENT, (const char *const[]){"label", "value", "max", "kind", NULL});
    double max = sc_lua_whole_option(L, OPTIONS_ARGUMENT, "max", DEFAULT_MAX, 1, SC_MAX_ANSWER_CHARACTERS);
    sc_msg_ask ask = {.max = (uint32_t)max, .kind = kinds[0]};

    if (lua_getfield(L, OPTIONS_ARGUMENT, "kind") != LUA_TNIL)
        ask.kind = kinds[sc_lua_check_choice(L, -1, "kind", kinds)];
    ask.label = text_or_number_option(L, "label", MAX_LABEL_BYTES);
    const char *value = text_or_number_option(L, "value", SC_MAX_TYPED_BYTES);
    if (!sc_text_is_plain(value)) luaL_error(L, "ask: value: expected one line with no control characters");
    size_t characters;
    ask.value = lua_pushlstring(L, value, sc_question_fitting_size(value, ask.max, &characters));
    return ask;
}

static void open_question(lua_State *L, sc_client *client, const sc_msg_ask *ask, sc_ref continuation) {
    lua_pushcfunction(L, draw_dialog);
    lua_pushvalue(L, CLIENT_ARGUMENT);
    lua_createtable(L, RECORD_DIALOG, 0);
    lua_pushinteger(L, continuation);
    lua_rawseti(L, -2, RECORD_CONTINUATION);
    if (!sc_question_open(clients_of(L), client, ask, sc_lua_keep(L, -1, 0))->drawn) return;
    if (lua_pcall(L, 2, 0, 0) == LUA_OK) return;
    sc_script_drop(sc_lua_script(L), withdraw(L, client));
    lua_error(L);
}

static int ask(lua_State *L) {
    sc_client *client = sc_lua_check_client(L);
    lua_settop(L, CALLBACK_ARGUMENT);
    sc_lua_nil_to_table(L, OPTIONS_ARGUMENT);
    sc_msg_ask question = check_question(L);
    /* A loop that asks until it has an answer would otherwise outlive its client for ever. */
    if (client->leaving && ++client->asks_after_leaving > MAX_ASKS_AFTER_LEAVING)
        return luaL_error(L, "ask: client %I has left and will never answer; check client.alive",
                          (lua_Integer)client->id);
    sc_ref continuation = sc_lua_keep_continuation(L, CALLBACK_ARGUMENT, "client:ask");
    dismiss_soon(L, withdraw(L, client));
    if (client->leaving || client->local)
        dismiss_soon(L, continuation);
    else
        open_question(L, client, &question, continuation);
    return sc_lua_await(L, CALLBACK_ARGUMENT);
}

static int dismiss(lua_State *L) {
    dismiss_soon(L, withdraw(L, sc_lua_check_client(L)));
    return 0;
}

void sc_lua_open_questions(lua_State *L) {
    sc_lua_class(L, SC_LUA_CLIENT, (const luaL_Reg[]){{"ask", ask}, {"dismiss", dismiss}, {0}}, NULL);
}
