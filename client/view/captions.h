/* What the viewer itself says on screen. It is a node store like any other, so the same painter draws it. */
#pragma once

#include "client/view/face.h"
#include "protocol/node_table.h"

/* Any text may be empty. */
typedef struct {
    int width, height; /* of the picture */
    char headline[320], detail[640];
    bool banner; /* the headline goes along the bottom of a dimmed picture, and not in the middle of an empty one */
    char identify[320];
    char stats[512];
} sc_caption_text;

typedef struct {
    sc_node_table table; /* in the picture's pixels */
    sc_caption_text shown;
    sc_face face;
} sc_captions;

void sc_captions_init(sc_captions *captions);
void sc_captions_finish(sc_captions *captions);
/* Whether that changed anything. */
bool sc_captions_set(sc_captions *captions, const sc_caption_text *text);
