#include "server/engine/playback.h"

#include <assert.h>

#include "server/engine/slack.h"

/* A node's playback is created when one of its media properties is first set. */
typedef struct {
    sc_node_id node;
    sc_resource *origin; /* This is NULL while the node has no file. */
    sc_media media;      /* This is what viewers will be told. Its rate is the one in effect. */
    double rate;
    bool playing; /* This stays set at the end, so that a new file or position plays at once. */
    bool changed; /* The node's resource is out of date. */
    bool end_reported;
} playback;

struct sc_playbacks {
    sc_engine *engine;
    SC_ARRAY(playback) all;
    SC_ARRAY(uint32_t) places; /* For each node's index this holds its place in `all` plus 1, or 0. */
    SC_ARRAY(sc_node_id) cues; /* These nodes are removed on the tick after their own. */
    SC_ARRAY(sc_node_id) ending;
    uint32_t last_take;
    void (*ended)(void *context, sc_node_id node);
    void *context;
};

static playback *find(const sc_playbacks *playbacks, sc_node_id id) {
    uint32_t place = id.index < playbacks->places.count ? playbacks->places.items[id.index] : 0;
    assert(!place || playbacks->all.items[place - 1].node.index == id.index);
    return place && sc_node_id_equal(playbacks->all.items[place - 1].node, id) ? &playbacks->all.items[place - 1]
                                                                               : NULL;
}

static playback initial(sc_node_id id) { return (playback){.node = id, .rate = 1, .playing = true}; }

static playback *find_or_add(sc_engine *engine, const sc_node *node) {
    sc_playbacks *playbacks = engine->playbacks;
    sc_node_id id = sc_engine_id_at(engine, node->stage, node->slot);
    if (find(playbacks, id)) return find(playbacks, id);
    while (playbacks->places.count <= id.index) SC_PUSH(playbacks->places, 0);
    SC_PUSH(playbacks->all, initial(id));
    playbacks->places.items[id.index] = (uint32_t)playbacks->all.count;
    return find(playbacks, id);
}

static void on_removing(void *context, sc_node_id id) {
    sc_playbacks *playbacks = context;
    playback *removed = find(playbacks, id);
    if (!removed) return;
    sc_resource_release(removed->origin);
    *removed = playbacks->all.items[--playbacks->all.count];
    playbacks->places.items[removed->node.index] = playbacks->places.items[id.index];
    playbacks->places.items[id.index] = 0;
}

sc_playbacks *sc_playbacks_create(sc_engine *engine) {
    sc_playbacks *playbacks = SC_NEW(sc_playbacks);
    playbacks->engine = engine;
    sc_engine_observe(engine, (sc_node_observer){playbacks, .removing = on_removing});
    return playbacks;
}

void sc_playbacks_destroy(sc_playbacks *playbacks) {
    for (size_t i = 0; i < playbacks->all.count; i++) sc_resource_release(playbacks->all.items[i].origin);
    free(playbacks->all.items);
    free(playbacks->places.items);
    free(playbacks->cues.items);
    free(playbacks->ending.items);
    free(playbacks);
}

void sc_playbacks_on_ended(sc_playbacks *playbacks, void (*ended)(void *context, sc_node_id node), void *context) {
    playbacks->ended = ended;
    playbacks->context = context;
}

/* ---- The timeline. */

static double position_of(const sc_engine *engine, const playback *state) {
    if (!state->origin) return 0;
    double position = sc_media_position(&state->media, (double)engine->tick, engine->hz);
    /* Rounding must not make a clip that lasts a whole number of ticks end one tick late. */
    bool at_end = !state->media.loop && position + sc_slack(position) >= state->media.file.duration;
    return at_end ? state->media.file.duration : position;
}

static bool has_ended(const sc_engine *engine, const playback *state) {
    return state->origin && !state->media.loop && position_of(engine, state) >= state->media.file.duration;
}

/* States the timeline afresh from this tick, which must be done before its rate or its looping changes. */
static void rebase(sc_engine *engine, playback *state) {
    state->media.position = position_of(engine, state);
    state->media.tick = engine->tick;
    state->changed = true;
}

static void seek(sc_engine *engine, playback *state, double position) {
    if (!state->origin) return;
    double duration = state->media.file.duration;
    rebase(engine, state);
    state->media.position = state->media.loop ? fmod(fmax(position, 0), duration) : sc_clamp(position, 0, duration);
    state->media.take = ++engine->playbacks->last_take;
    state->end_reported &= has_ended(engine, state);
}

