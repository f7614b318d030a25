#include "server/content/particle_file.h"

#include <glib.h>
#include <stdio.h>
#include <zlib.h>

#include "server/content/plist.h"
#include "shared/limits.h"
#include "shared/text.h"

enum { GRAVITY_MODE, RADIUS_MODE };
enum { SAME_AS_START = -1 };
enum {
    GL_ZERO = 0,
    GL_ONE = 1,
    GL_ONE_MINUS_SRC_COLOR = 769,
    GL_SRC_COLOR = 768,
    GL_DST_COLOR = 774,
    GL_ONE_MINUS_DST_COLOR = 775
};
#define MAX_NUMBER 1e5

bool sc_is_particle_file(sc_bytes file) {
    static const char key[] = "maxParticles";
    sc_buffer *text = sc_text_utf16_encoding(file) ? sc_text_from_utf16(file) : NULL;
    if (text) file = sc_buffer_bytes(text);
    bool found = memmem(file.data, file.size, key, strlen(key));
    sc_buffer_release(text);
    return found;
}

/* ---- Numbers. A key that is absent is 0, as it is to cocos2d. The first fault is kept, and reading goes on. */

typedef struct {
    plist_t root;
    bool failed;
    sc_error *err;
} emitter_reader;

static double number(emitter_reader *reader, const char *key) {
    plist_t node = sc_plist_item(reader->root, key);
    double value = 0;
    if (sc_plist_is(node, PLIST_BOOLEAN)) return plist_bool_val_is_true(node);
    if (!node || (sc_plist_number(node, &value) && fabs(value) <= MAX_NUMBER)) return value;
    if (!reader->failed)
        sc_error_set(reader->err, "'%s' must be a number from -%.0f to %.0f", key, MAX_NUMBER, MAX_NUMBER);
    reader->failed = true;
    return 0;
}

static sc_range range(emitter_reader *reader, const char *key, const char *variance_key, double factor) {
    double middle = number(reader, key) * factor, variance = fabs(number(reader, variance_key) * factor);
    return (sc_range){middle - variance, middle + variance};
}

static sc_range range_unless_same(emitter_reader *reader, const char *key, const char *variance_key) {
    return number(reader, key) == SAME_AS_START ? (sc_range){NAN, NAN} : range(reader, key, variance_key, 1);
}

static void read_colors(emitter_reader *reader, const char *prefix, sc_range ranges[4]) {
    static const char *const parts[] = {"Red", "Green", "Blue", "Alpha"};
    for (size_t i = 0; i < 4; i++) {
        char key[32], variance_key[32];
        snprintf(key, sizeof key, "%sColor%s", prefix, parts[i]);
        snprintf(variance_key, sizeof variance_key, "%sColorVariance%s", prefix, parts[i]);
        ranges[i] = range(reader, key, variance_key, 255);
    }
}

static sc_blend blend_of(double source, double destination) {
    if (destination == GL_ONE_MINUS_SRC_COLOR || (source == GL_ONE_MINUS_DST_COLOR && destination == GL_ONE))
        return SC_BLEND_SCREEN;
    if (source == GL_DST_COLOR || (source == GL_ZERO && destination == GL_SRC_COLOR)) return SC_BLEND_MULTIPLY;
    return destination == GL_ONE ? SC_BLEND_ADD : SC_BLEND_NORMAL;
}

static void read_motion(emitter_reader *reader, sc_emitter_settings *s) {
    sc_range *ranges = s->ranges;
    /* cocos2d measures the angle anticlockwise from the right. */
    double angle = 90 - number(reader, "angle"), spread = fmin(2 * fabs(number(reader, "angleVariance")), 720);
    ranges[SC_EMIT_ANGLE] = (sc_range){angle, angle};
    ranges[SC_EMIT_SPREAD] = (sc_range){spread, spread};
    if (s->orbits) {
        ranges[SC_EMIT_RADIUS] = range(reader, "maxRadius", "maxRadiusVariance", 1);
        ranges[SC_EMIT_END_RADIUS] = range_unless_same(reader, "minRadius", "minRadiusVariance");
        ranges[SC_EMIT_ORBIT_SPEED] = range(reader, "rotatePerSecond", "rotatePerSecondVariance", 1);
        return;
    }
    ranges[SC_EMIT_SPEED] = range(reader, "speed", "speedVariance", 1);
    ranges[SC_EMIT_WIND] = range(reader, "gravityx", "", 1);
    ranges[SC_EMIT_GRAVITY] = range(reader, "gravityy", "", 1);
    ranges[SC_EMIT_RADIAL] = range(reader, "radialAcceleration", "radialAccelVariance", 1);
    ranges[SC_EMIT_TANGENTIAL] = range(reader, "tangentialAcceleration", "tangentialAccelVariance", 1);
    ranges[SC_EMIT_OFFSET_X] = range(reader, "", "sourcePositionVariancex", 1);
    ranges[SC_EMIT_OFFSET_Y] = range(reader, "", "sourcePositionVariancey", 1);
    s->faces_motion = number(reader, "rotationIsDir") != 0;
}

