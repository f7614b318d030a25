#include "server/content/image.h"

#include <png.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <webp/decode.h>

/* These two need stdio.h first, and this order. */
#include <jpeglib.h>

#include <jerror.h>

#include "protocol/resource.h"
#include "server/content/metadata.h"
#include "shared/memory.h"

#define CUT_SHORT "it ends too early; is it still being copied?"

/* Encoders write about ten progressive scans, and each costs a pass over the whole picture. */
enum { MAX_JPEG_SCANS = 100 };

static bool check_size(sc_image *image, uint32_t width, uint32_t height, sc_error *err) {
    image->width = width;
    image->height = height;
    return sc_image_check_size(width, height, err);
}

/* ---- PNG */

static void fail_png(png_structp png, png_const_charp message) {
    sc_error_set(png_get_error_ptr(png), "it is a damaged PNG image (%s)", message);
    png_longjmp(png, 1);
}

static void ignore_png_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

static void read_png_bytes(png_structp png, png_bytep out, size_t size) {
    sc_bytes *rest = png_get_io_ptr(png);
    if (size > rest->size) {
        sc_error_set(png_get_error_ptr(png), CUT_SHORT);
        png_longjmp(png, 1);
    }
    memcpy(out, rest->data, size);
    *rest = (sc_bytes){rest->data + size, rest->size - size};
}

static bool read_png(png_structp png, png_infop info, sc_image *image, sc_error *err) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* check_size gives a better message than libpng. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (!check_size(image, png_get_image_width(png, info), png_get_image_height(png, info), err)) return false;
    for (uint32_t rows = image->height * png_set_interlace_handling(png); rows; rows--) png_read_row(png, NULL, NULL);
    png_read_end(png, NULL);
    return true;
}

static bool try_png(png_structp png, png_infop info, sc_image *image, sc_error *err) {
    if (setjmp(png_jmpbuf(png))) return false;
    return read_png(png, info, image, err);
}

static bool inspect_png(sc_bytes file, sc_image *image, sc_error *err) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail_png, ignore_png_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, read_png_bytes);
    bool ok = info ? try_png(png, info, image, err) : sc_fail(err, "libpng did not start");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

/* ---- JPEG */

typedef struct {
    /* The decoder comes first, so that libjpeg's pointer to it also points to this struct. */
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    sc_error *err;
} jpeg_reader;

static void fail_jpeg(j_common_ptr common) {
    jpeg_reader *reader = (jpeg_reader *)common;
    char message[JMSG_LENGTH_MAX];
    reader->errors.format_message(common, message);
    if (reader->errors.msg_code == JWRN_JPEG_EOF)
        sc_error_set(reader->err, CUT_SHORT);
    else
        sc_error_set(reader->err, "it is a damaged JPEG image (%s)", message);
    longjmp(reader->escape, 1);
}

