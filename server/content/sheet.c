#include "server/content/sheet.h"

#include <assert.h>
#include <glib.h>
#include <math.h>

#include "server/content/folder.h"
#include "server/content/plist.h"
#include "shared/limits.h"
#include "shared/table.h"
#include "shared/text.h"

typedef struct sc_sheet_name {
    UT_hash_handle hh;
    size_t index;
    bool alias;     /* In `exact`, this marks a name that is an alias. */
    bool ambiguous; /* In `alike`, this marks a name that several frames fold to. */
    char name[];
} frame_name;

static frame_name *find(frame_name *table, const char *name) {
    frame_name *item;
    HASH_FIND_STR(table, name, item);
    return item;
}

static frame_name *insert(frame_name **table, const char *name, size_t index) {
    size_t size = strlen(name);
    frame_name *item = sc_alloc(1, sizeof *item + size + 1);
    memcpy(item->name, name, size + 1);
    item->index = index;
    HASH_ADD_KEYPTR(hh, *table, item->name, size, item);
    return item;
}

static void add_name(sc_sheet *sheet, const char *name, size_t index, bool alias) {
    frame_name *item = find(sheet->exact, name);
    if (!item) item = insert(&sheet->exact, name, index);
    item->index = index;
    item->alias = alias;
    char *folded = sc_folder_fold_name(name);
    item = find(sheet->alike, folded);
    if (!item) item = insert(&sheet->alike, folded, index);
    item->ambiguous |= item->index != index;
    g_free(folded);
}

static bool usable_name(const char *name) {
    return *name && strlen(name) <= SC_MAX_PATH_BYTES && sc_text_valid(name, strlen(name));
}

static bool check_number(const char *what, double number, double min, sc_error *err) {
    if (number >= min && number <= SC_MAX_IMAGE_SIDE) return true;
    return sc_fail(err, "its %s is %g; expected %g to %d", what, number, min, SC_MAX_IMAGE_SIDE);
}

static bool check_frame(const sc_packed_frame *frame, sc_error *err) {
    return check_number("x", frame->x, 0, err) && check_number("y", frame->y, 0, err) &&
           check_number("width", frame->width, 1, err) && check_number("height", frame->height, 1, err) &&
           check_number("untrimmed width", frame->whole_width, 1, err) &&
           check_number("untrimmed height", frame->whole_height, 1, err) &&
           check_number("offset in x", frame->left, -SC_MAX_IMAGE_SIDE, err) &&
           check_number("offset in y", frame->top, -SC_MAX_IMAGE_SIDE, err);
}

/* Release 1.0 ignored scales, pivots and durations, so a sheet with a senseless one still loads, without it. */
static double within(double number, double min, double max, double fallback) {
    return number >= min && number <= max ? number : fallback;
}

bool sc_sheet_add_page(sc_sheet *sheet, const char *image, double width, double height, double scale, sc_error *err) {
    if (sheet->pages.count == SC_MAX_SHEET_PAGES)
        return sc_fail(err, "a sheet may have at most %d images", SC_MAX_SHEET_PAGES);
    scale = within(scale, 0.001, 1000, 1);
    sheet->has_scale |= scale != 1;
    SC_PUSH(sheet->pages, (sc_sheet_page){sc_copy_text(image), width, height, scale});
    return true;
}

bool sc_sheet_add(sc_sheet *sheet, const char *name, const sc_packed_frame *frame, sc_error *err) {
    if (sheet->names.count == SC_MAX_FRAMES) return sc_fail(err, "a sheet may have at most %d frames", SC_MAX_FRAMES);
    if (!usable_name(name)) return sc_fail(err, "a name must be UTF-8 of 1 to %d bytes", SC_MAX_PATH_BYTES);
    const frame_name *same = find(sheet->exact, name);
    if (same && !same->alias) return sc_fail(err, "two frames have that name");
    if (!check_frame(frame, err)) return false;
    add_name(sheet, name, sheet->names.count, false);
    SC_PUSH(sheet->names, sc_copy_text(name));
    sc_sheet_frame added = {.picture = {.x = lround(frame->x),
                                        .y = lround(frame->y),
                                        .width = lround(frame->width),
                                        .height = lround(frame->height),
                                        .turns = frame->rotated,
                                        .left = lround(frame->left),
                                        .top = lround(frame->top),
                                        .whole_width = lround(frame->whole_width),
                                        .whole_height = lround(frame->whole_height)},
                            .page = sheet->pages.count - 1,
                            .pivot_x = within(frame->pivot_x, -1000, 1000, 0.5),
                            .pivot_y = within(frame->pivot_y, -1000, 1000, 0.5),
                            .duration_s = within(frame->duration_s, 0, 86400, 0)};
    sheet->has_pivots |= added.pivot_x != 0.5 || added.pivot_y != 0.5;
    SC_PUSH(sheet->frames, added);
    return true;
}

void sc_sheet_add_tag(sc_sheet *sheet, const char *name) {
    SC_PUSH(sheet->tags, (sc_sheet_tag){.name = sc_copy_text(name)});
}

