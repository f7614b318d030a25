/* This module reads the particle files of cocos2d, as Particle Designer and its kin write them. */
#pragma once

#include "server/engine/particles.h"
#include "shared/buffer.h"

typedef struct {
    sc_emitter_settings settings;
    sc_buffer *picture; /* This is the image file that the plist embeds, or NULL. */
    char *picture_name; /* This is the name of the image file that belongs beside the plist, or NULL. */
} sc_particle_file;

/* Tells a particle file from a sprite sheet, which has the same ending. */
bool sc_is_particle_file(sc_bytes file);
/* Errors say what is wrong with "it", and the caller names the file. Finish the result even after a failure. */
bool sc_particle_file_parse(sc_particle_file *out, sc_bytes file, sc_error *err);
void sc_particle_file_finish(sc_particle_file *file);
