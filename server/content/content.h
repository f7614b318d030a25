/* What one show has loaded from its folder, and the source that turns nodes' settings into resources. A file is read
 * at its first use and then held in memory, so what is served always matches its hash; a reload makes a new sc_content
 * and so reads everything afresh. Resources may outlive the sc_content that made them. */
#pragma once

#include "protocol/resource.h"
#include "server/engine/field.h"
#include "shared/buffer.h"
#include "shared/error.h"

typedef struct sc_content sc_content;

typedef struct {
    const char *folder; /* paths are relative to it and cannot leave it; NULL: there are no files */
    void *context;
    /* Every file that it reads or tries to, just before it does, for --watch. May be NULL. */
    void (*on_file)(void *context, const char *path);
} sc_content_desc;

/* Copies the folder's name. Reads nothing, and loads no font. */
sc_content *sc_content_create(const sc_content_desc *desc);
/* Accepts NULL. */
void sc_content_destroy(sc_content *content);

/* For sc_engine_desc. It lasts as long as `content`. */
const sc_content_source *sc_content_as_source(sc_content *content);

typedef struct {
    sc_buffer *bytes;
    const char *media_type; /* a literal: "image/png" */
} sc_asset;

/* NULL unless the scene loaded it. Borrowed until the next node is made or set: retain `bytes` to send them. */
const sc_asset *sc_content_asset(const sc_content *content, sc_asset_id id);

/* Loads an image, or a sheet and its image, and adds that to the preload list if it is not there. */
bool sc_content_preload(sc_content *content, const char *path, sc_error *err);
/* The preload list. It only grows, at its end, so it has changed exactly when *count has. */
const sc_asset_id *sc_content_preloads(const sc_content *content, size_t *count);

/* Loads a sprite sheet and gives the names of its frames, borrowed until the next call of this header or the source. */
bool sc_content_sheet(sc_content *content, const char *path, const char *const **names, size_t *count, sc_error *err);

/* The QR code of some UTF-8 text, with one reference; NULL if the text is empty or does not fit in one. */
sc_resource *sc_qr_create(const char *text, sc_error *err);
