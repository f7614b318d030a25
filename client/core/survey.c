#include "client/core/survey.h"

#include <math.h>

#include "protocol/timing.h"

/* A sprite that is hidden, and each frame that is still to come, counts as this much further away. */
#define HIDDEN_DISTANCE 0.25
#define FRAME_DISTANCE 0.01
/* A rendition may be enlarged by this many doublings, so that rounding does not call for the next larger one. */
#define LEVEL_TOLERANCE 0.02

typedef struct {
    uint32_t slot;
    sc_affine to_stage;
    bool shown;
} surveyed_node;

static double distance_from(sc_rect watched, sc_affine t, double width, double height) {
    sc_point centre = sc_affine_apply(t, (sc_point){width / 2, height / 2});
    double reach_x = (fabs(t.a) * width + fabs(t.c) * height + watched.width) / 2;
    double reach_y = (fabs(t.b) * width + fabs(t.d) * height + watched.height) / 2;
    return fmax(fmax((fabs(centre.x - watched.x - watched.width / 2) - reach_x) / watched.width,
                     (fabs(centre.y - watched.y - watched.height / 2) - reach_y) / watched.height),
                0);
}

/* `box` is the sprite's size in pixels. */
static int level_for(const sc_picture *picture, sc_fit fit, sc_point box) {
    double across = box.x / picture->whole_width, down = box.y / picture->whole_height;
    double level = floor(LEVEL_TOLERANCE - log2(fit == SC_FIT_CONTAIN ? fmin(across, down) : fmax(across, down)));
    return level < picture->coarsest ? (int)fmax(level, picture->finest) : picture->coarsest;
}

static void visit_sprite(sc_surveyed_stage stage, surveyed_node node, const sc_frame_list *list,
                         sc_survey_visitor *visit, void *context) {
    const sc_node_table *table = stage.table;
    sc_affine t = node.to_stage;
    double width = sc_node_table_get(table, node.slot, SC_WIDTH),
           height = sc_node_table_get(table, node.slot, SC_HEIGHT);
    double distance = distance_from(stage.watched, t, width, height) + (node.shown ? 0 : HIDDEN_DISTANCE);
    sc_point box = {width * hypot(t.a, t.b) * stage.zoom, height * hypot(t.c, t.d) * stage.zoom};
    /* Pixel art must not be smoothed, and the corners of a sliced picture do not shrink with its box. */
    bool whole = sc_node_table_style(table, node.slot)->filter == SC_FILTER_NEAREST;
    for (sc_channel side = SC_SLICE_LEFT; side < SC_SLICE_LEFT + 4; side++)
        whole |= sc_node_table_get(table, node.slot, side) > 0;
    const sc_picture *previous = NULL;
    for (uint32_t ahead = 0; ahead < SC_MIN(list->count, SC_SURVEY_FRAMES); ahead++) {
        const sc_picture *picture = &list->pictures[(table->slots[node.slot].frame + ahead) % list->count];
        if (previous && sc_asset_id_equal(previous->asset, picture->asset)) continue;
        previous = picture;
        int level = whole || !sc_picture_has_renditions(picture) ? 0 : level_for(picture, list->fit, box);
        visit(context, picture, level, distance + ahead * FRAME_DISTANCE);
    }
}

void sc_survey(sc_surveyed_stage stage, sc_survey_visitor *visit, void *context) {
    sc_node_table *table = stage.table;
    SC_ARRAY(surveyed_node) ancestors = {0};
    SC_PUSH(ancestors, (surveyed_node){SC_NO_SLOT, SC_IDENTITY, true});
    SC_EACH_UNDER(slot, table, SC_ROOT) {
        const sc_resource *content = sc_node_table_content(table, slot);
        bool is_sprite = content && content->type == SC_RESOURCE_FRAME_LIST;
        if (!is_sprite && !table->slots[slot].first_child) continue;
        while (ancestors.count > 1 && ancestors.items[ancestors.count - 1].slot != table->slots[slot].parent)
            ancestors.count--;
        surveyed_node parent = ancestors.items[ancestors.count - 1];
        bool visible = sc_node_table_flag(table, slot, SC_VISIBLE) || sc_node_table_flag(table, slot, SC_MASK);
        surveyed_node node = {slot, sc_affine_multiply(parent.to_stage, sc_node_table_local(table, slot)),
                              parent.shown && visible && sc_node_table_get(table, slot, SC_OPACITY) > 0};
        if (is_sprite) visit_sprite(stage, node, &content->frame_list, visit, context);
        SC_PUSH(ancestors, node);
    }
    free(ancestors.items);
}
