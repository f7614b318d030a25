#include "server/api/controls.h"

#include <math.h>
#include <string.h>

#include "server/api/commands.h"
#include "server/calendar/schedule.h"
#include "server/engine/color.h"
#include "shared/text.h"

enum {
    MAX_CONTROLS = 1000,
    MAX_CONTROL_NAME_BYTES = 200,
    MAX_CHOICES = 1000,
    MAX_PLAYLIST_ITEMS = 1000,
    DEFAULT_TEXT_CHARACTERS = 2000,
    MAX_TEXT_CHARACTERS = 100000,
    MAX_ITEM_SECONDS = 86400,
    MAX_KIND_OPTIONS = 4,
};
#define MIN_ITEM_SECONDS 0.1
#define KEY_PREFIX "controls/"

typedef struct {
    const sc_control *control;
    const sc_library *library; /* This is NULL for a default, which may name any file. */
    const json_t *present;
    sc_error *err;
} value_check;

static double number_option(const sc_control *control, const char *name, double fallback) {
    const json_t *option = json_object_get(control->options, name);
    return option ? json_number_value(option) : fallback;
}

static bool fail_type(const value_check *check, const char *expected, const json_t *value) {
    return sc_fail(check->err, "expected %s, got %s", expected, sc_json_describe(value));
}

/* ---- The values of each kind. */

static bool check_text(const value_check *check, const json_t *value) {
    if (!json_is_string(value)) return fail_type(check, "a string", value);
    size_t characters = 0;
    for (const char *at = json_string_value(value); *at; at++) characters += (*at & 0xc0) != 0x80;
    double max = number_option(check->control, "max", DEFAULT_TEXT_CHARACTERS);
    return (double)characters <= max ||
           sc_fail(check->err, "the text has at most %g characters, not %zu", max, characters);
}

/* The script checks the rows, since it holds the reader of CSV. */
static bool check_csv(const value_check *check, const json_t *value) {
    if (!json_is_string(value)) return fail_type(check, "the text of a CSV file, as one JSON string", value);
    return json_string_length(value) <= SC_MAX_CSV_CONTROL_BYTES ||
           sc_fail(check->err, "the spreadsheet has at most %d bytes, not %zu", SC_MAX_CSV_CONTROL_BYTES,
                   json_string_length(value));
}

static bool check_number(const value_check *check, const json_t *value) {
    if (!json_is_number(value)) return fail_type(check, "a number", value);
    double number = json_number_value(value), step = number_option(check->control, "step", 0);
    double min = number_option(check->control, "min", -HUGE_VAL), max = number_option(check->control, "max", HUGE_VAL);
    if (number < min) return sc_fail(check->err, "the number is at least %.15g, not %.15g", min, number);
    if (number > max) return sc_fail(check->err, "the number is at most %.15g, not %.15g", max, number);
    double base = isfinite(min) ? min : 0;
    return step == 0 || fabs(remainder(number - base, step)) <= step * 1e-6 ||
           sc_fail(check->err, "the number goes in steps of %.15g from %.15g, and %.15g does not", step, base, number);
}

static bool check_toggle(const value_check *check, const json_t *value) {
    return json_is_boolean(value) || fail_type(check, "true or false", value);
}

static json_t *value_of_choice(json_t *choice) {
    return json_is_object(choice) ? json_object_get(choice, "value") : choice;
}

static bool check_choice(const value_check *check, const json_t *value) {
    json_t *values = json_array(), *choice;
    size_t index;
    bool found = false;
    json_array_foreach(json_object_get(check->control->options, "choices"), index, choice) {
        json_t *offered = value_of_choice(choice);
        bool numbers = json_is_number(offered) && json_is_number(value);
        found |= numbers ? json_number_value(offered) == json_number_value(value) : json_equal(offered, value);
        json_array_append(values, offered);
    }
    if (!found) {
        sc_buffer *text = sc_json_print(values);
        sc_error_set(check->err, "expected one of %.*s", (int)text->size, (const char *)text->data);
        sc_buffer_release(text);
    }
    json_decref(values);
    return found;
}

