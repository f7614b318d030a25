#include "tests/unit/random_scene.h"

#include <math.h>
#include <string.h>

sc_resource *make_glyph(int16_t size) {
    const int16_t path[] = {SC_PATH_MOVE,  0, 0,    SC_PATH_LINE, size, 0,   SC_PATH_QUAD, size,         size, 0, size,
                            SC_PATH_CUBIC, 0, size, -300,         200,  -10, 10,           SC_PATH_CLOSE};
    sc_resource *resource = sc_resource_create(SC_RESOURCE_GLYPH);
    resource->glyph = (sc_glyph){sc_copy(path, sizeof path), SC_COUNT(path), NULL};
    return resource;
}

sc_resource *make_text(const char *words, sc_resource *const *glyphs, uint32_t count) {
    sc_resource *resource = sc_resource_create(SC_RESOURCE_TEXT);
    resource->text = (sc_text){sc_copy_text(words), 24.5, sc_alloc(count + 1, sizeof(sc_placed_glyph)), .count = count};
    for (uint32_t i = 0; i < count; i++)
        resource->text.glyphs[i] = (sc_placed_glyph){sc_resource_retain(glyphs[i]), 900 * (int32_t)i, i % 3 ? 64 : -64};
    return resource;
}

sc_resource *make_frame_list(uint8_t image, uint32_t frames) {
    sc_resource *resource = sc_resource_create(SC_RESOURCE_FRAME_LIST);
    resource->frame_list =
        (sc_frame_list){sc_alloc(frames, sizeof(sc_picture)), frames, (sc_fit)(image % 3), .paused = false};
    for (uint32_t i = 0; i < frames; i++)
        resource->frame_list.pictures[i] =
            (sc_picture){{{image}}, 40 * i, 8, 30, 20, (uint8_t)(i % 4), 1, -2, 32, 24, .coarsest = 0};
    return resource;
}

sc_resource *make_qr(uint32_t side, uint8_t pattern) {
    size_t size = (side * side + 7) / 8;
    sc_resource *resource = sc_resource_create(SC_RESOURCE_QR);
    resource->qr = (sc_qr){side, memset(sc_alloc(size, 1), pattern, size)};
    return resource;
}

static uint32_t below(random_scene *scene, uint32_t count) { return sc_random_below(&scene->random, count); }
static double between(random_scene *scene, double low, double high) {
    return sc_random_between(&scene->random, low, high);
}

static uint32_t any_node(random_scene *scene) {
    uint32_t slot = sc_bits_next(scene->table.live, below(scene, scene->table.end), scene->table.end);
    return slot < scene->table.end ? slot : SC_ROOT;
}

/* The usual values of a channel lie within this of its initial one. */
static double spread(sc_channel channel) {
    static const double spreads[] = {[SC_MEASURE_POSITION] = 400,
                                     [SC_MEASURE_LENGTH] = 300,
                                     [SC_MEASURE_ANGLE] = 400,
                                     [SC_MEASURE_FACTOR] = 0.6,
                                     [SC_MEASURE_LEVEL] = 255};
    return channel == SC_SKEW_X || channel == SC_SKEW_Y ? 25 : spreads[sc_channels[channel].measure];
}

static void put(random_scene *scene, uint32_t slot, sc_channel channel, double value) {
    const sc_channel_info *info = &sc_channels[channel];
    if (!scene->wild) value = sc_clamp(value, info->initial - spread(channel), info->initial + spread(channel));
    if (info->measure == SC_MEASURE_LEVEL) value = floor(sc_clamp(value, 0, 255));
    sc_node_table_set(&scene->table, slot, channel, info->measure == SC_MEASURE_LENGTH ? fabs(value) : value);
}

static double any_amount(random_scene *scene, sc_channel channel) {
    double amount = between(scene, -1, 1) * spread(channel);
    return scene->wild && !below(scene, 6) ? amount * pow(10, below(scene, 13)) : amount;
}

static sc_channel any_channel(random_scene *scene) { return below(scene, below(scene, 2) ? SC_CHANNEL_COUNT : 5); }

static void put_any(random_scene *scene, uint32_t slot) {
    sc_channel channel = any_channel(scene);
    put(scene, slot, channel, sc_channels[channel].initial + (below(scene, 8) ? any_amount(scene, channel) : 0));
}

static sc_resource *any_text(random_scene *scene) {
    sc_resource *glyphs[6], **renewed = &scene->glyphs[below(scene, RANDOM_SCENE_GLYPHS)];
    sc_resource_release(*renewed);
    *renewed = make_glyph((int16_t)below(scene, 2048));
    for (size_t i = 0; i < SC_COUNT(glyphs); i++) glyphs[i] = scene->glyphs[below(scene, RANDOM_SCENE_GLYPHS)];
    sc_resource *text =
        make_text(below(scene, 2) ? "Gleis 9 \"¾\"\n" : "東京", glyphs, below(scene, SC_COUNT(glyphs) + 1));
    if (below(scene, 2)) return text;
    text->text.colors = sc_alloc(SC_COUNT(glyphs), sizeof(uint32_t));
    for (size_t i = 0; i < SC_COUNT(glyphs); i++) text->text.colors[i] = below(scene, 2) * 0xff8000ff;
    text->text.background_count = below(scene, 2);
    return text;
}

