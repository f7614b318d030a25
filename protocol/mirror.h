/* A mirror is a client's copy of one stage, kept up to date from a stream's frames. */
#pragma once

#include "protocol/node_table.h"
#include "shared/buffer.h"
#include "shared/error.h"

typedef struct sc_mirror sc_mirror;

/* The mirror holds an empty stage of no size until a key frame comes. */
sc_mirror *sc_mirror_create(void);
/* Accepts NULL. */
void sc_mirror_destroy(sc_mirror *mirror);
/* Refuses frames that use a slot or a resource id from `count` up, which bounds the mirror's memory more tightly than
 * SC_MAX_NODES does. */
void sc_mirror_limit(sc_mirror *mirror, uint32_t count);

/* Applies the next delta, or a key frame of any stream, which replaces everything. On failure nothing changes. */
bool sc_mirror_apply(sc_mirror *mirror, sc_bytes bytes, sc_error *err);

/* The stream is 0 before the first key frame. */
uint32_t sc_mirror_stream(const sc_mirror *mirror);
/* Returns the tick of the last frame. */
uint64_t sc_mirror_tick(const sc_mirror *mirror);
/* Returns the tick of the last frame with a change that is not blended: a key frame, or a delta that placed a node,
 * changed its flags or made it jump. */
uint64_t sc_mirror_abrupt_tick(const sc_mirror *mirror);
/* Compare this with a heartbeat's hash once every frame up to its tick, and none after, has been applied. */
uint64_t sc_mirror_hash(const sc_mirror *mirror);

/* Writes the moving numbers into the table, as they are `alpha` of the way from the tick before the last frame's (0)
 * to that frame's (1). To show time t in ticks, apply the frames up to ceil(t), then blend by t - tick + 1. Alpha is
 * clamped. Levels stay within 0 to 255 and lengths are not negative. The time taken is proportional to what moves. */
void sc_mirror_blend(sc_mirror *mirror, double alpha);
/* Returns whether `alpha` makes any difference to a blend. */
bool sc_mirror_moving(const sc_mirror *mirror);

/* Returns the mirror's table, which is for reading only and keeps its address. The tree, flags, names and contents
 * are those of the last frame, and the numbers are right after a blend. Its list of changes means nothing. A node's
 * content is NULL or of the type that its kind calls for, and a kind from a later version reads as SC_KIND_NODE. */
sc_node_table *sc_mirror_table(sc_mirror *mirror);

/* A visitor is told of each image at least once. */
typedef void sc_asset_visitor(void *context, sc_asset_id asset, bool has_renditions);
/* Visits the images that the mirror's sprites can show. */
void sc_mirror_each_asset(const sc_mirror *mirror, sc_asset_visitor *visit, void *context);
/* Visits the images that a frame names, so that they can be fetched before it is applied. This is safe on any bytes,
 * and reads only the frame's resources. */
void sc_frame_each_asset(sc_bytes bytes, sc_asset_visitor *visit, void *context);
/* Visits the resources of one type that a frame defines, in the same way. Each is borrowed, and lacks its parts. */
typedef void sc_resource_visitor(void *context, const sc_resource *resource);
void sc_frame_each_resource(sc_bytes bytes, sc_resource_type type, sc_resource_visitor *visit, void *context);
