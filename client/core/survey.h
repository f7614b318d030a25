/* A survey finds how large each sprite's picture is drawn, and how far from the screen it is. That decides which
 * renditions a viewer fetches, and which it keeps decoded. client/web/viewer/survey.ts is its counterpart. */
#pragma once

#include "protocol/node_table.h"

/* A picture is wanted at a level. Its distance is in screens, and is 0 only if the picture shows now. */
typedef void sc_survey_visitor(void *context, const sc_picture *picture, int level, double distance);

typedef struct {
    sc_node_table *table;
    sc_rect watched;
    double zoom; /* A unit of the stage covers this many pixels. */
} sc_surveyed_stage;

/* Visits the picture of every sprite, and the frames that follow it. */
void sc_survey(sc_surveyed_stage stage, sc_survey_visitor *visit, void *context);