/* libjpeg only warns of lost pixels, and paints them grey. Its other warnings are quirks of real cameras. */
static void judge_jpeg_warning(j_common_ptr common, int level) {
    int code = common->err->msg_code;
    if (level < 0 &&
        (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        fail_jpeg(common);
}

static void count_jpeg_scans(j_common_ptr common) {
    jpeg_reader *reader = (jpeg_reader *)common;
    if (reader->decoder.input_scan_number <= MAX_JPEG_SCANS) return;
    sc_error_set(reader->err, "it is a progressive JPEG of more scans than the limit of %d", MAX_JPEG_SCANS);
    longjmp(reader->escape, 1);
}

static bool read_jpeg(jpeg_reader *reader, sc_bytes file, sc_image *image) {
    j_decompress_ptr decoder = &reader->decoder;
    jpeg_create_decompress(decoder);
    decoder->progress = &reader->progress;
    jpeg_mem_src(decoder, file.data, file.size);
    jpeg_read_header(decoder, TRUE);
    if (!check_size(image, decoder->image_width, decoder->image_height, reader->err)) return false;
    if (decoder->num_components == 4) return sc_fail(reader->err, "it is a CMYK image, for print; save it as RGB");
    if (decoder->arith_code) return sc_fail(reader->err, "browsers cannot show arithmetic coding; save it without");
    decoder->scale_denom = 8; /* The smallest scale still reads all the data, with little arithmetic. */
    jpeg_start_decompress(decoder);
    JSAMPARRAY row = decoder->mem->alloc_sarray((j_common_ptr)decoder, JPOOL_IMAGE,
                                                decoder->output_width * decoder->output_components, 1);
    while (decoder->output_scanline < decoder->output_height) jpeg_read_scanlines(decoder, row, 1);
    jpeg_finish_decompress(decoder);
    return true;
}

static bool try_jpeg(jpeg_reader *reader, sc_bytes file, sc_image *image) {
    if (setjmp(reader->escape)) return false;
    return read_jpeg(reader, file, image);
}

static bool inspect_jpeg(sc_bytes file, sc_image *image, sc_error *err) {
    jpeg_reader reader = {.err = err, .progress.progress_monitor = count_jpeg_scans};
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = fail_jpeg;
    reader.errors.emit_message = judge_jpeg_warning;
    bool ok = try_jpeg(&reader, file, image);
    jpeg_destroy_decompress(&reader.decoder);
    return ok;
}

/* ---- WebP */

static bool check_webp(VP8StatusCode status, sc_error *err) {
    if (status == VP8_STATUS_OK) return true;
    return sc_fail(err, status == VP8_STATUS_NOT_ENOUGH_DATA ? CUT_SHORT : "it is a damaged WebP image");
}

static bool inspect_webp(sc_bytes file, sc_image *image, sc_error *err) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) return sc_fail(err, "libwebp did not start");
    if (!check_webp(WebPGetFeatures(file.data, file.size, &config.input), err)) return false;
    if (!check_size(image, config.input.width, config.input.height, err)) return false;
    if (config.input.has_animation) return sc_fail(err, "it is an animation; export its frames as a sprite sheet");
    config.options.use_scaling = config.options.bypass_filtering = 1;
    config.options.scaled_width = (config.input.width + 7) / 8;
    config.options.scaled_height = (config.input.height + 7) / 8;
    config.output.colorspace = MODE_RGBA;
    VP8StatusCode status = WebPDecode(file.data, file.size, &config);
    WebPFreeDecBuffer(&config.output);
    return check_webp(status, err);
}

/* ---- Any of them */

static bool refuse(const sc_buffer *file, sc_error *err) {
    static const struct {
        size_t at;
        const char *mark, *name;
    } others[] = {
        {0, "GIF8", "a GIF image"},
        {0, "BM", "a BMP image"},
        {0, "II*", "a TIFF image"},
        {0, "MM", "a TIFF image"},
        {0, "8BPS", "a Photoshop file"},
        {0, "%PDF", "a PDF document"},
        {4, "ftypavif", "an AVIF image"},
        {4, "ftyphei", "a HEIC photo"},
        {0, "<", "SVG, XML or HTML"},
        {0, "{", "JSON"},
        {0, "version https", "a Git LFS pointer"},
    };
    if (!file->size) return sc_fail(err, "it is empty; is it still being copied?");
    for (size_t i = 0; i < SC_COUNT(others); i++)
        if (sc_bytes_have(sc_buffer_bytes(file), others[i].at, others[i].mark))
            return sc_fail(err, "it is %s, not a PNG, JPEG or WebP image", others[i].name);
    return sc_fail(err, "it is not a PNG, JPEG or WebP image");
}

bool sc_image_inspect(sc_buffer *file, sc_image *image, sc_error *err) {
    static const struct {
        size_t at;
        const char *mark, *media_type;
        bool (*inspect)(sc_bytes file, sc_image *image, sc_error *err);
        int (*take_metadata)(sc_buffer *file);
    } formats[] = {
        {0, "\x89PNG", "image/png", inspect_png, sc_metadata_take_from_png},
        {0, "\xff\xd8\xff", "image/jpeg", inspect_jpeg, sc_metadata_take_from_jpeg},
        {8, "WEBP", "image/webp", inspect_webp, sc_metadata_take_from_webp},
    };
    static const struct {
        uint8_t turns;
        bool mirrored;
    } orientations[] = {[1] = {0, false}, {0, true},  {2, false}, {2, true},
                        {3, true},        {3, false}, {1, true},  {1, false}};

    for (size_t i = 0; i < SC_COUNT(formats); i++) {
        if (!sc_bytes_have(sc_buffer_bytes(file), formats[i].at, formats[i].mark)) continue;
        if (!formats[i].inspect(sc_buffer_bytes(file), image, err)) return false;
        int orientation = formats[i].take_metadata(file);
        image->media_type = formats[i].media_type;
        image->turns = orientations[orientation].turns;
        image->mirrored = orientations[orientation].mirrored;
        return true;
    }
    return refuse(file, err);
}
