#include "protocol/resources/class.h"

#include "shared/json.h"
#include "shared/limits.h"

enum { MAX_PICTURE_OFFSET = 1 << 24 };

const char *const sc_fit_names[] = {
    [SC_FIT_STRETCH] = "stretch", [SC_FIT_CONTAIN] = "contain", [SC_FIT_COVER] = "cover"};

static void write_picture(sc_buffer *out, const sc_picture *picture) {
    const int64_t fields[] = {picture->x,    picture->y,   picture->width,       picture->height,      picture->turns,
                              picture->left, picture->top, picture->whole_width, picture->whole_height};
    sc_put_array(out, 1 + SC_COUNT(fields) + (sc_picture_has_renditions(picture) ? 2 : 0));
    sc_put_bin(out, picture->asset.bytes, SC_ASSET_ID_BYTES);
    for (size_t i = 0; i < SC_COUNT(fields); i++) sc_put_integer(out, fields[i]);
    if (!sc_picture_has_renditions(picture)) return;
    sc_put_integer(out, picture->finest);
    sc_put_integer(out, picture->coarsest);
}

static size_t write_frame_list(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_frame_list *list = &resource->frame_list;
    sc_put_integer(writer->out, list->fit);
    sc_put_array(writer->out, list->count);
    for (uint32_t i = 0; i < list->count; i++) write_picture(writer->out, &list->pictures[i]);
    if (list->paused) sc_put_integer(writer->out, 1);
    return 2 + list->paused;
}

/* A picture's region is not checked against its image, which has yet to be fetched. */
static void read_picture(sc_list list, sc_picture *picture) {
    sc_list_asset(&list, &picture->asset);
    picture->x = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->y = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->width = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->height = (uint32_t)sc_list_between(&list, 0, SC_MAX_IMAGE_SIDE);
    picture->turns = (uint8_t)sc_list_between(&list, 0, 3);
    picture->left = (int32_t)sc_list_between(&list, -MAX_PICTURE_OFFSET, MAX_PICTURE_OFFSET);
    picture->top = (int32_t)sc_list_between(&list, -MAX_PICTURE_OFFSET, MAX_PICTURE_OFFSET);
    picture->whole_width = (uint32_t)sc_list_between(&list, 0, MAX_PICTURE_OFFSET);
    picture->whole_height = (uint32_t)sc_list_between(&list, 0, MAX_PICTURE_OFFSET);
    bool has_levels = list.left >= 2;
    picture->finest = (int8_t)(has_levels ? sc_list_between(&list, -SC_MAX_LEVEL, 0) : 0);
    picture->coarsest = (int8_t)(has_levels ? sc_list_between(&list, 0, SC_MAX_LEVEL) : 0);
    sc_list_finish(&list);
}

static void read_frame_list(sc_resource *resource, sc_resource_reader *reader) {
    sc_frame_list *list = &resource->frame_list;
    int64_t fit = sc_list_between(reader->fields, 0, UINT8_MAX);
    list->fit = fit <= SC_FIT_COVER ? (sc_fit)fit : SC_FIT_STRETCH;
    sc_list pictures = sc_list_inner(reader->fields);
    if (!pictures.left || pictures.left > SC_MAX_FRAMES) sc_list_fail(&pictures);
    list->pictures = sc_resource_reader_alloc(reader, pictures.left, sizeof *list->pictures);
    while (sc_list_more(&pictures)) read_picture(sc_list_inner(&pictures), &list->pictures[list->count++]);
    list->paused =
        sc_list_more(reader->fields) && sc_wire_at_number(pictures.cursor) && sc_list_number(reader->fields) == 1;
}

#define PUT_MEMBER(name) (sc_json_put(out, ",\"" #name "\":"), sc_json_put_number(out, picture->name))

static void write_frame_list_json(const sc_resource *resource, sc_buffer *out) {
    const sc_frame_list *list = &resource->frame_list;
    sc_buffer_printf(out, "{\"fit\":\"%s\",\"pictures\":[", sc_fit_names[list->fit]);
    for (uint32_t i = 0; i < list->count; i++) {
        const sc_picture *picture = &list->pictures[i];
        sc_json_put(out, i ? ",{\"asset\":" : "{\"asset\":");
        sc_json_put_asset(out, picture->asset);
        PUT_MEMBER(x);
        PUT_MEMBER(y);
        PUT_MEMBER(width);
        PUT_MEMBER(height);
        PUT_MEMBER(turns);
        PUT_MEMBER(left);
        PUT_MEMBER(top);
        PUT_MEMBER(whole_width);
        PUT_MEMBER(whole_height);
        if (sc_picture_has_renditions(picture)) PUT_MEMBER(finest), PUT_MEMBER(coarsest);
        sc_json_put(out, "}");
    }
    sc_json_put(out, list->paused ? "],\"playing\":false}" : "]}");
}

static void free_frame_list(sc_resource *resource) {
    free(resource->frame_list.pictures);
    free(resource->frame_list.boxes);
}

static const sc_asset_id *image_of(const sc_resource *resource, uint32_t index) {
    return index < resource->frame_list.count ? &resource->frame_list.pictures[index].asset : NULL;
}

const sc_resource_class sc_frame_list_class = {
    .write = write_frame_list,
    .read = read_frame_list,
    .write_json = write_frame_list_json,
    .free = free_frame_list,
    .image = image_of,
};
