/* These tables describe the kinds of node and their properties. Storage, Lua, commands, the codec and the browser's
 * generated tables all follow them. */
#pragma once

#include <stdint.h>

#include "protocol/features.h"
#include "protocol/resource.h"

/* Each row has an id, the name that users type, the type of resource that the kind shows, its stand-in, and the feature
 * that a viewer needs for it. A row's place is the kind's number on the wire, so new rows go last.
 *
 * A viewer draws a kind that it does not know as a group. To have old viewers draw another kind instead, name that kind
 * as the stand-in. It must show the same type of resource. */
#define SC_KINDS(X)                                                                                                    \
    X(NODE, node, NONE, NODE, NONE)                                                                                    \
    X(STAGE, stage, NONE, STAGE, NONE)                                                                                 \
    X(RECT, rect, NONE, RECT, NONE)                                                                                    \
    X(CIRCLE, circle, NONE, CIRCLE, NONE)                                                                              \
    X(SPRITE, sprite, FRAME_LIST, SPRITE, NONE)                                                                        \
    X(LABEL, label, TEXT, LABEL, NONE)                                                                                 \
    X(QR, qr, QR, QR, NONE)                                                                                            \
    X(PATH, path, PATH, PATH, PATHS)                                                                                   \
    X(PARTICLES, particles, NONE, NODE, NONE)                                                                          \
    X(VIDEO, video, FRAME_LIST, SPRITE, VIDEO)                                                                         \
    X(SOUND, sound, NONE, NODE, SOUND)

#define SC_KIND_ENUM(ID, ...) SC_KIND_##ID,
typedef enum { SC_KINDS(SC_KIND_ENUM) SC_KIND_COUNT } sc_kind;
_Static_assert(SC_KIND_COUNT <= 32, "a set of kinds is one 32-bit word");

typedef struct {
    sc_resource_type content; /* This is SC_RESOURCE_NONE for a kind that shows no resource. */
    sc_kind stand_in;         /* Most kinds are their own stand-in. */
    sc_feature_set features;
} sc_kind_info;

