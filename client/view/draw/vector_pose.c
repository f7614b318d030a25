#include "client/view/draw/vector_pose.h"

#include "client/view/draw/digest.h"

enum {
    PHASES = 8,         /* A picture at rest is placed to this part of a pixel. */
    REST_FRAMES = 6,    /* A node is at rest once it has kept still for this long, so a stutter rasterises nothing. */
    SMALL_PIXELS = 256, /* Up to this size, a picture that filtering will blur is rasterised larger. */
    MAX_TEXEL = 1 << 21
};
#define ZOOM_STEPS 3.0

double sc_vector_step_scale(double scale) { return exp2(ceil(log2(scale) * ZOOM_STEPS - 1e-6) / ZOOM_STEPS); }

sc_affine sc_vector_limit_raster(sc_affine t, sc_rect bounds) {
    sc_rect r = sc_affine_bounds(t, bounds);
    double reach = fmax(fmax(-r.x, r.x + r.width), fmax(-r.y, r.y + r.height));
    if (!(reach > MAX_TEXEL)) return t;
    double shrink = exp2(floor(log2(MAX_TEXEL / reach)));
    return sc_affine_multiply((sc_affine){shrink, 0, 0, shrink, 0, 0}, t);
}

static double phase_of(double position) {
    double rounded = floor(position * PHASES + 0.5001) / PHASES;
    return rounded - floor(rounded);
}

static sc_affine exact_raster(const sc_affine *t) {
    return (sc_affine){t->a, t->b, t->c, t->d, phase_of(t->tx), phase_of(t->ty)};
}

static sc_affine stepped_raster(const sc_affine *t, sc_rect bounds) {
    double x = hypot(t->a, t->b), y = hypot(t->c, t->d);
    double spare = fmax(bounds.width * x, bounds.height * y) < SMALL_PIXELS ? 1.25 : 1;
    return (sc_affine){sc_vector_step_scale(x * spare), 0, 0, -sc_vector_step_scale(y * spare), 0, 0};
}

static sc_vector_pose *find_or_add(sc_draw_context *context, const sc_drawn_node *node) {
    sc_vector_pose_key key = {node->table, node->slot};
    unsigned hash = (unsigned)sc_digest_word((uintptr_t)key.table, key.slot);
    sc_vector_pose *pose;
    HASH_FIND_BYHASHVALUE(hh, context->vector_poses, &key, sizeof key, hash, pose);
    if (pose) return pose;
    pose = SC_NEW(sc_vector_pose);
    pose->key = key;
    HASH_ADD_BYHASHVALUE(hh, context->vector_poses, key, sizeof key, hash, pose);
    return pose;
}

const sc_vector_pose *sc_vector_pose_track(sc_draw_context *context, const sc_drawn_node *node, const sc_vector *vector,
                                           uint64_t drawing) {
    sc_vector_pose *pose = find_or_add(context, node);
    const sc_affine *t = node->to_pixels, *was = &pose->to_pixels;
    uint64_t frame = context->atlas->frame;
    if (pose->frame) {
        bool turned = t->a != was->a || t->b != was->b || t->c != was->c || t->d != was->d;
        if (turned) pose->to_texels = stepped_raster(t, vector->bounds);
        if (turned || t->tx != was->tx || t->ty != was->ty) pose->moved_frame = frame;
        pose->changes |= drawing != pose->drawing;
        pose->grows = drawing == pose->drawing && (pose->grows || vector->version != pose->version);
    }
    if (!pose->moved_frame || frame - pose->moved_frame >= REST_FRAMES) {
        pose->to_texels = exact_raster(t);
        pose->moved_frame = 0;
    } else {
        context->settled = false;
    }
    pose->to_texels = sc_vector_limit_raster(pose->to_texels, vector->bounds);
    pose->to_pixels = *t;
    pose->frame = frame;
    pose->drawing = drawing;
    pose->version = vector->version;
    return pose;
}

void sc_vector_poses_forget(sc_draw_context *context, uint64_t before) {
    sc_vector_pose *pose, *next;
    HASH_ITER(hh, context->vector_poses, pose, next) {
        if (pose->frame >= before) continue;
        HASH_DEL(context->vector_poses, pose); // NOLINT(clang-analyzer-unix.Malloc): the analyser loses track of links.
        free(pose);
    }
}
