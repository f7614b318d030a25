#include "imaging/imaging.h"

#include <pthread.h>

#include "protocol/resource.h"
#include "shared/memory.h"
#include "shared/text.h"

#define LISTED_FORMATS "PNG, JPEG, WebP, GIF, TIFF, HEIC, AVIF or SVG"

static const struct {
    const char *name, *loader;
} formats[] = {
    [SC_FORMAT_PNG] = {"PNG", "pngload_buffer"},    [SC_FORMAT_JPEG] = {"JPEG", "jpegload_buffer"},
    [SC_FORMAT_WEBP] = {"WebP", "webpload_buffer"}, [SC_FORMAT_GIF] = {"GIF", "gifload_buffer"},
    [SC_FORMAT_TIFF] = {"TIFF", "tiffload_buffer"}, [SC_FORMAT_HEIC] = {"HEIC", "heifload_buffer"},
    [SC_FORMAT_AVIF] = {"AVIF", "heifload_buffer"}, [SC_FORMAT_SVG] = {"SVG", "svgload_buffer"},
};

static void ignore_warning(const char *domain, GLogLevelFlags level, const char *message, void *context) {
    (void)domain, (void)level, (void)message, (void)context;
}

static void start_libvips(void) {
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE | G_LOG_LEVEL_INFO, ignore_warning, NULL);
    if (VIPS_INIT("scenecast")) vips_error_exit("cannot start libvips");
    vips_cache_set_max(0);
    vips_concurrency_set(1);
}

void sc_imaging_start(void) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libvips);
}

/* ---- Formats */

static bool refuse(sc_bytes bytes, sc_error *err) {
    static const struct {
        size_t at;
        const char *mark, *name;
    } others[] = {
        {0, "BM", "a BMP image"},
        {0, "8BPS", "a Photoshop file"},
        {0, "%PDF", "a PDF document"},
        {0, "\xff\x0a", "a JPEG XL image"},
        {4, "JXL ", "a JPEG XL image"},
        {4, "jP  ", "a JPEG 2000 image"},
        {4, "ftypcrx", "a camera's raw file"},
        {4, "ftyp", "a video"},
        {0, "\x1f\x8b", "compressed with gzip, as an SVGZ file is"},
        {0, "{", "JSON"},
        {0, "version https", "a Git LFS pointer"},
    };
    if (!bytes.size) return sc_fail(err, "it is empty; is it still being copied?");
    for (size_t i = 0; i < SC_COUNT(others); i++)
        if (sc_bytes_have(bytes, others[i].at, others[i].mark))
            return sc_fail(err, "it is %s, not a " LISTED_FORMATS " image", others[i].name);
    return sc_fail(err, "it is not a " LISTED_FORMATS " image");
}

static bool starts_like_xml(sc_bytes bytes) {
    size_t at = sc_text_bom_size((const char *)bytes.data, bytes.size);
    while (at < bytes.size && g_ascii_isspace(bytes.data[at])) at++;
    return sc_bytes_have(bytes, at, "<") || sc_bytes_have(bytes, 0, "\xff\xfe<") || sc_bytes_have(bytes, 0, "\xfe\xff");
}

bool sc_imaging_identify(sc_bytes bytes, sc_picture_file *file, sc_error *err) {
    static const struct {
        size_t at, size;
        const char *mark;
        sc_picture_format format;
    } marks[] = {
        {0, 4, "\x89PNG", SC_FORMAT_PNG},   {0, 3, "\xff\xd8\xff", SC_FORMAT_JPEG}, {8, 4, "WEBP", SC_FORMAT_WEBP},
        {0, 4, "GIF8", SC_FORMAT_GIF},      {0, 4, "II*\0", SC_FORMAT_TIFF},        {0, 4, "MM\0*", SC_FORMAT_TIFF},
        {0, 4, "II+\0", SC_FORMAT_TIFF},    {0, 4, "MM\0+", SC_FORMAT_TIFF},        {4, 6, "ftyphe", SC_FORMAT_HEIC},
        {4, 8, "ftypmif1", SC_FORMAT_HEIC}, {4, 8, "ftypmsf1", SC_FORMAT_HEIC},     {4, 7, "ftypavi", SC_FORMAT_AVIF},
    };
    for (size_t i = 0; i < SC_COUNT(marks); i++) {
        if (bytes.size < marks[i].at + marks[i].size) continue;
        *file = (sc_picture_file){bytes, marks[i].format};
        if (!memcmp(bytes.data + marks[i].at, marks[i].mark, marks[i].size)) return true;
    }
    *file = (sc_picture_file){bytes, SC_FORMAT_SVG};
    return starts_like_xml(bytes) || refuse(bytes, err);
}

