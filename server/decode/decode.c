#include "server/decode/decode.h"

#include "protocol/wire.h"
#include "server/decode/raster.h"
#include "server/decode/svg.h"
#include "shared/limits.h"

static char *read_path(sc_list *fields) {
    sc_bytes path = sc_list_bin(fields);
    return sc_copy(path.size ? (const void *)path.data : "", path.size);
}

static bool carry_out(sc_bytes request, sc_decode_result *result, sc_error *err) {
    sc_cursor cursor = sc_cursor_over(request);
    sc_list fields = sc_list_open(&cursor);
    bool resizes = sc_list_integer(&fields) == SC_DECODE_RESIZE;
    sc_bytes bytes = sc_list_bin(&fields);
    int width = (int)sc_list_between(&fields, resizes, SC_MAX_IMAGE_SIDE);
    int height = (int)sc_list_between(&fields, resizes, SC_MAX_IMAGE_SIDE);
    char *folder = read_path(&fields), *path = read_path(&fields);
    sc_picture_file file;
    bool ok = sc_list_finish(&fields) ? sc_imaging_identify(bytes, &file, err) : sc_fail(err, "a malformed request");
    if (ok && file.format == SC_FORMAT_SVG)
        ok = resizes ? sc_svg_draw(bytes, width, height, result, err) : sc_svg_read(bytes, folder, path, result, err);
    else if (ok)
        ok = resizes ? sc_raster_scale(file, width, height, result, err) : sc_raster_read(file, result, err);
    free(path);
    free(folder);
    return ok;
}

void sc_decode_answer(sc_bytes request, sc_buffer *reply) {
    sc_decode_result result;
    sc_decode_result_init(&result);
    sc_error err;
    if (carry_out(request, &result, &err)) {
        sc_decode_result_write(&result, reply);
    } else {
        sc_put_array(reply, 1);
        sc_put_text(reply, err.message);
    }
    sc_decode_result_finish(&result);
}
