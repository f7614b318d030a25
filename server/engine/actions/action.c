/* Finding a kind of action by name, and the queries on a finished action. */
#include <string.h>

#include "server/engine/actions/part.h"

enum { MAX_KINDS = 128 };

static const sc_action_kind *const families[] = {
    sc_motion_kinds,  sc_composite_kinds, sc_ease_kinds,  sc_wrapper_kinds, sc_repeat_kinds, sc_property_kinds,
    sc_instant_kinds, sc_flipbook_kinds,  sc_tween_kinds, sc_follow_kinds,  sc_along_kinds,  sc_sound_kinds};

const char *sc_action_kind_name(size_t index) {
    for (size_t i = 0; i < SC_COUNT(families); i++)
        for (const sc_action_kind *kind = families[i]; kind->name; kind++)
            if (!index--) return kind->name;
    return NULL;
}

static void explain_unknown(const char *name, sc_error *err) {
    const char *names[MAX_KINDS];
    size_t count = 0;
    while (count < MAX_KINDS && sc_action_kind_name(count)) {
        names[count] = sc_action_kind_name(count);
        count++;
    }
    sc_error_unknown(err, "action", name, names, count);
}

const sc_action_kind *sc_action_kind_find(const char *name, sc_error *err) {
    for (size_t i = 0; i < SC_COUNT(families); i++)
        for (const sc_action_kind *kind = families[i]; kind->name; kind++)
            if (kind->name[0] == name[0] && !strcmp(kind->name, name)) return kind;
    explain_unknown(name, err);
    return NULL;
}

void sc_callback_release(sc_callback *callback) {
    if (callback && !--callback->references) callback->destroy(callback);
}

void sc_parts_retain(const sc_part *parts, size_t count, const sc_word *words) {
    for (size_t i = 0; i < count; i++)
        if (parts[i].kind->calls) words[parts[i].words].callback->references++;
}

void sc_parts_release(const sc_part *parts, size_t count, const sc_word *words) {
    for (size_t i = 0; i < count; i++)
        if (parts[i].kind->calls && parts[i].word_count) sc_callback_release(words[parts[i].words].callback);
}

sc_action *sc_action_retain(sc_action *action) {
    action->references++;
    return action;
}

void sc_action_release(sc_action *action) {
    if (!action || --action->references) return;
    if (action->calls && action->words) sc_parts_release(action->parts, action->parts->size, action->words);
    free(action->plans);
    free(action);
}

double sc_action_duration(const sc_action *action) {
    return action->parts->kind->endless ? INFINITY : action->words[action->parts->duration].number;
}

const char *sc_action_name(const sc_action *action) { return action->parts->kind->name; }

size_t sc_action_bytes(const sc_action *action) {
    return sizeof *action + action->parts->size * sizeof(sc_part) + action->word_count * sizeof(sc_word);
}

bool sc_part_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind, sc_error *err) {
    if (part->kind->fits) return part->kind->fits(action, part, engine, kind, err);
    SC_EACH_PART(child, part) {
        if (!sc_part_fits(action, child, engine, kind, err)) return false;
    }
    return true;
}

bool sc_action_fits(const sc_action *action, const sc_engine *engine, sc_kind kind, sc_error *err) {
    return !action->needs_fit_check || sc_part_fits(action, action->parts, engine, kind, err);
}
