#include "server/decode/apng.h"

#include "server/decode/container.h"

enum { DISPOSE_NONE, DISPOSE_BACKGROUND, DISPOSE_PREVIOUS };
enum { HEADER_BYTES = 13, CONTROL_BYTES = 26, SEQUENCE_BYTES = 4 };

typedef struct {
    sc_picture_file file;
    int width, height;
    uint8_t *canvas; /* The canvas is RGBA with straight alpha. */
    sc_bytes header;
    sc_buffer *shared_chunks; /* Every frame needs the palette and the profile. */
    const uint8_t *control;   /* This is the fcTL chunk of the frame being read, or NULL before the first. */
    sc_buffer *pixels;        /* These are the IDAT chunks of that frame. */
} apng_reader;

static bool fail_damaged(sc_error *err) { return sc_fail(err, "it is a damaged animated PNG image"); }

/* Returns the frame's own pixels as RGBA, to be released with g_free. */
static uint8_t *decode_frame(const apng_reader *reader, sc_error *err) {
    uint8_t header[HEADER_BYTES];
    memcpy(header, reader->header.data, sizeof header);
    memcpy(header, reader->control + SEQUENCE_BYTES, 8);
    sc_buffer *png = sc_buffer_from(reader->file.bytes.data, SC_PNG_SIGNATURE_BYTES);
    sc_png_append_chunk(png, "IHDR", (sc_bytes){header, sizeof header});
    sc_buffer_append(png, reader->shared_chunks->data, reader->shared_chunks->size);
    sc_buffer_append(png, reader->pixels->data, reader->pixels->size);
    sc_png_append_chunk(png, "IEND", (sc_bytes){0});
    VipsImage *image = sc_imaging_open((sc_picture_file){sc_buffer_bytes(png), SC_FORMAT_PNG}, "", err), *next;
    uint8_t *pixels = NULL;
    if (image && sc_imaging_to_srgb(&image) &&
        (image->Bands == 4 || sc_imaging_advance(&image, vips_addalpha(image, &next, NULL), &next)))
        pixels = vips_image_write_to_memory(image, NULL);
    if (image && !pixels) sc_imaging_fail(reader->file, err);
    g_clear_object(&image);
    sc_buffer_release(png);
    return pixels;
}

static void blend_row(uint8_t *under, const uint8_t *over, size_t size) {
    for (const uint8_t *end = over + size; over < end; over += 4, under += 4) {
        unsigned top = over[3] * 255U, bottom = under[3] * (255U - over[3]);
        if (!top) continue;
        for (int i = 0; i < 3; i++) under[i] = (uint8_t)((over[i] * top + under[i] * bottom) / (top + bottom));
        under[3] = (uint8_t)((top + bottom + 127) / 255);
    }
}

static bool add_canvas(const apng_reader *reader, sc_decode_result *result, sc_error *err) {
    unsigned delay = sc_read_big_endian(reader->control + 20, 2), unit = sc_read_big_endian(reader->control + 22, 2);
    if (!unit) unit = 100;
    VipsImage *image = vips_image_new_from_memory(reader->canvas, (size_t)reader->width * reader->height * 4,
                                                  reader->width, reader->height, 4, VIPS_FORMAT_UCHAR);
    image->Type = VIPS_INTERPRETATION_sRGB;
    int duration_ms = (int)((delay * 1000 + unit / 2) / unit);
    bool ok = sc_decode_result_add_image(result, image, SC_LOSSLESS, duration_ms, reader->file, err);
    g_object_unref(image);
    return ok;
}

