#include "client/view/captions.h"

#include <math.h>
#include <string.h>

enum { WHITE = 0xffffff, GREY = 0xaab4c0, AMBER = 0xffb74d, NIGHT = 0x141a22, BLUE = 0x1565c0 };

void sc_captions_init(sc_captions *captions) {
    *captions = (sc_captions){0};
    sc_node_table_init(&captions->table);
}

void sc_captions_finish(sc_captions *captions) {
    sc_node_table_finish(&captions->table);
    sc_builtin_font_finish(&captions->font);
}

static uint32_t add_node(sc_node_table *table, sc_kind kind, sc_rect box, uint32_t rgb) {
    uint32_t slot = sc_node_table_make(table, kind);
    const struct {
        sc_channel channel;
        double value;
    } values[] = {{SC_ANCHOR_X, 0},     {SC_ANCHOR_Y, 0},           {SC_X, round(box.x)},
                  {SC_Y, round(box.y)}, {SC_WIDTH, box.width},      {SC_HEIGHT, box.height},
                  {SC_RED, rgb >> 16},  {SC_GREEN, rgb >> 8 & 255}, {SC_BLUE, rgb & 255}};
    for (size_t i = 0; i < SC_COUNT(values); i++) sc_node_table_set(table, slot, values[i].channel, values[i].value);
    sc_node_table_place(table, slot, SC_ROOT, 0);
    return slot;
}

static void add_panel(sc_node_table *table, sc_rect box, uint32_t rgb, double opacity) {
    sc_node_table_set(table, add_node(table, SC_KIND_RECT, box, rgb), SC_OPACITY, opacity);
}

/* The label takes over the caller's reference to `text`. */
static void add_label(sc_node_table *table, sc_resource *text, double x, double y, uint32_t rgb) {
    sc_node_table_set_content(table, add_node(table, SC_KIND_LABEL, (sc_rect){x, y, text->width, text->height}, rgb),
                              text);
    sc_resource_release(text);
}

static void add_message(sc_captions *captions, sc_rect picture, double size) {
    const sc_caption_text *text = &captions->shown;
    sc_node_table *table = &captions->table;
    double max_width = picture.width - 2 * size;
    sc_resource *headline =
        sc_builtin_font_layout(&captions->font, text->headline, size * (text->banner ? 1.3 : 1.8), max_width, true);
    sc_resource *detail = sc_builtin_font_layout(&captions->font, text->detail, size, max_width, true);
    double gap = size / 2, height = headline->height + gap + detail->height;
    double bottom = text->banner ? size : (picture.height - height) / 2;
    add_panel(table, picture, NIGHT, text->banner ? 128 : 255);
    if (text->banner) add_panel(table, (sc_rect){0, 0, picture.width, round(height + 2 * size)}, NIGHT, 235);
    add_label(table, headline, (picture.width - headline->width) / 2, bottom + detail->height + gap, AMBER);
    add_label(table, detail, (picture.width - detail->width) / 2, bottom, GREY);
}

static void add_identity(sc_captions *captions, sc_rect picture) {
    const char *name = captions->shown.identify;
    double size = fmin(picture.height / 4, 1.4 * picture.width / (double)SC_MIN(strlen(name) + 1, 40));
    sc_resource *label = sc_builtin_font_layout(&captions->font, name, size, picture.width * 0.95, true);
    add_panel(&captions->table, picture, BLUE, 225);
    add_label(&captions->table, label, (picture.width - label->width) / 2, (picture.height - label->height) / 2, WHITE);
}

static void add_stats(sc_captions *captions, sc_rect picture, double size) {
    sc_resource *label =
        sc_builtin_font_layout(&captions->font, captions->shown.stats, size, picture.width - size, false);
    double height = round(label->height + size), bottom = picture.height - height;
    add_panel(&captions->table, (sc_rect){0, bottom, round(label->width + size), height}, NIGHT, 215);
    add_label(&captions->table, label, size / 2, bottom + size / 2, WHITE);
}

static bool is_same(const sc_caption_text *a, const sc_caption_text *b) {
    return a->width == b->width && a->height == b->height && a->banner == b->banner &&
           !strcmp(a->headline, b->headline) && !strcmp(a->detail, b->detail) && !strcmp(a->identify, b->identify) &&
           !strcmp(a->stats, b->stats);
}

bool sc_captions_set(sc_captions *captions, const sc_caption_text *text) {
    if (is_same(&captions->shown, text)) return false;
    captions->shown = *text;
    sc_node_table_finish(&captions->table);
    sc_node_table_init(&captions->table);
    sc_rect picture = {0, 0, text->width, text->height};
    double size = fmax(fmin(picture.width, picture.height) / 40, 12);
    if (*text->headline) add_message(captions, picture, size);
    if (*text->identify) add_identity(captions, picture);
    if (*text->stats) add_stats(captions, picture, fmax(size * 0.7, 12));
    return true;
}
