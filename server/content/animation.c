/* Turns a sheet's tag into the frame numbers of one sprite. */
#include "server/content/content.h"
#include "server/content/sprite.h"

static const sc_resource *content_of(const sc_node *sprite) {
    return sc_node_table_content(sc_node_table_of(sprite), sprite->slot);
}

/* Returns the sprite's number for each of the sheet's frames, from malloc. A frame that it lacks has -1. */
static int32_t *number_frames(const sc_resource *content, const sc_sheet *sheet) {
    sc_value image = sc_sprite_get(content, SC_CONTENT_IMAGE), frames = sc_sprite_get(content, SC_CONTENT_FRAMES);
    sc_value names = image.type ? (sc_value){SC_VALUE_LIST, .items = &image, .count = 1} : frames;
    int32_t *numbers = sc_alloc(sheet->frames.count, sizeof *numbers);
    for (size_t i = 0; i < sheet->frames.count; i++) numbers[i] = names.type ? -1 : (int32_t)i;
    for (size_t i = 0; names.type && i < names.count; i++)
        numbers[sc_sheet_find(sheet, names.items[i].text, NULL) - sheet->frames.items] = (int32_t)i;
    return numbers;
}

/* The sprite goes on showing the same picture. */
static bool give_all_frames(sc_engine *engine, sc_node *sprite, const int32_t *numbers, size_t count, sc_error *err) {
    uint32_t shown = sc_node_table_of(sprite)->slots[sprite->slot].frame % content_of(sprite)->frame_list.count;
    size_t frame = 0;
    while (frame + 1 < count && numbers[frame] != (int32_t)shown) frame++;
    const sc_setting settings[] = {{sc_field_find(SC_KIND_SPRITE, "image", NULL), sc_value_bool(false)},
                                   {sc_field_find(SC_KIND_SPRITE, "frames", NULL), sc_value_bool(false)},
                                   {sc_field_find(SC_KIND_SPRITE, "frame", NULL), sc_value_number((double)frame)}};
    return sc_node_configure(engine, sprite, settings, SC_COUNT(settings), err);
}

static bool list_steps(sc_engine *engine, sc_node *sprite, const sc_sheet *sheet, const sc_sheet_tag *tag,
                       sc_animation_step *steps, sc_error *err) {
    for (size_t i = 0; i < tag->frames.count; i++) {
        const sc_sheet_frame *frame = sc_sheet_find(sheet, tag->frames.items[i], err);
        if (!frame) return sc_fail_within(err, "the tag '%s'", tag->name);
        steps[i] = (sc_animation_step){(uint32_t)(frame - sheet->frames.items), frame->duration_s};
    }
    int32_t *numbers = number_frames(content_of(sprite), sheet);
    bool has_all = true;
    for (size_t i = 0; i < tag->frames.count; i++) has_all &= numbers[steps[i].frame] >= 0;
    for (size_t i = 0; has_all && i < tag->frames.count; i++) steps[i].frame = (uint32_t)numbers[steps[i].frame];
    bool ok = has_all || give_all_frames(engine, sprite, numbers, sheet->frames.count, err);
    free(numbers);
    return ok;
}

size_t sc_sprite_animation(sc_engine *engine, sc_node *sprite, const char *name, sc_animation_step *steps,
                           sc_error *err) {
    const sc_resource *content = sc_node_kind(sprite) == SC_KIND_SPRITE ? content_of(sprite) : NULL;
    if (!content || !sc_sprite_get(content, SC_CONTENT_SHEET).type)
        return sc_fail(err, "only a sprite that has a `sheet` has tags");
    sc_loaded *loaded = sc_loaded_retain(sc_sprite_sources_of(content)->files.items[0]);
    const sc_sheet_tag *tag = sc_sheet_find_tag(loaded->sheet, name, err);
    size_t count =
        tag && (!steps || list_steps(engine, sprite, loaded->sheet, tag, steps, err)) ? tag->frames.count : 0;
    if (!count) sc_error_prefix(err, "in the sheet '%s'", loaded->path);
    sc_loaded_release(loaded);
    return count;
}