static bool check_color(const value_check *check, const json_t *value) {
    sc_value parts[4], color = {SC_VALUE_LIST, .items = parts, .count = json_array_size(value)};
    if (json_is_string(value))
        color = sc_value_string(json_string_value(value));
    else if (!json_is_array(value) || color.count > SC_COUNT(parts))
        return fail_type(check, "a colour such as \"#ff8800\"", value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *part = json_array_get(value, i);
        parts[i] = json_is_number(part) ? sc_value_number(json_number_value(part)) : (sc_value){.type = SC_VALUE_NIL};
    }
    double channels[4];
    return sc_color_parse(&color, channels, check->err);
}

/* Returns whether the value of a media or playlist control names the file. */
static bool names_file(const json_t *value, const json_t *path) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_equal(json_object_get(json_array_get(value, i), "file"), path)) return true;
    return json_equal(value, path);
}

static bool check_file(const value_check *check, const json_t *path) {
    if (!json_is_string(path)) return fail_type(check, "a path such as \"media:photo.jpg\"", path);
    if (!check->library || names_file(check->control->fallback, path) || names_file(check->present, path)) return true;
    const sc_library_file *file = sc_library_find_path(check->library, json_string_value(path));
    if (!file && sc_library_find(check->library, json_string_value(path)))
        return sc_fail(check->err, "the path of that upload is \"" SC_LIBRARY_PREFIX "%s\"", json_string_value(path));
    if (!file)
        return sc_fail(check->err, "the media library has no '%.300s'; a path is \"" SC_LIBRARY_PREFIX "NAME\"",
                       json_string_value(path));
    const char *kind = sc_library_kind_names[file->kind];
    const char *accepted = json_string_value(json_object_get(check->control->options, "accept"));
    if (accepted && strcmp(accepted, kind) != 0)
        return sc_fail(check->err, "'%s' is a %s, not a %s", file->name, kind, accepted);
    return check->control->kind != SC_CONTROL_PLAYLIST || file->kind != SC_FILE_SOUND ||
           sc_fail(check->err, "'%s' is a sound, and a playlist shows pictures and videos", file->name);
}

static bool check_keys(json_t *object, const char *what, const char *const *names, size_t count, sc_error *err) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (sc_text_index(json_object_iter_key(at), names, count) >= 0) continue;
        sc_error_unknown(err, what, json_object_iter_key(at), names, count);
        return false;
    }
    return true;
}

static bool check_item(const value_check *check, json_t *item) {
    static const char *const fields[] = {"file", "seconds", "days", "from", "to", "start", "finish"};
    if (!json_is_object(item)) return fail_type(check, "an object such as {\"file\": \"media:photo.jpg\"}", item);
    if (!check_keys(item, "field", fields, SC_COUNT(fields), check->err)) return false;
    if (!check_file(check, json_object_get(item, "file"))) return false;
    const json_t *seconds = json_object_get(item, "seconds");
    if (seconds && (json_number_value(seconds) < MIN_ITEM_SECONDS || json_number_value(seconds) > MAX_ITEM_SECONDS))
        return sc_fail(check->err, "seconds is a number from %g to %d", MIN_ITEM_SECONDS, MAX_ITEM_SECONDS);
    sc_schedule_text text = {0};
    if (json_unpack(item, "{s?s s?s s?s s?s s?s}", "days", &text.days, "from", &text.from, "to", &text.to, "start",
                    &text.start, "finish", &text.finish) != 0)
        return sc_fail(check->err, "days, from, to, start and finish are strings");
    return sc_schedule_parse(&(sc_schedule){0}, &text, check->err);
}

static bool check_playlist(const value_check *check, const json_t *value) {
    if (!json_is_array(value)) return fail_type(check, "a list", value);
    if (json_array_size(value) > MAX_PLAYLIST_ITEMS)
        return sc_fail(check->err, "a playlist has at most %d items", MAX_PLAYLIST_ITEMS);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_item(check, json_array_get(value, i))) return sc_fail_within(check->err, "item %zu", i + 1);
    return true;
}

/* ---- The table of kinds. */

