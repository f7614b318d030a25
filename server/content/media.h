/* Implements sc_content_source for videos and sounds, whose content fields are their file and its fit. The engine keeps
 * their positions (server/engine/playback.h). */
#pragma once

#include "server/content/file_table.h"
#include "server/content/setting.h"

bool sc_media_build(sc_file_table *table, sc_kind kind, const sc_resource *old, sc_given given, sc_resource **out,
                    sc_error *err);
sc_value sc_media_get(const sc_resource *resource, sc_content_key key);
/* Loads a file that must have a picture, or else a sound. The result is borrowed until the next file is loaded. */
sc_loaded *sc_media_load(sc_file_table *table, const char *path, bool needs_picture, sc_error *err);
/* Gives every video and sound the file that is now at its path. Those whose file is the same play on. */
void sc_media_replace(sc_engine *engine);