/* Draws the frame that has been gathered on the canvas, adds the canvas to the result, and disposes of the frame. */
static bool finish_frame(apng_reader *reader, sc_decode_result *result, sc_error *err) {
    const uint8_t *control = reader->control;
    if (!control) return true;
    uint64_t width = sc_read_big_endian(control + 4, 4), height = sc_read_big_endian(control + 8, 4);
    uint64_t x = sc_read_big_endian(control + 12, 4), y = sc_read_big_endian(control + 16, 4);
    uint8_t dispose = control[24], blends = control[25];
    if (x + width > (uint64_t)reader->width || y + height > (uint64_t)reader->height) return fail_damaged(err);
    uint8_t *pixels = decode_frame(reader, err);
    if (!pixels) return false;
    size_t stride = (size_t)reader->width * 4, row_size = width * 4;
    uint8_t *corner = reader->canvas + y * stride + x * 4, *restored = sc_alloc(height, row_size);
    for (size_t row = 0; row < height; row++) {
        if (dispose == DISPOSE_PREVIOUS) memcpy(restored + row * row_size, corner + row * stride, row_size);
        if (!blends) memset(corner + row * stride, 0, row_size);
        blend_row(corner + row * stride, pixels + row * row_size, row_size);
    }
    bool ok = add_canvas(reader, result, err);
    for (size_t row = 0; dispose != DISPOSE_NONE && row < height; row++)
        memcpy(corner + row * stride, restored + row * row_size, row_size);
    free(restored);
    g_free(pixels);
    return ok;
}

static bool read_chunks(apng_reader *reader, sc_decode_result *result, sc_error *err) {
    sc_bytes rest = {reader->file.bytes.data + SC_PNG_SIGNATURE_BYTES,
                     reader->file.bytes.size - SC_PNG_SIGNATURE_BYTES};
    uint32_t frames = 0, started = 0;
    for (sc_png_chunk chunk; sc_png_next_chunk(&rest, &chunk);) {
        sc_bytes data = chunk.data;
        if (sc_png_chunk_is(chunk, "IHDR")) {
            reader->header = data;
        } else if (sc_png_chunk_is(chunk, "acTL") && data.size == 8 && !frames) {
            frames = sc_read_big_endian(data.data, 4);
            result->loops = (int)SC_MIN(sc_read_big_endian(data.data + 4, 4), INT32_MAX);
            if (!sc_decode_check_animation(reader->width, reader->height, frames, err)) return false;
        } else if (sc_png_chunk_is(chunk, "fcTL")) {
            if (data.size != CONTROL_BYTES || reader->header.size != HEADER_BYTES || ++started > frames)
                return fail_damaged(err);
            if (!finish_frame(reader, result, err)) return false;
            reader->control = data.data;
            reader->pixels->size = 0;
        } else if (sc_png_chunk_is(chunk, "IDAT")) {
            sc_buffer_append(reader->pixels, chunk.whole.data, chunk.whole.size);
        } else if (sc_png_chunk_is(chunk, "fdAT") && data.size >= SEQUENCE_BYTES) {
            sc_png_append_chunk(reader->pixels, "IDAT",
                                (sc_bytes){data.data + SEQUENCE_BYTES, data.size - SEQUENCE_BYTES});
        } else if (sc_png_chunk_is(chunk, "PLTE") || sc_png_chunk_is(chunk, "tRNS") || sc_png_chunk_is(chunk, "iCCP")) {
            sc_buffer_append(reader->shared_chunks, chunk.whole.data, chunk.whole.size);
        }
    }
    if (!frames) return fail_damaged(err);
    if (started < frames || !reader->pixels->size || sc_bytes_have(rest, 4, "fdAT")) return sc_fail(err, SC_CUT_SHORT);
    return finish_frame(reader, result, err);
}

bool sc_apng_read(sc_picture_file file, VipsImage *header, sc_decode_result *result, sc_error *err) {
    apng_reader reader = {.file = file,
                          .width = header->Xsize,
                          .height = header->Ysize,
                          .canvas = sc_alloc((size_t)header->Xsize * header->Ysize, 4),
                          .shared_chunks = sc_buffer_create(0),
                          .pixels = sc_buffer_create(0)};
    bool ok = read_chunks(&reader, result, err);
    sc_buffer_release(reader.pixels);
    sc_buffer_release(reader.shared_chunks);
    free(reader.canvas);
    return ok;
}