static void follow_rate(sc_engine *engine, playback *state, const sc_node *node) {
    bool runs = state->playing && sc_node_staged(engine, node) && !(node->flags & SC_NODE_PAUSED);
    double rate = runs ? fmin(state->rate * engine->time_scale, SC_MAX_MEDIA_RATE) : 0;
    if (rate == state->media.rate) return;
    rebase(engine, state);
    if (rate == 0 || state->media.rate == 0) state->media.take = ++engine->playbacks->last_take;
    state->media.rate = rate;
}

static void set_resource(const sc_node *node, const sc_media *media) {
    sc_resource *resource = media ? sc_resource_create(SC_RESOURCE_MEDIA) : NULL;
    if (resource) {
        resource->media = *media;
        resource->media.volume = sc_node_get(node, SC_VOLUME);
    }
    sc_node_table_set_resource(sc_node_table_of(node), node->slot, SC_ROLE_MEDIA, resource);
    sc_resource_release(resource);
}

static void report_ends(sc_playbacks *playbacks) {
    playbacks->ending.count = 0;
    for (size_t i = 0; i < playbacks->all.count; i++) {
        playback *state = &playbacks->all.items[i];
        if (state->end_reported || state->media.rate == 0 || !has_ended(playbacks->engine, state)) continue;
        state->end_reported = true;
        SC_PUSH(playbacks->ending, state->node);
    }
    /* A callback may remove or rewind the nodes that come after its own. */
    for (size_t i = 0; playbacks->ended && i < playbacks->ending.count; i++) {
        const playback *state = find(playbacks, playbacks->ending.items[i]);
        if (state && state->end_reported) playbacks->ended(playbacks->context, state->node);
    }
}

static void remove_old_cues(sc_playbacks *playbacks) {
    size_t kept = 0;
    for (size_t i = 0; i < playbacks->cues.count; i++) {
        sc_node_id id = playbacks->cues.items[i];
        const sc_node *node = sc_engine_node(playbacks->engine, id);
        if (!node) continue;
        const sc_resource *cue = sc_node_table_resource(sc_node_table_of(node), node->slot, SC_ROLE_MEDIA);
        if (cue->media.tick < playbacks->engine->tick)
            sc_node_remove(playbacks->engine, id);
        else
            playbacks->cues.items[kept++] = id;
    }
    playbacks->cues.count = kept;
}

void sc_playbacks_step(sc_playbacks *playbacks) {
    sc_engine *engine = playbacks->engine;
    report_ends(playbacks);
    remove_old_cues(playbacks);
    for (size_t i = 0; i < playbacks->all.count; i++) {
        playback *state = &playbacks->all.items[i];
        const sc_node *node = sc_engine_node(engine, state->node);
        follow_rate(engine, state, node);
        if (state->changed) set_resource(node, state->origin ? &state->media : NULL);
        state->changed = false;
    }
}

/* ---- Properties. */

static const sc_media_file *file_of(const sc_resource *origin) {
    return &((const sc_media_origin *)origin->attachment)->file;
}

/* A video without a file may still have a resource, to remember its fit. That one has a file of no duration. */
static void set_origin(sc_engine *engine, playback *state, sc_resource *origin) {
    if (origin && file_of(origin)->duration == 0) origin = NULL;
    bool same =
        origin && state->origin && !memcmp(&file_of(origin)->asset, &state->media.file.asset, sizeof(sc_asset_id));
    sc_resource_retain(origin);
    sc_resource_release(state->origin);
    state->origin = origin;
    if (same) return;
    state->changed = true;
    if (origin) state->media.file = *file_of(origin);
    seek(engine, state, 0);
}

void sc_playback_apply_content(const sc_patch *patch, sc_node *node) {
    playback *state = find_or_add(patch->engine, node);
    bool is_video = sc_node_kind(node) == SC_KIND_VIDEO;
    if (is_video) sc_node_set_content(node, patch->content);
    if (is_video || sc_patch_value(patch, SC_FIELD_CONTENT, SC_CONTENT_FILE))
        set_origin(patch->engine, state, patch->content);
    const sc_value *playing = sc_patch_value(patch, SC_FIELD_CONTENT, SC_CONTENT_PLAYING);
    if (!playing) return;
    if (playing->boolean && has_ended(patch->engine, state)) seek(patch->engine, state, 0);
    state->playing = playing->boolean;
}

static playback state_of(const sc_engine *engine, const sc_node *node) {
    sc_node_id id = sc_engine_id_at(engine, node->stage, node->slot);
    const playback *state = find(engine->playbacks, id);
    return state ? *state : initial(id);
}

