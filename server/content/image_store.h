/* Every image that the server holds. The store outlasts a reload, so a file that has not changed is not read again. It
 * finds an image by a file's path and status, by the hash of its source, or by the id of one of its frames.
 *
 * Any thread may read and rasterise. Everything else is for the tick's thread. */
#pragma once

#include "server/content/folder.h"
#include "server/content/image.h"

typedef struct sc_image_store sc_image_store;

/* With a state folder, converted pictures are cached there for the next run. The folder may be NULL. */
sc_image_store *sc_image_store_create(const char *state_folder);
/* No other thread may be using the store. Images that are still held lose their files. Accepts NULL. */
void sc_image_store_destroy(sc_image_store *store);
sc_spool *sc_image_store_spool(const sc_image_store *store);

/* Returns a new reference to the picture at a path of the folder. The error names the file. `cancelled` may be NULL. */
sc_image *sc_image_store_read(sc_image_store *store, const sc_folder *folder, const char *path,
                              const atomic_bool *cancelled, sc_error *err);
/* Returns a new reference to a picture that was embedded in the scene's file at `path`. */
sc_image *sc_image_store_decode(sc_image_store *store, sc_bytes file, const char *path, const atomic_bool *cancelled,
                                sc_error *err);
/* Returns a new reference to an SVG drawn at another size. */
sc_image *sc_image_store_rasterise(sc_image_store *store, const sc_image *svg, uint32_t width, uint32_t height,
                                   const atomic_bool *cancelled, sc_error *err);
/* Returns a new reference to a PNG file that needs no checking, because the server made it or has it from a font. */
sc_image *sc_image_store_add_png(sc_image_store *store, sc_bytes png);
/* Returns a new reference to a video's poster, which is a JPEG of that size. */
sc_image *sc_image_store_add_jpeg(sc_image_store *store, sc_bytes jpeg, uint32_t width, uint32_t height);
/* Returns a new reference to one transparent pixel. */
sc_image *sc_image_store_blank(sc_image_store *store);

/* Returns the frame that has this id and a rendition at this level, or NULL. It is borrowed until the next sweep. */
sc_image_frame *sc_image_store_find(sc_image_store *store, sc_asset_id id, int level);

/* Returns whether enough has been added since the last sweep to make another worth while. */
bool sc_image_store_needs_sweep(const sc_image_store *store);
/* Frees the images that only the store holds. */
void sc_image_store_sweep(sc_image_store *store);
