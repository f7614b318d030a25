/* A sprite's settings, as a film. Sprites with equal settings share one. */
#pragma once

#include "server/content/library.h"
#include "server/content/setting.h"

/* As in sc_content_source. `key` is scratch space. */
bool sc_sprite_build(sc_library *library, sc_buffer *key, const sc_resource *old, sc_given given, sc_resource **content,
                     sc_error *err);
sc_value sc_sprite_get(const sc_resource *content, sc_content_key key);
