/* What the bindings of client:ask share with those of keys and text. */
#pragma once

#include "server/clients/questions.h"
#include "server/script/binding.h"

/* This is the `answer` hook of sc_input_hooks. */
void sc_lua_answer_question(void *script, int64_t ref, const char *text);
/* Gives the key or text at the top of the stack to the client's drawn question. `event` is "key" or "text". */
void sc_lua_type_into_question(lua_State *L, const sc_client *client, const char *event);
