/* A vector picture's pose remembers how its node was last drawn, and decides how the picture is rasterised. At rest it
 * is rasterised for its very pixels. A node that moves keeps the raster that it has, and one that turns or zooms gets
 * a raster along its own axes, at one of a few scales. */
#pragma once

#include <uthash.h>

#include "client/view/draw/vector.h"

typedef struct {
    const sc_node_table *table;
    uint64_t slot;
} sc_vector_pose_key;

struct sc_vector_pose {
    sc_vector_pose_key key;
    sc_affine to_pixels; /* The node was last drawn with this transform. */
    sc_affine to_texels; /* The raster is made with this one. */
    uint64_t frame, moved_frame;
    uint64_t drawing, version;
    bool changes; /* The picture has changed, so the node has cells of its own, which are redrawn in place. */
    bool grows;   /* The picture has grown, so its tiles do not follow its bounds. */
    UT_hash_handle hh;
};

/* Brings a node's pose up to this frame. `drawing` is the digest of the picture and of the colours in its raster. */
const sc_vector_pose *sc_vector_pose_track(sc_draw_context *context, const sc_drawn_node *node, const sc_vector *vector,
                                           uint64_t drawing);
/* Forgets the poses of nodes that were last drawn before a frame. */
void sc_vector_poses_forget(sc_draw_context *context, uint64_t before);
/* Rounds a scale up to one of a few for each doubling. */
double sc_vector_step_scale(double scale);
/* Shrinks a raster, if need be, until the bounds are within the coordinates that Cairo can hold. */
sc_affine sc_vector_limit_raster(sc_affine to_texels, sc_rect bounds);
