/* Turns a label's settings into placed glyphs. Labels with equal settings share one resource. */
#pragma once

#include "server/content/cache.h"
#include "server/content/setting.h"
#include "server/content/typesetter.h"

typedef struct {
    const sc_content_desc *desc;
    sc_typesetter *typesetter; /* The typesetter is created for the first label. */
    sc_cache texts;
} sc_labels;

void sc_labels_init(sc_labels *labels, const sc_content_desc *desc);
void sc_labels_finish(sc_labels *labels);

/* These two implement sc_content_source for labels. `key` is scratch space. */
bool sc_label_build(sc_labels *labels, sc_buffer *key, const sc_resource *old, sc_given given, sc_resource **content,
                    sc_error *err);
sc_value sc_label_get(const sc_resource *content, sc_content_key key);
