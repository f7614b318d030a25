/* Checks of the values given for content fields. Each leaves *out alone if the field was not given, and stores the
 * fallback for nil. Errors name the field. */
#pragma once

#include "server/engine/field.h"

typedef const sc_value *const sc_given[SC_CONTENT_KEY_COUNT];

/* Valid UTF-8 without NUL. `what` names it in the error. */
bool sc_setting_check_text(const sc_value *value, const char *what, size_t max_size, sc_error *err);

bool sc_setting_text(sc_given given, sc_content_key key, size_t max_size, const char *fallback, const char **out,
                     sc_error *err);
/* From 0 to `max`. */
bool sc_setting_number(sc_given given, sc_content_key key, double max, double fallback, double *out, sc_error *err);
/* The index among the choices, of which the first is the fallback. */
bool sc_setting_choice(sc_given given, sc_content_key key, const char *const *choices, size_t count, int *out,
                       sc_error *err);

/* For sc_resource.release_attachment, where that is one block from malloc. */
void sc_setting_free_attachment(sc_resource *resource);
