/* Captions are the viewer's own on-screen messages. They form a node table, so the scene's painter draws them too. */
#pragma once

#include "client/view/builtin_font.h"
#include "protocol/node_table.h"

/* Any of these texts may be empty. */
typedef struct {
    int width, height; /* This is the picture's size in pixels. */
    char headline[320], detail[640];
    /* A banner runs along the bottom of a dimmed picture. Otherwise the headline is centred on an empty one. */
    bool banner;
    char identify[320];
    char stats[512];
} sc_caption_text;

typedef struct {
    sc_node_table table; /* The table's units are the picture's pixels. */
    sc_caption_text shown;
    sc_builtin_font font;
} sc_captions;

void sc_captions_init(sc_captions *captions);
void sc_captions_finish(sc_captions *captions);
/* Replaces the captions, and returns whether they changed. */
bool sc_captions_set(sc_captions *captions, const sc_caption_text *text);
