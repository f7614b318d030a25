/* A batch of JSON commands is checked whole before any of it is applied. */
#pragma once

#include "server/api/json.h"
#include "server/engine/engine.h"

enum { SC_MAX_COMMANDS = 20000 };
#define SC_NO_COMMAND SIZE_MAX

/* The sink receives the events that commands raise. Its context must outlast the engine's actions. */
typedef struct {
    void *context;
    /* `payload` may be NULL. `from_action` is true if a `call` action raised the event, and not an `event` command. */
    void (*raise)(void *context, const char *name, json_t *payload, bool from_action);
} sc_event_sink;

/* On failure nothing has changed, and *fault is the index of the command at fault, or SC_NO_COMMAND. */
bool sc_commands_apply(sc_engine *engine, json_t *list, sc_event_sink events, size_t *fault, sc_error *err);

/* Checks that the text is valid as the name of an event or a key of the store. `what` names it in the error. */
bool sc_check_label(const char *what, const char *text, sc_error *err);
