/* Turns a sprite's settings into a frame list. Sprites with equal settings share one resource. */
#pragma once

#include "server/content/image_table.h"
#include "server/content/setting.h"

/* These two implement sc_content_source for sprites. `key` is scratch space. */
bool sc_sprite_build(sc_image_table *table, sc_buffer *key, const sc_resource *old, sc_given given,
                     sc_resource **content, sc_error *err);
sc_value sc_sprite_get(const sc_resource *content, sc_content_key key);
