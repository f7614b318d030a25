/* These functions check the values given for content fields. Each leaves *out alone if the field was not given, and
 * stores the fallback for nil. Errors name the field. */
#pragma once

#include "server/engine/field.h"

typedef const sc_value *const sc_given[SC_CONTENT_KEY_COUNT];

/* Checks that the value is valid UTF-8 without NUL. `what` names the value in the error. */
bool sc_setting_check_text(const sc_value *value, const char *what, size_t max_size, sc_error *err);

bool sc_setting_text(sc_given given, sc_content_key key, size_t max_size, const char *fallback, const char **out,
                     sc_error *err);
/* Reads a number from 0 to `max`. */
bool sc_setting_number(sc_given given, sc_content_key key, double max, double fallback, double *out, sc_error *err);
/* Reads one of the choices as its index. The first choice is the fallback. */
bool sc_setting_choice(sc_given given, sc_content_key key, const char *const *choices, size_t count, int *out,
                       sc_error *err);

/* Reads `fit` as an sc_fit. */
bool sc_setting_fit(sc_given given, int *out, sc_error *err);
/* Checks that the field is true or false, if it was given. */
bool sc_setting_check_bool(sc_given given, sc_content_key key, sc_error *err);

/* This serves as sc_resource.release_attachment where the attachment is one block from malloc. */
void sc_setting_free_attachment(sc_resource *resource);
