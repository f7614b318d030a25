/* A style holds the drawing properties of a node that cannot be tweened. All zeros is the style of a node with none. */
#pragma once

#include <stdint.h>

/* A node whose blend mode is normal takes that of its parent. */
typedef enum { SC_BLEND_NORMAL, SC_BLEND_ADD, SC_BLEND_MULTIPLY, SC_BLEND_SCREEN } sc_blend;
typedef enum { SC_FILTER_SMOOTH, SC_FILTER_NEAREST } sc_filter;
typedef enum { SC_CAP_BUTT, SC_CAP_ROUND, SC_CAP_SQUARE } sc_cap;
typedef enum { SC_JOIN_MITER, SC_JOIN_ROUND, SC_JOIN_BEVEL } sc_join;
typedef enum { SC_FILL_NONZERO, SC_FILL_EVENODD } sc_fill_rule;

/* These are the properties of a style that choose one of a few values, in their order on the wire. */
typedef enum {
    SC_CHOICE_BLEND,
    SC_CHOICE_FILTER,
    SC_CHOICE_CAP,
    SC_CHOICE_JOIN,
    SC_CHOICE_FILL_RULE,
    SC_CHOICE_COUNT
} sc_style_choice;

typedef struct {
    const char *name;
    unsigned count;
    const char *values[4];
} sc_style_choice_info;
extern const sc_style_choice_info sc_style_choices[SC_CHOICE_COUNT];

enum { SC_MAX_DASHES = 16, SC_MAX_SHADOW_BLUR = 500, SC_MAX_STYLE_LENGTH = 262143 };

/* The lengths are in the node's own space, with y up. As in CSS, the blur is twice the standard deviation. */
typedef struct {
    float blur, x, y;
    uint32_t color; /* The colour is 0xRRGGBBAA. There is no shadow if it is 0. */
} sc_shadow;

typedef struct {
    union {
        uint8_t choices[SC_CHOICE_COUNT];
        struct {
            uint8_t blend, filter, cap, join, fill_rule;
        };
    };
    uint8_t dash_count;
    sc_shadow shadow;
    /* These lengths are drawn and skipped in turn, and an odd number of them is taken twice. Their sum is not 0. */
    float *dash;
} sc_style;
