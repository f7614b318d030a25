/* A label's settings, as placed glyphs. Labels with equal settings share them. */
#pragma once

#include "server/content/cache.h"
#include "server/content/setting.h"
#include "server/content/typesetter.h"

typedef struct {
    const sc_content_desc *folder;
    sc_typesetter *typesetter; /* NULL until the first label */
    sc_cache texts;
} sc_labels;

void sc_labels_init(sc_labels *labels, const sc_content_desc *folder);
void sc_labels_finish(sc_labels *labels);

/* As in sc_content_source. `key` is scratch space. */
bool sc_label_build(sc_labels *labels, sc_buffer *key, const sc_resource *old, sc_given given, sc_resource **content,
                    sc_error *err);
sc_value sc_label_get(const sc_resource *content, sc_content_key key);
