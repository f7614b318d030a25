/* The files that one show has loaded from its folder, and the source that turns nodes' settings into resources. A file
 * is read at its first use and then kept, so what is served always matches its hash. A reload makes a new sc_content,
 * which reads the files that have changed. Resources may outlive the sc_content that made them. */
#pragma once

#include "protocol/resource.h"
#include "server/content/file_table.h"
#include "server/content/folder.h"
#include "server/content/sheet.h"
#include "server/engine/field.h"

typedef struct sc_content sc_content;

typedef struct {
    sc_folder folder;
    struct sc_content_service *service; /* Without a service, the content makes one of its own. */
} sc_content_desc;

/* Copies the folders' names. No file is read and no font is loaded until a node needs it. */
sc_content *sc_content_create(const sc_content_desc *desc);
/* Cancels the loads that are under way, when the show ends. Its images can still be fetched. Accepts NULL. */
void sc_content_stop(sc_content *content);
void sc_content_destroy(sc_content *content);

const sc_folder *sc_content_folder(const sc_content *content);
sc_file_table *sc_content_files(sc_content *content);
/* Returns the content source for sc_engine_desc, which lasts as long as `content`. */
const sc_content_source *sc_content_as_source(sc_content *content);
/* Call this after the scene's top level. It draws each SVG for its box, so that the first frame is already right. */
void sc_content_settle(sc_content *content, sc_engine *engine);
/* Call this on every tick, before the engine's step. It plays animated files and takes in new rasters. */
void sc_content_step(sc_content *content, sc_engine *engine);

/* Starts to read and check a file on a worker, afresh if it has changed. Returns an id, or 0 if the load cannot start.
 * The end of the load is an SC_INPUT_LOADED with that id. */
uint64_t sc_content_load(sc_content *content, const char *path, sc_error *err);
/* Says that the file at a path has been replaced. If the show has loaded it, it is read again on a worker, and every
 * sprite that shows it then takes the new picture. */
void sc_content_replace(sc_content *content, const char *path);

/* Loads an image, or a sheet and its images, and adds it to the preload list if it is not there. */
bool sc_content_preload(sc_content *content, const char *path, sc_error *err);
/* Takes a file off the preload list, if it is there. */
bool sc_content_unload(sc_content *content, const char *path, sc_error *err);
const sc_asset_id *sc_content_preloads(sc_content *content, size_t *count);
const sc_media_file *sc_content_media_preloads(sc_content *content, size_t *count);
/* Returns a number that starts at 0, and rises whenever the preload list changes. */
uint64_t sc_content_preload_version(const sc_content *content);

/* Loads a sprite sheet, which is borrowed until the next file is loaded. The script has said what it wants done with
 * the sheet's pivots and scale if the flags are set, and otherwise it is told once that they go unused. */
const sc_sheet *sc_content_sheet(sc_content *content, const char *path, bool pivots_decided, bool scale_decided,
                                 sc_error *err);

typedef struct {
    uint32_t frame;
    double duration_s; /* The duration is 0 if the sheet states none. */
} sc_animation_step;

/* Returns the number of steps in a tag of the sprite's sheet, or 0 after an error. If `steps` is not NULL they are
 * stored there, and a sprite that lacks one of the tag's frames is first given all the frames of its sheet. */
size_t sc_sprite_animation(sc_engine *engine, sc_node *sprite, const char *name, sc_animation_step *steps,
                           sc_error *err);

/* Returns a new reference to the QR code of some UTF-8 text, or NULL if the text is empty or too long. */
sc_resource *sc_qr_create(const char *text, sc_error *err);
