/* A client's copy of one stage, kept up from a stream's frames. */
#pragma once

#include "protocol/node_table.h"
#include "shared/buffer.h"
#include "shared/error.h"

typedef struct sc_mirror sc_mirror;

/* An empty stage of no size, until a key frame comes. */
sc_mirror *sc_mirror_create(void);
/* Accepts NULL. */
void sc_mirror_destroy(sc_mirror *mirror);
/* Refuses frames that use a slot or a resource id from `count` up, which bounds the mirror's memory more tightly than
 * SC_MAX_NODES does. */
void sc_mirror_limit(sc_mirror *mirror, uint32_t count);

/* Takes one key frame (of any stream: it replaces everything) or the next delta. False leaves the mirror as it was. */
bool sc_mirror_apply(sc_mirror *mirror, sc_bytes bytes, sc_error *err);

/* 0 before the first key frame. */
uint32_t sc_mirror_stream(const sc_mirror *mirror);
/* Of the last frame. */
uint64_t sc_mirror_tick(const sc_mirror *mirror);
/* To compare with a heartbeat's, once every frame up to its tick, and none after, has been applied. */
uint32_t sc_mirror_hash(const sc_mirror *mirror);

/* Writes the numbers that move into the store, as they are `alpha` of the way from the tick before the last frame's
 * (0) to that frame's (1). To show time t in ticks, apply the frames up to ceil(t), then blend by t - tick + 1; alpha
 * is clamped. Levels are within 0 to 255 and lengths are not negative. Costs in proportion to what moves. */
void sc_mirror_blend(sc_mirror *mirror, double alpha);
/* Whether `alpha` makes any difference. */
bool sc_mirror_moving(const sc_mirror *mirror);

/* To read, not to write; the same pointer for the mirror's life. The tree, flags, names and contents are those of the
 * last frame, and the numbers are right after a blend. Its list of changes means nothing. A node's content is NULL or
 * of the type that its kind calls for, and a kind from a later version reads as SC_KIND_NODE. */
sc_node_table *sc_mirror_table(sc_mirror *mirror);
#define sc_mirror_store sc_mirror_table

/* Each image is reported at least once. */
typedef void sc_asset_visitor(void *context, sc_asset_id asset);
/* The images that the mirror's sprites can show. */
void sc_mirror_each_asset(const sc_mirror *mirror, sc_asset_visitor *visit, void *context);
/* The images that a frame brings in, so that they can be fetched while it waits its turn. Safe on any bytes, and quick:
 * it reads only the frame's resources. */
void sc_frame_each_asset(sc_bytes bytes, sc_asset_visitor *visit, void *context);