static const struct {
    const char *name;
    bool (*check)(const value_check *check, const json_t *value); /* A kind without a value has no check. */
    const char *fallback;                                         /* This is JSON. */
    const char *options[MAX_KIND_OPTIONS];                        /* These come on top of the common options. */
} kinds[SC_CONTROL_KIND_COUNT] = {
    [SC_CONTROL_BUTTON] = {"button", NULL, NULL, {"confirm"}},
    [SC_CONTROL_DOWNLOAD] = {"download", NULL, NULL, {"file"}},
    [SC_CONTROL_TEXT] = {"text", check_text, "\"\"", {"max", "lines"}},
    [SC_CONTROL_NUMBER] = {"number", check_number, NULL, {"min", "max", "step"}},
    [SC_CONTROL_TOGGLE] = {"toggle", check_toggle, "false", {0}},
    [SC_CONTROL_CHOICE] = {"choice", check_choice, NULL, {"choices"}},
    [SC_CONTROL_COLOR] = {"color", check_color, NULL, {0}},
    [SC_CONTROL_MEDIA] = {"media", check_file, NULL, {"accept"}},
    [SC_CONTROL_PLAYLIST] = {"playlist", check_playlist, "[]", {"accept"}},
    [SC_CONTROL_CSV] = {"csv", check_csv, "\"\"", {"file", "columns"}},
};

bool sc_control_check(const sc_control *control, const sc_library *library, const json_t *value, const json_t *present,
                      sc_error *err) {
    return kinds[control->kind].check(&(value_check){control, library, present, err}, value);
}

json_t *sc_control_value(const sc_control *control, const sc_library *library, const sc_buffer *stored) {
    json_t *value = stored ? sc_json_parse(sc_buffer_bytes(stored), NULL) : NULL;
    /* A playlist stays in force when one of its files is deleted, whereas a single file gives way to the default. */
    const char *path = json_string_value(value);
    bool is_upload = path && strncmp(path, SC_LIBRARY_PREFIX, strlen(SC_LIBRARY_PREFIX)) == 0;
    if (value && sc_control_check(control, is_upload ? library : NULL, value, NULL, NULL)) return value;
    json_decref(value);
    return json_incref(control->fallback);
}

/* ---- Declarations. */

static bool check_option_names(const sc_control *control, sc_error *err) {
    const char *names[7 + MAX_KIND_OPTIONS] = {"kind", "label", "help", "group", "default", "key", "check"};
    size_t count = kinds[control->kind].check ? 7 : 4;
    for (const char *const *own = kinds[control->kind].options; *own; own++) names[count++] = *own;
    return check_keys(control->options, "option", names, count, err);
}

static bool check_option_types(json_t *options, sc_error *err) {
    static const char *const texts[] = {"label", "help", "group", "key", "confirm", "file", "accept"};
    static const char *const numbers[] = {"min", "max", "step", "lines"};
    const char *name;
    json_t *option;
    json_object_foreach(options, name, option) {
        if (sc_text_index(name, texts, SC_COUNT(texts)) >= 0 && !json_is_string(option))
            return sc_fail(err, "%s: expected a string, got %s", name, sc_json_describe(option));
        if (sc_text_index(name, numbers, SC_COUNT(numbers)) >= 0 && !json_is_number(option))
            return sc_fail(err, "%s: expected a number, got %s", name, sc_json_describe(option));
    }
    return true;
}

static bool check_choices(json_t *choices, sc_error *err) {
    if (!json_array_size(choices) || json_array_size(choices) > MAX_CHOICES)
        return sc_fail(err, "choices: expected a list of 1 to %d choices", MAX_CHOICES);
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_t *choice = json_array_get(choices, i), *value = value_of_choice(choice);
        const char *label;
        if ((!json_is_string(value) && !json_is_number(value)) ||
            (json_is_object(choice) && json_unpack(choice, "{s:o s:s!}", "value", &value, "label", &label) != 0))
            return sc_fail(err, "choices: choice %zu must be a string, a number or { value =, label = }", i + 1);
    }
    return true;
}

static bool check_columns(const json_t *columns, sc_error *err) {
    bool good = !columns || json_is_array(columns);
    for (size_t i = 0; i < json_array_size(columns); i++) good &= json_is_string(json_array_get(columns, i));
    return good || sc_fail(err, "columns: expected a list of names");
}

static bool check_options(const sc_control *control, sc_error *err) {
    if (!check_option_names(control, err) || !check_option_types(control->options, err)) return false;
    if (number_option(control, "min", -HUGE_VAL) > number_option(control, "max", HUGE_VAL))
        return sc_fail(err, "min is greater than max");
    if (number_option(control, "step", 1) <= 0) return sc_fail(err, "step must be more than 0");
    double max = number_option(control, "max", 1);
    if (control->kind == SC_CONTROL_TEXT && (max < 1 || max > MAX_TEXT_CHARACTERS))
        return sc_fail(err, "max: a text may be limited to 1 to %d characters", MAX_TEXT_CHARACTERS);
    const char *accepted = json_string_value(json_object_get(control->options, "accept"));
    if (accepted && sc_text_index(accepted, sc_library_kind_names, SC_FILE_KIND_COUNT) < 0) {
        sc_error_unknown(err, "kind of file", accepted, sc_library_kind_names, SC_FILE_KIND_COUNT);
        return false;
    }
    if (!check_columns(json_object_get(control->options, "columns"), err)) return false;
    return control->kind != SC_CONTROL_CHOICE || check_choices(json_object_get(control->options, "choices"), err);
}