bool sc_sheet_add_to_tag(sc_sheet *sheet, const char *frame, sc_error *err) {
    enum { MAX_TAGGED_FRAMES = 4 * SC_MAX_FRAMES };
    assert(sheet->tags.count);
    if (++sheet->tagged_frames > MAX_TAGGED_FRAMES)
        return sc_fail(err, "its tags may have at most %d frames in all", MAX_TAGGED_FRAMES);
    SC_PUSH(sheet->tags.items[sheet->tags.count - 1].frames, sc_copy_text(frame));
    return true;
}

void sc_sheet_add_alias(sc_sheet *sheet, const char *name) {
    assert(sheet->names.count);
    if (usable_name(name) && !find(sheet->exact, name)) add_name(sheet, name, sheet->names.count - 1, true);
}

static bool read_utf8(sc_sheet *sheet, sc_bytes text, sc_error *err) {
    size_t start = sc_text_bom_size((const char *)text.data, text.size), first = start;
    while (first < text.size && g_ascii_isspace(text.data[first])) first++;
    if (first == text.size) return sc_fail(err, "it is empty; is it still being written?");
    text = (sc_bytes){text.data + start, text.size - start};
    switch (text.data[first - start]) {
    case '{': return sc_sheet_read_json(sheet, text, err);
    case '<': return sc_sheet_read_plist(sheet, text, err);
    default: return sc_fail(err, "it starts with neither '{' nor '<'; give the JSON or plist as the packer wrote it");
    }
}

static bool read_any(sc_sheet *sheet, sc_bytes file, sc_error *err) {
    if (sc_bytes_have(file, 0, "bplist")) return sc_fail(err, SC_BINARY_PLIST_ADVICE);
    if (!sc_text_utf16_encoding(file)) return read_utf8(sheet, file, err);
    sc_buffer *text = sc_text_from_utf16(file);
    bool ok = text ? read_utf8(sheet, sc_buffer_bytes(text), err) : sc_fail(err, "it is damaged UTF-16");
    sc_buffer_release(text);
    return ok;
}

bool sc_sheet_parse(sc_sheet *sheet, sc_bytes file, sc_error *err) {
    return read_any(sheet, file, err) && (sheet->names.count || sc_fail(err, "it has no frames"));
}

static void free_texts(char **texts, size_t count) {
    for (size_t i = 0; i < count; i++) free(texts[i]);
    free(texts);
}

void sc_sheet_destroy(sc_sheet *sheet) {
    if (!sheet) return;
    SC_TABLE_FREE(sheet->exact);
    SC_TABLE_FREE(sheet->alike);
    free_texts(sheet->names.items, sheet->names.count);
    free_texts(sheet->related.items, sheet->related.count);
    for (size_t i = 0; i < sheet->pages.count; i++) free(sheet->pages.items[i].image);
    for (size_t i = 0; i < sheet->tags.count; i++) {
        free(sheet->tags.items[i].name);
        free_texts(sheet->tags.items[i].frames.items, sheet->tags.items[i].frames.count);
    }
    free(sheet->pages.items);
    free(sheet->tags.items);
    free(sheet->frames.items);
    free(sheet);
}

bool sc_sheet_bind(sc_sheet *sheet, size_t page, sc_asset_id asset, uint32_t width, uint32_t height, sc_error *err) {
    assert(sheet->frames.count == sheet->names.count);
    for (size_t i = 0; i < sheet->frames.count; i++) {
        if (sheet->frames.items[i].page != page) continue;
        sc_picture *picture = &sheet->frames.items[i].picture;
        uint32_t right = picture->x + (picture->turns ? picture->height : picture->width);
        uint32_t bottom = picture->y + (picture->turns ? picture->width : picture->height);
        if (right > width || bottom > height)
            return sc_fail(err, "frame '%s': it reaches to (%u, %u), but the image has only %u x %u pixels",
                           sheet->names.items[i], right, bottom, width, height);
        picture->asset = asset;
    }
    return true;
}

const sc_sheet_frame *sc_sheet_find(const sc_sheet *sheet, const char *name, sc_error *err) {
    const frame_name *item = find(sheet->exact, name);
    if (!item) {
        char *folded = sc_folder_fold_name(name);
        item = find(sheet->alike, folded);
        g_free(folded);
    }
    if (item && !item->ambiguous) return &sheet->frames.items[item->index];
    sc_error_unknown(err, "frame", name, (const char *const *)sheet->names.items, sheet->names.count);
    return NULL;
}

const sc_sheet_tag *sc_sheet_find_tag(const sc_sheet *sheet, const char *name, sc_error *err) {
    for (size_t i = 0; i < sheet->tags.count; i++)
        if (!strcmp(sheet->tags.items[i].name, name)) return &sheet->tags.items[i];
    const char **names = sc_alloc(sheet->tags.count + 1, sizeof *names);
    for (size_t i = 0; i < sheet->tags.count; i++) names[i] = sheet->tags.items[i].name;
    if (sheet->tags.count)
        sc_error_unknown(err, "tag", name, names, sheet->tags.count);
    else
        sc_error_set(err, "it has no tags; in Aseprite, export with Meta > Tags");
    free(names);
    return NULL;
}
