/* The action `sound` plays a file once, on the stage of its node. */
#include "server/engine/actions/builder.h"
#include "server/engine/actions/play.h"
#include "server/engine/playback.h"
#include "shared/text.h"

enum { MAX_PATH_BYTES = 1024 };

/* The first words hold the path and its NUL, and the last holds the volume. */
static bool read_path(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type != SC_VALUE_STRING) return sc_fail(err, "expected a path, got %s", sc_value_describe(value));
    if (value->size > MAX_PATH_BYTES || !sc_text_valid(value->text, value->size))
        return sc_fail(err, "a path is UTF-8 text of at most %d bytes", MAX_PATH_BYTES);
    for (size_t at = 0; at <= value->size; at += sizeof(sc_word)) {
        sc_word word = {.integer = 0};
        memcpy(&word, value->text + at, SC_MIN(value->size - at, sizeof word));
        sc_builder_push(builder, word);
    }
    return true;
}

static bool read_volume(sc_builder *builder, const sc_value *value, sc_error *err) {
    if (value->type == SC_VALUE_NIL) return sc_builder_push_number(builder, 1);
    return sc_check_range(value, 0, 1, err) && sc_builder_push_number(builder, value->number);
}

static bool sound_fits(const sc_action *action, const sc_part *part, const sc_engine *engine, sc_kind kind,
                       sc_error *err) {
    (void)kind;
    return sc_playback_prepare_cue(engine, (const char *)(action->words + part->words), err);
}

static void seek_sound(sc_play *play, const sc_part *part, double time) {
    (void)time;
    const sc_node *node = sc_engine_node(play->engine, play->node);
    if (!node || !sc_instant_is_due(play, part)) return;
    const sc_word *words = sc_play_words(play, part);
    sc_playback_cue(play->engine, node->stage, (const char *)words, words[part->word_count - 1].number);
    sc_play_set_target(play, play->node); /* Making the cue's node may have moved the table's columns. */
}

const sc_action_kind sc_sound_kinds[] = {
    {.name = "sound",
     .parameters = {{"file", read_path}, {"volume", read_volume}},
     .state_size = 1,
     .reverse = sc_reverse_unchanged,
     .fits = sound_fits,
     .start = sc_start_instant,
     .seek = seek_sound},
    {0},
};
