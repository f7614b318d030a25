#include "server/content/setting.h"

#include "shared/text.h"

#define FIELD_NAME(KEY, name, ...) #name,
static const char *const names[SC_CONTENT_KEY_COUNT] = {SC_CONTENT_FIELDS(FIELD_NAME)};

bool sc_setting_check_text(const sc_value *value, const char *what, size_t max_size, sc_error *err) {
    if (value->type != SC_VALUE_STRING)
        return sc_fail(err, "%s: expected a string, got %s", what, sc_value_describe(value));
    if (value->size > max_size)
        return sc_fail(err, "%s: its %zu bytes are more than the limit of %zu", what, value->size, max_size);
    if (!sc_text_valid(value->text, value->size))
        return sc_fail(
            err, "%s: expected UTF-8 without NUL; was it saved in another encoding, or cut inside a character?", what);
    return true;
}

bool sc_setting_text(sc_given given, sc_content_key key, size_t max_size, const char *fallback, const char **out,
                     sc_error *err) {
    const sc_value *value = given[key];
    if (!value) return true;
    if (value->type != SC_VALUE_NIL && !sc_setting_check_text(value, names[key], max_size, err)) return false;
    *out = value->type == SC_VALUE_NIL ? fallback : value->text;
    return true;
}

bool sc_setting_number(sc_given given, sc_content_key key, double max, double fallback, double *out, sc_error *err) {
    const sc_value *value = given[key];
    if (!value) return true;
    if (value->type != SC_VALUE_NIL && value->type != SC_VALUE_NUMBER)
        return sc_fail(err, "%s: expected a number, got %s", names[key], sc_value_describe(value));
    double number = value->type == SC_VALUE_NIL ? fallback : value->number;
    if (!(number >= 0 && number <= max))
        return sc_fail(err, "%s: expected a number from 0 to %.0f, got %g", names[key], max, number);
    *out = number;
    return true;
}

bool sc_setting_choice(sc_given given, sc_content_key key, const char *const *choices, size_t count, int *out,
                       sc_error *err) {
    const char *word = NULL;
    if (!sc_setting_text(given, key, SIZE_MAX, choices[0], &word, err)) return false;
    if (!word) return true;
    int index = sc_text_index(word, choices, count);
    if (index < 0) {
        sc_error_unknown(err, names[key], word, choices, count);
        return false;
    }
    *out = index;
    return true;
}

bool sc_setting_fit(sc_given given, int *out, sc_error *err) {
    return sc_setting_choice(given, SC_CONTENT_FIT, sc_fit_names, SC_COUNT(sc_fit_names), out, err);
}

bool sc_setting_check_bool(sc_given given, sc_content_key key, sc_error *err) {
    return !given[key] || sc_check_bool(given[key], err) || sc_fail_within(err, "%s", names[key]);
}

void sc_setting_free_attachment(sc_resource *resource) { free(resource->attachment); }
