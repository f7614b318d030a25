/* The files that one show has loaded from its folder, and the source that turns nodes' settings into resources. A file
 * is read at its first use and then held in memory, so what is served always matches its hash. A reload makes a new
 * sc_content, and so reads everything afresh. Resources may outlive the sc_content that made them. */
#pragma once

#include "protocol/resource.h"
#include "server/engine/field.h"
#include "shared/buffer.h"
#include "shared/error.h"

typedef struct sc_content sc_content;

typedef struct {
    const char *folder; /* Paths are relative to this folder and cannot leave it. NULL means that there are no files. */
    void *context;
    /* This optional hook is called just before each attempt to read a file, so that --watch can follow the file. */
    void (*on_file)(void *context, const char *path);
} sc_content_desc;

/* Copies the folder's name. No file is read and no font is loaded until a node needs it. */
sc_content *sc_content_create(const sc_content_desc *desc);
void sc_content_destroy(sc_content *content);

/* Returns the content source for sc_engine_desc, which lasts as long as `content`. */
const sc_content_source *sc_content_as_source(sc_content *content);

typedef struct {
    sc_buffer *bytes;
    const char *media_type; /* The type is a string literal, such as "image/png". */
} sc_asset;

/* Returns NULL unless the scene has loaded the asset. The result is borrowed until the next node is made or set, so
 * retain `bytes` to send them. */
const sc_asset *sc_content_asset(const sc_content *content, sc_asset_id id);

/* Loads an image, or a sheet and its image, and adds the image to the preload list if it is not there. */
bool sc_content_preload(sc_content *content, const char *path, sc_error *err);
/* Returns the preload list. The list only grows at its end, so it has changed exactly when *count has. */
const sc_asset_id *sc_content_preloads(const sc_content *content, size_t *count);

/* Loads a sprite sheet and gives the names of its frames, which are borrowed until the next file is loaded. */
bool sc_content_sheet(sc_content *content, const char *path, const char *const **names, size_t *count, sc_error *err);

/* Returns a new reference to the QR code of some UTF-8 text, or NULL if the text is empty or too long. */
sc_resource *sc_qr_create(const char *text, sc_error *err);