/* The coordinates are exact in any path's units, and some steps are too long to be packed. */
static sc_point any_point(random_scene *scene) {
    uint32_t range = below(scene, 4) ? 800 : 80000;
    double x = below(scene, range) / 8.0 - 50;
    return (sc_point){x, 50 - below(scene, range) / 8.0};
}

static sc_resource *any_path(random_scene *scene) {
    static const uint8_t verbs[] = {SC_PATH_MOVE, SC_PATH_CUBIC, SC_PATH_LINE, SC_PATH_CLOSE};
    sc_resource *resource = sc_resource_create(SC_RESOURCE_PATH);
    sc_path *path = &resource->path;
    path->shift = (uint8_t)(3 + below(scene, SC_MAX_PATH_SHIFT - 2));
    path->smooth = below(scene, 2);
    if (!below(scene, 3)) path->verbs = sc_copy(verbs, path->verb_count = sizeof verbs);
    for (uint32_t i = path->verbs ? 5 : below(scene, 4); i; i--) sc_path_push(path, any_point(scene));
    return resource;
}

static void append_points(random_scene *scene) {
    SC_EACH_BIT(slot, scene->table.live, scene->table.end) {
        sc_resource *content = sc_node_table_content(&scene->table, slot);
        if (!content || content->type != SC_RESOURCE_PATH || content->path.verb_count || below(scene, 2)) continue;
        sc_path_push(&content->path, any_point(scene));
        sc_node_table_note(&scene->table, slot, SC_CHANGE_APPENDED);
    }
}

static sc_resource *any_resource_for(random_scene *scene, sc_role role) {
    static const sc_gradient_stop stops[] = {{0, 0xff0000ff}, {0.1, 0x80}, {1, 0}};
    static const float dash[] = {0, 2.5f};
    sc_resource *resource = sc_resource_create(sc_role_type(role, SC_KIND_NODE));
    if (role == SC_ROLE_ALT) resource->string.text = sc_copy_text("a \"fox\"");
    if (role == SC_ROLE_GRADIENT)
        resource->gradient = (sc_gradient){sc_copy(stops, sizeof stops), 2 + below(scene, 2), true, -12.5};
    if (role == SC_ROLE_STYLE)
        resource->style = (sc_style){.blend = (uint8_t)below(scene, 4),
                                     .join = SC_JOIN_BEVEL,
                                     .dash_count = 2,
                                     .shadow = {20, 0.1f, -8, 0x88},
                                     .dash = sc_copy(dash, sizeof dash)};
    return resource;
}

static void change_role(random_scene *scene, uint32_t slot) {
    sc_role role = SC_ROLE_STYLE + below(scene, SC_ROLE_ALT);
    sc_resource *shared = sc_node_table_resource(&scene->table, any_node(scene), role);
    sc_resource *resource = below(scene, 2) ? sc_resource_retain(shared) : any_resource_for(scene, role);
    sc_node_table_set_resource(&scene->table, slot, role, resource);
    sc_resource_release(resource);
}

static void change_content(random_scene *scene, uint32_t slot) {
    sc_node_table *table = &scene->table;
    sc_kind kind = table->slots[slot].kind;
    uint32_t other = any_node(scene), variety = below(scene, 6);
    sc_resource *content = NULL;
    if (kind == SC_KIND_PATH)
        content = any_path(scene);
    else if (table->slots[other].kind == kind)
        content = sc_resource_retain(sc_node_table_content(table, other));
    else if (kind == SC_KIND_LABEL)
        content = any_text(scene);
    else if (kind == SC_KIND_SPRITE || kind == SC_KIND_VIDEO)
        content = make_frame_list((uint8_t)variety, 1 + below(scene, 4));
    else if (kind == SC_KIND_QR)
        content = make_qr(21 + 4 * variety, (uint8_t)below(scene, 256));
    sc_node_table_set_content(table, slot, content);
    sc_resource_release(content);
    if (below(scene, 2)) return;
    put(scene, slot, SC_WIDTH, between(scene, 0, 200));
    sc_node_table_note(table, slot, SC_CHANGE_RESIZED);
}

static double any_z(random_scene *scene) {
    static const double zs[] = {0, 0, 0, 0, -0.0, 1, -1, 0.5, 0.1, -1e300, 3e9};
    return zs[below(scene, SC_COUNT(zs))];
}

static void rename_node(random_scene *scene, uint32_t slot) {
    static const char *const names[] = {"", "vote", "ball", "Zoë's \"fish\"",
                                        "a name that is longer than thirty-one bytes"};
    const char *name = names[below(scene, SC_COUNT(names))];
    sc_node_table_set_name(&scene->table, slot, name, strlen(name));
}

