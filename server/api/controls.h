/* A control is a value or a button that a scene declares for staff to operate. This module checks the declarations, and
 * checks values against them. The values themselves are kept in the store. */
#pragma once

#include "server/api/json.h"
#include "server/library/library.h"
#include "shared/memory.h"

/* Open consoles fetch every value each second, so a spreadsheet in a control must stay small. */
enum { SC_MAX_CSV_CONTROL_BYTES = 256 * 1024 };

typedef enum {
    SC_CONTROL_BUTTON,
    SC_CONTROL_DOWNLOAD,
    SC_CONTROL_TEXT,
    SC_CONTROL_NUMBER,
    SC_CONTROL_TOGGLE,
    SC_CONTROL_CHOICE,
    SC_CONTROL_COLOR,
    SC_CONTROL_MEDIA,
    SC_CONTROL_PLAYLIST,
    SC_CONTROL_CSV,
    SC_CONTROL_KIND_COUNT,
} sc_control_kind;

/* The strings point into `options`. */
typedef struct {
    sc_control_kind kind;
    json_t *options; /* These are the scene's options, with "name", "label" and "key" filled in. */
    const char *name;
    const char *key;  /* The value is under this key in the store. A button and a download have no value and no key. */
    json_t *fallback; /* This is the declared default, or else the kind's own. It is NULL if there is no value. */
} sc_control;

/* These are one show's controls, in the order of their declaration. A zeroed list is empty. */
typedef struct {
    SC_ARRAY(sc_control) list;
} sc_controls;

void sc_controls_finish(sc_controls *controls);
/* Takes its own copy of the options. */
bool sc_controls_declare(sc_controls *controls, const char *name, const json_t *options, sc_error *err);
/* These two return NULL if there is none. The result is borrowed until the next declaration. */
const sc_control *sc_controls_find(const sc_controls *controls, const char *name);
const sc_control *sc_controls_find_by_key(const sc_controls *controls, const char *key);

/* Checks a new value. Each file that it names must be in the library, or in the default, or in `present`, the value
 * that it replaces. So an editor cannot reach the scene's own files, and can still edit around a deleted upload. */
bool sc_control_check(const sc_control *control, const sc_library *library, const json_t *value, const json_t *present,
                      sc_error *err);
/* Returns a new reference to the value in force: the stored one if it suits the control, or else the fallback. `stored`
 * and the result may be NULL. */
json_t *sc_control_value(const sc_control *control, const sc_library *library, const sc_buffer *stored);