static bool read_kind(sc_control *control, sc_error *err) {
    const char *names[SC_CONTROL_KIND_COUNT], *name = json_string_value(json_object_get(control->options, "kind"));
    for (size_t i = 0; i < SC_COUNT(names); i++) names[i] = kinds[i].name;
    if (!name) return sc_fail(err, "a control needs a kind, as in { kind = \"button\" }");
    int index = sc_text_index(name, names, SC_COUNT(names));
    if (index < 0) sc_error_unknown(err, "kind of control", name, names, SC_COUNT(names));
    control->kind = (sc_control_kind)SC_MAX(index, 0);
    return index >= 0;
}

/* Sets an option unless the scene has, and returns it. This takes over the reference to `value`. */
static const char *fill_in(json_t *options, const char *name, json_t *value) {
    if (!json_object_get(options, name)) json_object_set(options, name, value);
    json_decref(value);
    return json_string_value(json_object_get(options, name));
}

/* A default may list plain paths, as ui.playlist's items may. */
static void paths_to_items(json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            json_array_set_new(list, i, json_pack("{s:O}", "file", json_array_get(list, i)));
}

static bool prepare_value(const sc_controls *controls, sc_control *control, sc_error *err) {
    control->key = fill_in(control->options, "key", json_sprintf(KEY_PREFIX "%s", control->name));
    if (!sc_check_label("a key", control->key, err)) return false;
    const sc_control *other = sc_controls_find_by_key(controls, control->key);
    if (other) return sc_fail(err, "the control '%s' has the key '%s' already", other->name, control->key);
    json_t *declared = json_object_get(control->options, "default");
    if (control->kind == SC_CONTROL_PLAYLIST) paths_to_items(declared);
    if (declared && !sc_control_check(control, NULL, declared, NULL, err)) return sc_fail_within(err, "default");
    const char *fallback = kinds[control->kind].fallback;
    control->fallback = declared || !fallback ? json_incref(declared) : json_loads(fallback, JSON_DECODE_ANY, NULL);
    return true;
}

bool sc_controls_declare(sc_controls *controls, const char *name, const json_t *options, sc_error *err) {
    if (strlen(name) > MAX_CONTROL_NAME_BYTES)
        return sc_fail(err, "a control's name has at most %d bytes", MAX_CONTROL_NAME_BYTES);
    if (controls->list.count == MAX_CONTROLS) return sc_fail(err, "a scene has at most %d controls", MAX_CONTROLS);
    if (sc_controls_find(controls, name)) return sc_fail(err, "there is a control named '%s' already", name);
    sc_control control = {.options = json_deep_copy(options)};
    bool good = read_kind(&control, err) && check_options(&control, err);
    if (good) {
        control.name = fill_in(control.options, "name", json_string(name));
        fill_in(control.options, "label", json_string(name));
        good = !kinds[control.kind].check || prepare_value(controls, &control, err);
    }
    if (good)
        SC_PUSH(controls->list, control);
    else
        json_decref(control.options);
    return good;
}

const sc_control *sc_controls_find(const sc_controls *controls, const char *name) {
    for (size_t i = 0; i < controls->list.count; i++)
        if (strcmp(controls->list.items[i].name, name) == 0) return &controls->list.items[i];
    return NULL;
}

const sc_control *sc_controls_find_by_key(const sc_controls *controls, const char *key) {
    for (size_t i = 0; i < controls->list.count; i++)
        if (controls->list.items[i].key && strcmp(controls->list.items[i].key, key) == 0)
            return &controls->list.items[i];
    return NULL;
}

void sc_controls_finish(sc_controls *controls) {
    for (size_t i = 0; i < controls->list.count; i++) {
        json_decref(controls->list.items[i].options);
        json_decref(controls->list.items[i].fallback);
    }
    free(controls->list.items);
}
