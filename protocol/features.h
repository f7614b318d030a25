/* A feature is something that viewers of release 1.0 cannot do. A client lists its features in hello, so that the scene
 * and the operator can tell when a screen shows a stand-in. */
#pragma once

#include <stdint.h>

/* Each row has an id and a name. Only names travel, and a reader skips those that it does not know. */
#define SC_FEATURES(X)                                                                                                 \
    X(PATHS, paths)                                                                                                    \
    X(ARCS, arcs)                                                                                                      \
    X(ALPHA, alpha)                                                                                                    \
    X(GRADIENTS, gradients)                                                                                            \
    X(SHADOWS, shadows)                                                                                                \
    X(SLICES, slices)                                                                                                  \
    X(ROUNDED_SPRITES, rounded_sprites)                                                                                \
    X(FILTER, filter)                                                                                                  \
    X(BLEND, blend)                                                                                                    \
    X(MASKS, masks)                                                                                                    \
    X(TEXT_COLORS, text_colors)                                                                                        \
    X(OUTLINES, outlines)                                                                                              \
    X(EMOJI, emoji)                                                                                                    \
    X(KEYS, keys)                                                                                                      \
    X(ASK, ask)                                                                                                        \
    X(VIDEO, video)                                                                                                    \
    X(SOUND, sound)                                                                                                    \
    X(SHOWN, shown)                                                                                                    \
    X(CAPTURE, capture)                                                                                                \
    X(OFFLINE, offline)

#define SC_FEATURE_INDEX(ID, name) SC_FEATURE_INDEX_##ID,
enum { SC_FEATURES(SC_FEATURE_INDEX) SC_FEATURE_COUNT };
_Static_assert(SC_FEATURE_COUNT < 31, "a feature is one bit of an int");

#define SC_FEATURE_BIT(ID, name) SC_FEATURE_##ID = 1 << SC_FEATURE_INDEX_##ID,
enum { SC_FEATURE_NONE, SC_FEATURES(SC_FEATURE_BIT) SC_ALL_FEATURES = (1 << SC_FEATURE_COUNT) - 1 };
typedef uint32_t sc_feature_set;

/* The name of the feature 1 << i is at index i. */
extern const char *const sc_feature_names[SC_FEATURE_COUNT];