sc_value sc_playback_get_content(const sc_engine *engine, const sc_node *node, sc_content_key key) {
    playback state = state_of(engine, node);
    if (key == SC_CONTENT_PLAYING) return sc_value_bool(state.playing && !has_ended(engine, &state));
    const sc_resource *poster = sc_node_table_content(sc_node_table_of(node), node->slot);
    return engine->content->get(engine->content->context, sc_node_kind(node), poster ? poster : state.origin, key);
}

static double maximum_of(const sc_field *field) {
    return field->key == SC_PLAYBACK_VOLUME ? 1 : field->key == SC_PLAYBACK_RATE ? SC_MAX_MEDIA_RATE : INFINITY;
}

static bool check_field(const sc_field *field, sc_kind kind, const sc_value *value, sc_error *err) {
    if (field->key == SC_PLAYBACK_DURATION) return sc_field_refuse_writing(field, kind, value, err);
    if (field->key == SC_PLAYBACK_LOOP) return sc_check_bool(value, err);
    if (field->key != SC_PLAYBACK_POSITION) return sc_check_range(value, 0, maximum_of(field), err);
    if (!sc_check_finite(value, err)) return false;
    return value->number >= 0 || sc_fail(err, "expected 0 or more seconds, got %g", value->number);
}

static void set_loop(sc_engine *engine, playback *state, bool loop) {
    if (loop == state->media.loop) return;
    bool was_at_end = has_ended(engine, state);
    rebase(engine, state);
    state->media.loop = loop;
    if (was_at_end) seek(engine, state, 0);
}

static void apply_field(sc_engine *engine, sc_node *node, const sc_field *field, const sc_value *value) {
    playback *state = find_or_add(engine, node);
    if (field->key == SC_PLAYBACK_LOOP) {
        set_loop(engine, state, value->boolean);
        return;
    }
    double number = sc_clamp(value->number, 0, maximum_of(field));
    if (field->key == SC_PLAYBACK_VOLUME) sc_node_set(node, SC_VOLUME, number);
    if (field->key == SC_PLAYBACK_RATE) state->rate = number;
    if (field->key == SC_PLAYBACK_POSITION && number != position_of(engine, state)) seek(engine, state, number);
}

static sc_value get_field(const sc_engine *engine, const sc_node *node, const sc_field *field) {
    playback state = state_of(engine, node);
    switch (field->key) {
    case SC_PLAYBACK_LOOP: return sc_value_bool(state.media.loop);
    case SC_PLAYBACK_RATE: return sc_value_number(state.rate);
    case SC_PLAYBACK_POSITION: return sc_value_number(position_of(engine, &state));
    case SC_PLAYBACK_DURATION: return sc_value_number(state.origin ? state.media.file.duration : 0);
    default: return sc_value_number(sc_node_get(node, SC_VOLUME));
    }
}

const sc_field_ops sc_playback_ops = {check_field, apply_field, get_field};

/* ---- Cues. */

static bool load_cue(const sc_engine *engine, const char *path, sc_media_file *file, sc_error *err) {
    if (!engine->content || !engine->content->cue_file) return sc_fail(err, "this scene cannot load files");
    return engine->content->cue_file(engine->content->context, path, file, err);
}

bool sc_playback_prepare_cue(const sc_engine *engine, const char *path, sc_error *err) {
    return load_cue(engine, path, &(sc_media_file){0}, err);
}

static size_t count_cues(const sc_playbacks *playbacks, const sc_stage *stage) {
    /* Only the latest cues are searched, so that a cue for each of many overlays does not take quadratic time. */
    size_t count = 0, searched = SC_MIN(playbacks->cues.count, 4 * (size_t)SC_MAX_PLAYING_SOUNDS);
    for (size_t i = playbacks->cues.count - searched; i < playbacks->cues.count; i++) {
        const sc_node *node = sc_engine_node(playbacks->engine, playbacks->cues.items[i]);
        count += node && node->stage == stage;
    }
    return count;
}

void sc_playback_cue(sc_engine *engine, sc_stage *stage, const char *path, double volume) {
    sc_playbacks *playbacks = engine->playbacks;
    sc_media media = {.tick = engine->tick, .rate = 1, .once = true};
    if (stage == engine->detached || count_cues(playbacks, stage) >= SC_MAX_PLAYING_SOUNDS) return;
    if (!load_cue(engine, path, &media.file, NULL)) return;
    sc_node_id id = sc_node_create_internal(engine, stage->root, SC_KIND_SOUND);
    const sc_node *node = sc_engine_node(engine, id);
    if (!node) return;
    media.take = ++playbacks->last_take;
    sc_node_set(node, SC_VOLUME, volume);
    set_resource(node, &media);
    SC_PUSH(playbacks->cues, id);
}