#define SC_KIND_INFO(ID, name, content, stand_in, feature)                                                             \
    {SC_RESOURCE_##content, SC_KIND_##stand_in, SC_FEATURE_##feature},
static const sc_kind_info sc_kinds[SC_KIND_COUNT] = {SC_KINDS(SC_KIND_INFO)};
extern const char *const sc_kind_names[SC_KIND_COUNT];

/* A node holds at most one resource in each role. Each row has an id, the name in JSON frames, and the resource's type.
 * The type of the content depends on the node's kind. A row's place decides the code of its section, so new rows go
 * last. Viewers of release 1.0 know only the content. */
#define SC_ROLES(X)                                                                                                    \
    X(CONTENT, content, NONE)                                                                                          \
    X(STYLE, style, STYLE)                                                                                             \
    X(GRADIENT, gradient, GRADIENT)                                                                                    \
    X(ALT, alt, STRING)                                                                                                \
    X(MEDIA, media, MEDIA)                                                                                             \
    X(SHOWN, shown, STRING)

#define SC_ROLE_ENUM(ID, ...) SC_ROLE_##ID,
typedef enum { SC_ROLES(SC_ROLE_ENUM) SC_ROLE_COUNT } sc_role;

/* Returns the type of resource that a node of this kind may hold in a role. */
static inline sc_resource_type sc_role_type(sc_role role, sc_kind kind) {
#define SC_ROLE_TYPE(ID, name, type) SC_RESOURCE_##type,
    static const sc_resource_type types[SC_ROLE_COUNT] = {SC_ROLES(SC_ROLE_TYPE)};
    return role == SC_ROLE_CONTENT ? sc_kinds[kind].content : types[role];
}

/* A channel's measure decides its range and how finely it must be sent. */
typedef enum {
    SC_MEASURE_POSITION, /* A position is in the parent's space. */
    SC_MEASURE_LENGTH,   /* A length is in the node's own space, and is never negative. */
    SC_MEASURE_ANGLE,    /* An angle is in degrees, and wraps on the wire. */
    SC_MEASURE_FACTOR,
    SC_MEASURE_LEVEL, /* A level is a whole number from 0 to 255. */
} sc_measure;

/* A channel is a number of a node that can move. Each row has an id, a name, the initial value, the measure, and the
 * wire units in 1. A row's place is the channel's number on the wire, so new rows go last. */
#define SC_CHANNELS(ROW)                                                                                               \
    ROW(X, x, 0, POSITION, 8192.0)                                                                                     \
    ROW(Y, y, 0, POSITION, 8192.0)                                                                                     \
    ROW(ROTATION, rotation, 0, ANGLE, 8388608.0 / 360)                                                                 \
    ROW(SCALE_X, scale_x, 1, FACTOR, 262144.0)                                                                         \
    ROW(SCALE_Y, scale_y, 1, FACTOR, 262144.0)                                                                         \
    ROW(OPACITY, opacity, 255, LEVEL, 256.0)                                                                           \
    ROW(SKEW_X, skew_x, 0, ANGLE, 8388608.0 / 360)                                                                     \
    ROW(SKEW_Y, skew_y, 0, ANGLE, 8388608.0 / 360)                                                                     \
    ROW(ANCHOR_X, anchor_x, 0.5, FACTOR, 1048576.0)                                                                    \
    ROW(ANCHOR_Y, anchor_y, 0.5, FACTOR, 1048576.0)                                                                    \
    ROW(WIDTH, width, 0, LENGTH, 8192.0)                                                                               \
    ROW(HEIGHT, height, 0, LENGTH, 8192.0)                                                                             \
    ROW(RED, red, 255, LEVEL, 256.0)                                                                                   \
    ROW(GREEN, green, 255, LEVEL, 256.0)                                                                               \
    ROW(BLUE, blue, 255, LEVEL, 256.0)                                                                                 \
    ROW(CORNER_RADIUS, corner_radius, 0, LENGTH, 8192.0)                                                               \
    ROW(STROKE, stroke, 0, LENGTH, 8192.0)                                                                             \
    ROW(STROKE_RED, stroke_red, 255, LEVEL, 256.0)                                                                     \
    ROW(STROKE_GREEN, stroke_green, 255, LEVEL, 256.0)                                                                 \
    ROW(STROKE_BLUE, stroke_blue, 255, LEVEL, 256.0)                                                                   \
    ROW(ALPHA, alpha, 255, LEVEL, 256.0)                                                                               \
    ROW(STROKE_ALPHA, stroke_alpha, 255, LEVEL, 256.0)                                                                 \
    ROW(TRIM_START, trim_start, 0, FACTOR, 16777216.0)                                                                 \
    ROW(TRIM_END, trim_end, 1, FACTOR, 16777216.0)                                                                     \
    ROW(START_ANGLE, start_angle, 0, ANGLE, 8388608.0 / 360)                                                           \
    ROW(SWEEP, sweep, 360, FACTOR, 32768.0)                                                                            \
    ROW(SLICE_LEFT, slice_left, 0, LENGTH, 8192.0)                                                                     \
    ROW(SLICE_TOP, slice_top, 0, LENGTH, 8192.0)                                                                       \
    ROW(SLICE_RIGHT, slice_right, 0, LENGTH, 8192.0)                                                                   \
    ROW(SLICE_BOTTOM, slice_bottom, 0, LENGTH, 8192.0)                                                                 \
    ROW(VOLUME, volume, 1, FACTOR, 16777216.0)

#define SC_CHANNEL_ENUM(ID, name, initial, measure, units) SC_##ID,
typedef enum { SC_CHANNELS(SC_CHANNEL_ENUM) SC_CHANNEL_COUNT } sc_channel;

/* A set of channels has a bit for each. Loops run over such sets, so that a channel which no node uses takes no
 * time. */
typedef uint64_t sc_channel_set;
_Static_assert(SC_CHANNEL_COUNT <= 64, "a set of channels is one 64-bit word");
#define SC_CHANNEL_BIT(channel) ((sc_channel_set)1 << (channel))
#define SC_ALL_CHANNELS (UINT64_MAX >> (64 - SC_CHANNEL_COUNT))
#define SC_EACH_CHANNEL(channel, set)                                                                                  \
    for (sc_channel_set set_ = (set), channel; set_ && ((channel) = __builtin_ctzll(set_), true); set_ &= set_ - 1)

typedef struct {
    const char *name;
    double initial;
    sc_measure measure;
    double units;
} sc_channel_info;

/* The table is in the header so that the compiler can fold a lookup of a constant channel. */
#define SC_CHANNEL_INFO(ID, name, initial, measure, units) {#name, initial, SC_MEASURE_##measure, units},
static const sc_channel_info sc_channels[SC_CHANNEL_COUNT] = {SC_CHANNELS(SC_CHANNEL_INFO)};

/* A flag is a boolean property. Each row has an id, a name and the flag's bit on the wire. A node that is
 * SC_MASKED has one child that is its SC_MASK. SC_BUTTON tells screen readers that the node can be tapped. */
#define SC_FLAGS(X)                                                                                                    \
    X(VISIBLE, visible, 1)                                                                                             \
    X(FLIP_X, flip_x, 2)                                                                                               \
    X(FLIP_Y, flip_y, 4)                                                                                               \
    X(CLIP, clip, 8)                                                                                                   \
    X(FILLED, filled, 16) X(FLATTEN, flatten, 32) X(MASKED, masked, 64) X(MASK, is_mask, 128) X(BUTTON, button, 256)

#define SC_FLAG_ENUM(ID, name, bit) SC_##ID = (bit),
typedef enum { SC_FLAGS(SC_FLAG_ENUM) SC_INITIAL_FLAGS = SC_VISIBLE | SC_FILLED } sc_flag;

#define SC_FLAG_BIT(ID, name, bit) | (bit)
enum { SC_ALL_FLAGS = 0 SC_FLAGS(SC_FLAG_BIT), SC_FLAG_BITS = 11 };
_Static_assert(SC_ALL_FLAGS < 1 << SC_FLAG_BITS, "a node's flags share 16 bits with its kind");