static bool read_settings(plist_t root, sc_emitter_settings *s, sc_error *err) {
    emitter_reader state = {.root = root, .err = err}, *reader = &state;
    sc_range *ranges = s->ranges;
    double mode = number(reader, "emitterType"), count = number(reader, "maxParticles");
    double life = number(reader, "particleLifespan"), duration = number(reader, "duration");
    if (reader->failed) return false;
    if (mode != GRAVITY_MODE && mode != RADIUS_MODE)
        return sc_fail(err, "its emitterType is %g, and not 0 (gravity) or 1 (radius)", mode);
    if (count < 1) return sc_fail(err, "it needs a 'maxParticles' of 1 or more");
    s->orbits = mode == RADIUS_MODE;
    s->max_count = (uint32_t)count;
    if (duration >= 0) s->duration = fmax(duration, 1e-3);
    /* A lifespan of 0 with a variance is common, and replaces each particle as soon as it dies. */
    double rate = fmin(count / fmax(life, 1e-3), SC_MAX_PARTICLES);
    ranges[SC_EMIT_RATE] = (sc_range){rate, rate};
    ranges[SC_EMIT_LIFE] = range(reader, "particleLifespan", "particleLifespanVariance", 1);
    ranges[SC_EMIT_SIZE] = range(reader, "startParticleSize", "startParticleSizeVariance", 1);
    ranges[SC_EMIT_END_SIZE] = range_unless_same(reader, "finishParticleSize", "finishParticleSizeVariance");
    ranges[SC_EMIT_ROTATION] = range(reader, "rotationStart", "rotationStartVariance", 1);
    ranges[SC_EMIT_END_ROTATION] = range(reader, "rotationEnd", "rotationEndVariance", 1);
    read_colors(reader, "start", &ranges[SC_EMIT_RGBA]);
    read_colors(reader, "finish", &ranges[SC_EMIT_END_RGBA]);
    read_motion(reader, s);
    s->blend = blend_of(number(reader, "blendFuncSource"), number(reader, "blendFuncDestination"));
    return !reader->failed;
}

/* ---- The picture. */

static sc_buffer *inflate_picture(sc_bytes packed, sc_error *err) {
    enum { PIECE_BYTES = 64 * 1024, GZIP_OR_ZLIB = MAX_WBITS + 32 };
    sc_buffer *out = sc_buffer_create(0);
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit2(&stream, GZIP_OR_ZLIB);
    while (status == Z_OK && out->size <= SC_MAX_ASSET_BYTES) {
        stream.next_out = sc_buffer_reserve(out, PIECE_BYTES);
        stream.avail_out = PIECE_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += PIECE_BYTES - stream.avail_out;
    }
    inflateEnd(&stream);
    if (status == Z_STREAM_END) return out;
    sc_buffer_release(out);
    sc_error_set(
        err, status == Z_OK ? "its textureImageData unpacks to more than %d bytes" : "its textureImageData is damaged",
        SC_MAX_ASSET_BYTES);
    return NULL;
}

/* The data is base64 of an image file, which most editors compress first. */
static sc_buffer *unpack_picture(const char *base64, sc_error *err) {
    gsize size;
    guchar *data = g_base64_decode(base64, &size);
    sc_buffer *picture;
    if (size && (data[0] == 0x1f || data[0] == 0x78)) {
        picture = inflate_picture((sc_bytes){data, size}, err);
    } else {
        picture = sc_buffer_create(size);
        sc_buffer_append(picture, data, size);
    }
    g_free(data);
    return picture;
}

bool sc_particle_file_parse(sc_particle_file *out, sc_bytes file, sc_error *err) {
    *out = (sc_particle_file){.settings = sc_emitter_defaults()};
    plist_t root = sc_plist_parse(file, err);
    if (!root) return false;
    const char *data = sc_plist_string(sc_plist_item(root, "textureImageData"));
    const char *name = sc_plist_string(sc_plist_item(root, "textureFileName"));
    bool ok = read_settings(root, &out->settings, err);
    if (ok && data && *data) ok = (out->picture = unpack_picture(data, err)) != NULL;
    out->picture_name = name && *name ? sc_copy_text(name) : NULL;
    plist_free(root);
    return ok;
}

void sc_particle_file_finish(sc_particle_file *file) {
    sc_buffer_release(file->picture);
    free(file->picture_name);
}
