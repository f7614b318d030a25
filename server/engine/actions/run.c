#include "server/engine/actions/run.h"

#include <string.h>

#include "shared/limits.h"
#include "shared/text.h"

bool sc_tag_parse(const sc_value *value, sc_tag *tag, sc_error *err) {
    *tag = (sc_tag){SC_TAG_NONE, 0, NULL};
    if (value->type == SC_VALUE_NIL) return true;
    if (value->type == SC_VALUE_STRING) {
        if (value->size > SC_MAX_NAME_BYTES || !sc_text_valid(value->text, value->size))
            return sc_fail(err, "a tag is UTF-8 text of at most %d bytes", SC_MAX_NAME_BYTES);
        *tag = (sc_tag){SC_TAG_TEXT, 0, value->text};
        return true;
    }
    if (value->type != SC_VALUE_NUMBER)
        return sc_fail(err, "a tag is an integer or a string, not %s", sc_value_describe(value));
    if (value->number != trunc(value->number) || !(fabs(value->number) < 0x1p63))
        return sc_fail(err, "a tag is an integer or a string, not %g", value->number);
    *tag = (sc_tag){SC_TAG_INTEGER, (int64_t)value->number, NULL};
    return true;
}

bool sc_run_has_tag(const sc_run *run, sc_tag tag) {
    if (!run->extra || tag.type == SC_TAG_NONE || run->extra->tag.type != tag.type) return false;
    return tag.type == SC_TAG_TEXT ? !strcmp(run->extra->text, tag.text) : run->extra->tag.integer == tag.integer;
}

static sc_run_extra *create_extra(sc_tag tag) {
    size_t text_size = tag.type == SC_TAG_TEXT ? strlen(tag.text) + 1 : 0;
    sc_run_extra *extra = sc_resize(NULL, 1, sizeof *extra + text_size);
    *extra = (sc_run_extra){.speed = 1, .tag = {tag.type, tag.integer, NULL}};
    if (text_size) memcpy(extra->text, tag.text, text_size);
    return extra;
}

sc_run_extra *sc_run_extend(sc_run *run) {
    if (!run->extra) run->extra = create_extra((sc_tag){SC_TAG_NONE, 0, NULL});
    return run->extra;
}

sc_run *sc_run_create(sc_pool *pool, sc_shapes *shapes, sc_action *action, sc_tag tag) {
    sc_action *shape = sc_shapes_get(shapes, action);
    size_t state_size = action->parts->state_size, word_count = shape ? action->word_count : 0;
    sc_run *run = sc_pool_take(pool, sizeof *run + (state_size + word_count) * sizeof(sc_word));
    run->action = shape ? shape : sc_action_retain(action);
    run->action->runs++;
    run->origin = INFINITY;
    run->flags = SC_RUN_FRESH | (shape ? SC_RUN_OWN_WORDS : 0);
    if (shape) memcpy(run->state + state_size, action->words, word_count * sizeof(sc_word));
    if (shape && action->calls) sc_parts_retain(action->parts, action->parts->size, action->words);
    if (tag.type != SC_TAG_NONE) run->extra = create_extra(tag);
    const sc_word *rate = sc_part_rate(action->parts, action->words);
    if (rate) sc_run_extend(run)->speed = rate->number;
    return run;
}

static size_t block_size(const sc_run *run) {
    size_t words = run->action->parts->state_size + (run->flags & SC_RUN_OWN_WORDS ? run->action->word_count : 0);
    return sizeof *run + words * sizeof(sc_word);
}

size_t sc_run_bytes(const sc_run *run) {
    return block_size(run) + (run->action->runs == 1 ? sc_action_bytes(run->action) : 0);
}

void sc_run_destroy(sc_pool *pool, sc_run *run) {
    sc_action *action = run->action;
    if ((run->flags & SC_RUN_OWN_WORDS) && action->calls)
        sc_parts_release(action->parts, action->parts->size, sc_run_words(run));
    free(run->extra);
    sc_pool_give(pool, run, block_size(run));
    action->runs--;
    sc_action_release(action);
}

/* Returns the outermost part that is played. */
static const sc_part *top_of(const sc_play *play) {
    const sc_part *top = play->run->action->parts;
    return sc_part_rate(top, play->words) ? top + 1 : top;
}

void sc_play_start(sc_play *play) { sc_part_start(play, top_of(play)); }
void sc_play_finish(sc_play *play) { sc_part_finish(play, top_of(play)); }

void sc_play_seek_end(sc_play *play) {
    const sc_part *part = top_of(play);
    if (part->kind->endless && part->size == 1) return;
    if (part->kind->endless) part++;
    sc_part_seek(play, part, sc_play_duration(play, part));
}

static void find_current(sc_play *play, const sc_part *part) {
    double origin = 0;
    for (const sc_part *outer = NULL; part && part != outer && part->kind->current;) {
        outer = part;
        part = part->kind->current(play, part, &origin);
    }
    sc_run *run = play->run;
    const sc_action *action = run->action;
    bool usable = part && !part->kind->endless && part - action->parts <= UINT16_MAX &&
                  4 * sc_slack(origin + sc_play_duration(play, part)) < SC_MARGIN;
    run->current = usable ? part - action->parts : 0;
    run->origin = usable ? origin : INFINITY;
    run->flags &= ~SC_RUN_PLANNED;
    if (usable && action->plans && action->plans[run->current].usable) run->flags |= SC_RUN_PLANNED;
}

bool sc_play_seek(sc_play *play) {
    const sc_part *top = top_of(play);
    double time = play->run->time;
    bool at_end = !top->kind->endless && sc_reached(time, sc_play_duration(play, top));
    play->ended = false;
    sc_part_seek(play, top, at_end ? sc_play_duration(play, top) : time);
    if (at_end || play->ended) return true;
    if (!sc_play_stopped(play)) find_current(play, top);
    return false;
}