bool sc_imaging_fail(sc_picture_file file, sc_error *err) {
    static const char *const signs_of_an_end[] = {
        "remature end of input", "remature end of JPEG", "end of stream", "not enough data",
        "nexpected end",         "nsufficient data",     "nexpected EOF", "Read error"};
    char *message = vips_error_buffer_copy();
    bool cut_short = false;
    for (size_t i = 0; i < SC_COUNT(signs_of_an_end); i++) cut_short |= strstr(message, signs_of_an_end[i]) != NULL;
    message[strcspn(message, "\n")] = '\0';
    const char *cause = strstr(message, ": ");
    if (cut_short)
        sc_error_set(err, SC_CUT_SHORT);
    else
        sc_error_set(err, "it is a damaged %s image, or is still being copied (%.200s)", formats[file.format].name,
                     cause ? cause + 2 : message);
    g_free(message);
    return false;
}

static VipsImage *load(sc_picture_file file, const char *options) {
    VipsOperation *operation = vips_operation_new(formats[file.format].loader);
    if (!operation) return NULL;
    VipsImage *image = NULL;
    VipsBlob *blob = vips_blob_new(NULL, file.bytes.data, file.bytes.size);
    g_object_set(operation, "buffer", blob, "access", VIPS_ACCESS_SEQUENTIAL, "fail-on", VIPS_FAIL_ON_ERROR, NULL);
    vips_area_unref(VIPS_AREA(blob));
    if (!vips_object_set_from_string(VIPS_OBJECT(operation), options) && !vips_cache_operation_buildp(&operation))
        g_object_get(operation, "out", &image, NULL);
    vips_object_unref_outputs(VIPS_OBJECT(operation));
    g_object_unref(operation);
    return image;
}

VipsImage *sc_imaging_open(sc_picture_file file, const char *options, sc_error *err) {
    sc_imaging_start();
    vips_error_clear();
    VipsImage *image = load(file, options);
    if (!image)
        sc_imaging_fail(file, err);
    else if (!sc_image_check_size((uint32_t)image->Xsize, (uint32_t)vips_image_get_page_height(image), err))
        g_clear_object(&image);
    return image;
}

/* ---- Colour and orientation */

bool sc_imaging_advance(VipsImage **image, int status, VipsImage *const *next) {
    if (status != 0) return false;
    g_object_unref(*image);
    *image = *next;
    return true;
}

static int transform_to_srgb(VipsImage *image, VipsImage **out) {
    return vips_icc_transform(image, out, "srgb", "embedded", TRUE, "depth", 8, NULL);
}

/* Profiles that mean sRGB go by many names, so one is known by what it does to a cube of colours. */
static bool is_srgb_profile(const void *profile, size_t size) {
    enum { STEPS = 6, COLOURS = STEPS * STEPS * STEPS, TOLERANCE = 2 };
    uint8_t cube[COLOURS][3];
    for (int i = 0; i < COLOURS; i++)
        for (int band = 0, rest = i; band < 3; band++, rest /= STEPS) cube[i][band] = (uint8_t)(40 + rest % STEPS * 35);
    VipsImage *probe = vips_image_new_from_memory(cube, sizeof cube, COLOURS, 1, 3, VIPS_FORMAT_UCHAR), *next;
    probe->Type = VIPS_INTERPRETATION_sRGB;
    vips_image_set_blob_copy(probe, VIPS_META_ICC_NAME, profile, size);
    bool transformed = sc_imaging_advance(&probe, transform_to_srgb(probe, &next), &next);
    uint8_t *result = transformed ? vips_image_write_to_memory(probe, NULL) : NULL;
    bool same = result;
    for (size_t i = 0; same && i < sizeof cube; i++) same = abs(result[i] - cube[i / 3][i % 3]) <= TOLERANCE;
    g_free(result);
    g_object_unref(probe);
    return same;
}

bool sc_imaging_needs_colour_transform(VipsImage *image) {
    const void *profile;
    size_t size;
    if (!vips_image_get_typeof(image, VIPS_META_ICC_NAME) ||
        vips_image_get_blob(image, VIPS_META_ICC_NAME, &profile, &size) != 0 ||
        !vips_icc_is_compatible_profile(image, profile, size))
        return false;
    bool is_rgb = image->Type == VIPS_INTERPRETATION_sRGB || image->Type == VIPS_INTERPRETATION_RGB16;
    return !is_rgb || !is_srgb_profile(profile, size);
}

/* An image with no profile is not transformed, because libvips would shift its colours. */
bool sc_imaging_to_srgb(VipsImage **image) {
    VipsImage *next;
    if (sc_imaging_needs_colour_transform(*image) &&
        !sc_imaging_advance(image, transform_to_srgb(*image, &next), &next))
        return false;
    if (!sc_imaging_advance(image, vips_colourspace(*image, &next, VIPS_INTERPRETATION_sRGB, NULL), &next))
        return false;
    if ((*image)->Bands > 4 && !sc_imaging_advance(image, vips_extract_band(*image, &next, 0, "n", 4, NULL), &next))
        return false;
    return sc_imaging_advance(image, vips_cast_uchar(*image, &next, NULL), &next);
}

bool sc_imaging_turn_upright(VipsImage **image) {
    if (vips_image_get_orientation(*image) == 1) return true;
    VipsImage *next = vips_image_copy_memory(*image); /* A turn cannot read its input from top to bottom. */
    return sc_imaging_advance(image, !next, &next) &&
           sc_imaging_advance(image, vips_autorot(*image, &next, NULL), &next);
}