static void make_node(random_scene *scene) {
    static const sc_kind kinds[] = {SC_KIND_NODE, SC_KIND_RECT, SC_KIND_CIRCLE, SC_KIND_SPRITE,   SC_KIND_LABEL,
                                    SC_KIND_QR,   SC_KIND_PATH, SC_KIND_VIDEO,  SC_KIND_PARTICLES};
    if (scene->table.count >= scene->most_nodes) return;
    uint32_t parent = below(scene, 2) ? SC_ROOT : any_node(scene);
    uint32_t slot = sc_node_table_make(&scene->table, kinds[below(scene, SC_COUNT(kinds))]);
    sc_node_table_place(&scene->table, slot, parent, any_z(scene));
    for (uint32_t i = below(scene, 8); i; i--) put_any(scene, slot);
    if (below(scene, 4)) change_content(scene, slot);
    if (!below(scene, 3)) change_role(scene, slot);
    if (!below(scene, 3)) rename_node(scene, slot);
}

static void remove_node(random_scene *scene, uint32_t slot) {
    sc_node_table *table = &scene->table;
    while (table->slots[slot].first_child) {
        uint32_t child = table->slots[slot].first_child;
        if (below(scene, 2))
            remove_node(scene, child);
        else
            sc_node_table_place(table, child, table->slots[slot].parent, any_z(scene));
    }
    for (size_t i = 0; i < RANDOM_SCENE_MOTIONS; i++)
        if (scene->motions[i].slot == slot) scene->motions[i].ticks_left = 0;
    sc_node_table_remove(table, slot);
}

static void reparent(random_scene *scene, uint32_t slot) {
    uint32_t parent = any_node(scene), above = parent;
    while (above != SC_NO_SLOT && above != slot) above = scene->table.slots[above].parent;
    if (above != slot) sc_node_table_place(&scene->table, slot, parent, any_z(scene));
}

static void start_motion(random_scene *scene, uint32_t slot) {
    random_motion *motion = &scene->motions[below(scene, RANDOM_SCENE_MOTIONS)];
    motion->slot = slot;
    motion->channel = any_channel(scene);
    motion->ticks_left = 1 + (int)below(scene, 90);
    motion->shape = (int)below(scene, 4);
    motion->speed = any_amount(scene, motion->channel) / 40;
    motion->acceleration = between(scene, -0.05, 0.05) * motion->speed;
}

static void move(random_scene *scene, random_motion *motion) {
    double step = motion->speed;
    if (motion->shape == 1) step = motion->speed += motion->acceleration;
    if (motion->shape == 2) step *= sin(motion->ticks_left * 0.2);
    if (motion->shape == 3) step *= between(scene, -1, 1);
    put(scene, motion->slot, motion->channel, sc_node_table_get(&scene->table, motion->slot, motion->channel) + step);
    motion->ticks_left--;
}

static void edit(random_scene *scene) {
    sc_node_table *table = &scene->table;
    uint32_t slot = any_node(scene), choice = below(scene, 22);
    if (slot == SC_ROOT && choice < 4) return;
    switch (choice) {
    case 0:
    case 1: remove_node(scene, slot); break;
    case 2: reparent(scene, slot); break;
    case 3: sc_node_table_set_z(table, slot, any_z(scene)); break;
    case 4: sc_node_table_set_flags(table, slot, below(scene, SC_ALL_FLAGS + 1)); break;
    case 5: sc_node_table_set_frame(table, slot, (uint16_t)below(scene, below(scene, 2) ? 4 : 65536)); break;
    case 6: rename_node(scene, slot); break;
    case 7:
    case 8: change_content(scene, slot); break;
    case 9: sc_node_table_note(table, slot, SC_CHANGE_SNAPPED); break;
    case 10:
    case 11: put_any(scene, slot); break;
    case 12:
    case 13:
    case 14:
    case 15: make_node(scene); break;
    case 16: change_role(scene, slot); break;
    case 17: append_points(scene); break;
    default: start_motion(scene, slot); break;
    }
}

void random_scene_step(random_scene *scene) {
    if (scene->quiet_ticks) {
        scene->quiet_ticks--;
        return;
    }
    if (!below(scene, 60)) scene->quiet_ticks = (int)below(scene, 12);
    for (uint32_t edits = below(scene, below(scene, 20) ? 4 : 60); edits; edits--) edit(scene);
    for (size_t i = 0; i < RANDOM_SCENE_MOTIONS; i++)
        if (scene->motions[i].ticks_left) move(scene, &scene->motions[i]);
}

void random_scene_init(random_scene *scene, uint64_t seed, bool wild) {
    *scene = (random_scene){.random = {seed}, .wild = wild};
    scene->most_nodes = 4u << below(scene, 7);
    sc_node_table_init(&scene->table);
    sc_node_table_set(&scene->table, SC_ROOT, SC_WIDTH, 1280);
    sc_node_table_set(&scene->table, SC_ROOT, SC_HEIGHT, 720);
    for (size_t i = 0; i < RANDOM_SCENE_GLYPHS; i++) scene->glyphs[i] = make_glyph((int16_t)(100 * i));
    for (uint32_t i = below(scene, scene->most_nodes); i; i--) make_node(scene);
}

void random_scene_finish(random_scene *scene) {
    sc_node_table_finish(&scene->table);
    for (size_t i = 0; i < RANDOM_SCENE_GLYPHS; i++) sc_resource_release(scene->glyphs[i]);
}
