#include "server/decode/svg.h"

#include <errno.h>
#include <librsvg/rsvg.h>
#include <libxml/parser.h>
#include <math.h>
#include <sys/stat.h>

#include "shared/file.h"
#include "shared/limits.h"

/* An SVG's first raster is no larger than this, whatever size the file claims. */
enum { FIRST_RASTER_SIDE = 2048 };
#define MAX_SVG_SIDE 1e6

/* ---- Links. librsvg is given no base URL, so it can open nothing. The files that the SVG may read are found here and
 * embedded as data URLs, which also keeps later renditions true to what was loaded. */

typedef struct {
    const char *folder, *path;
    sc_decode_result *result;
    size_t embedded_bytes;
} svg_links;

static bool is_under(const char *path, const char *folder) {
    size_t size = strlen(folder);
    return !strncmp(path, folder, size) && (path[size] == '/' || size == 1);
}

/* Returns the linked file's path, from g_malloc, or NULL if the link leads out of the folder. */
static char *resolve_link(const svg_links *links, const char *link) {
    char *scheme = g_uri_parse_scheme(link), *name = g_uri_unescape_string(link, NULL);
    char *root = *links->folder ? g_canonicalize_filename(links->folder, NULL) : NULL, *path = NULL;
    if (root && !scheme) {
        char *self = g_canonicalize_filename(links->path, NULL), *beside = g_path_get_dirname(self);
        path = g_canonicalize_filename(name ? g_strdelimit(name, "\\", '/') : link, beside);
        char *real_root = realpath(root, NULL), *real = realpath(path, NULL);
        if (!is_under(path, root) || !real_root || (real && !is_under(real, real_root))) g_clear_pointer(&path, g_free);
        free(real);
        free(real_root);
        g_free(beside);
        g_free(self);
    }
    g_free(root);
    g_free(name);
    g_free(scheme);
    return path;
}

static char *make_data_url(svg_links *links, const char *path, const char *fragment, sc_error *err) {
    static const char *const media_types[] = {[SC_FORMAT_PNG] = "image/png",
                                              [SC_FORMAT_JPEG] = "image/jpeg",
                                              [SC_FORMAT_GIF] = "image/gif",
                                              [SC_FORMAT_SVG] = "image/svg+xml"};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        sc_error_set(err, "it is not a plain file");
        return NULL;
    }
    sc_buffer *bytes = sc_file_read(path, SC_MAX_ASSET_BYTES / 2 - links->embedded_bytes, err);
    sc_picture_file file;
    char *url = NULL;
    if (bytes && sc_imaging_identify(sc_buffer_bytes(bytes), &file, NULL) && media_types[file.format]) {
        char *encoded = g_base64_encode(bytes->data, bytes->size);
        url = sc_format("data:%s;base64,%s%s", media_types[file.format], encoded, fragment);
        links->embedded_bytes += bytes->size;
        g_free(encoded);
    } else if (bytes) {
        sc_error_set(err, "an SVG can show only PNG, JPEG, GIF and SVG files");
    }
    sc_buffer_release(bytes);
    return url;
}

static bool embed_link(svg_links *links, xmlNode *element, const xmlAttr *attribute, const char *link, sc_error *err) {
    sc_decode_result *result = links->result;
    if (!*link || *link == '#' || !g_ascii_strncasecmp(link, "data:", 5)) return true;
    char *name = g_strndup(link, strcspn(link, "#")), *path = resolve_link(links, name);
    const char *fragment = link + strlen(name);
    g_free(name);
    if (!path) {
        sc_error_set(&result->warning, "it is drawn without '%.200s', because %s; embed that in the SVG", link,
                     *links->folder ? "that is outside the scene's folder" : "an upload may read no other file");
        return true;
    }
    SC_PUSH(result->links, sc_copy_text(path));
    char *url = NULL;
    if (result->links.count > SC_MAX_SVG_LINKS)
        sc_error_set(err, "an SVG may have at most %d links", SC_MAX_SVG_LINKS);
    else
        url = make_data_url(links, path, fragment, err);
    g_free(path);
    if (!url) return sc_fail_within(err, "it links to '%.200s'", link);
    xmlSetNsProp(element, attribute->ns, attribute->name, BAD_CAST url);
    free(url);
    return true;
}

static bool embed_links(svg_links *links, xmlNode *element, int depth, sc_error *err) {
    enum { MAX_DEPTH = 1024 };
    if (depth > MAX_DEPTH) return sc_fail(err, "it is nested deeper than the limit of %d", MAX_DEPTH);
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        if (!xmlStrEqual(attribute->name, BAD_CAST "href") || xmlStrEqual(element->name, BAD_CAST "a")) continue;
        char *link = (char *)xmlNodeListGetString(element->doc, attribute->children, 1);
        bool ok = !link || embed_link(links, element, attribute, g_strstrip(link), err);
        xmlFree(link);
        if (!ok) return false;
    }
    for (xmlNode *child = xmlFirstElementChild(element); child; child = xmlNextElementSibling(child))
        if (!embed_links(links, child, depth + 1, err)) return false;
    return true;
}

/* Leaves the SVG in result->svg, as UTF-8 and with its links embedded. External entities are never loaded. */
static bool make_self_contained(sc_bytes file, svg_links *links, sc_error *err) {
    while (file.size && g_ascii_isspace(*file.data)) file = (sc_bytes){file.data + 1, file.size - 1};
    xmlDoc *document = xmlReadMemory((const char *)file.data, (int)file.size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!document) {
        const xmlError *problem = xmlGetLastError();
        const char *cause = problem && problem->message ? problem->message : "";
        return sc_fail(err, "it is not a valid SVG image, or is still being copied (line %d: %.*s)",
                       problem ? problem->line : 1, (int)strcspn(cause, "\n"), cause);
    }
    xmlNode *root = xmlDocGetRootElement(document);
    bool ok = (root && xmlStrEqual(root->name, BAD_CAST "svg")) || sc_fail(err, "it is XML or HTML, not an SVG image");
    if (ok && embed_links(links, root, 0, err)) {
        xmlChar *text;
        int size;
        xmlDocDumpMemoryEnc(document, &text, &size, "UTF-8");
        sc_buffer_append(links->result->svg, text, (size_t)size);
        xmlFree(text);
    }
    xmlFreeDoc(document);
    return links->result->svg->size;
}

/* ---- Drawing */

static bool fail_with(GError *problem, sc_error *err) {
    sc_error_set(err, "it is an SVG image that cannot be drawn (%.200s)", problem ? problem->message : "");
    g_clear_error(&problem);
    return false;
}

/* An SVG with no size of its own has that of its viewBox, or else the size that browsers give it. */
static bool measure(RsvgHandle *handle, double *width, double *height, sc_error *err) {
    gboolean has_view_box;
    RsvgRectangle view_box;
    RsvgLength stated_width, stated_height;
    rsvg_handle_get_intrinsic_dimensions(handle, NULL, &stated_width, NULL, &stated_height, &has_view_box, &view_box);
    if (!rsvg_handle_get_intrinsic_size_in_pixels(handle, width, height)) {
        *width = has_view_box ? view_box.width : 300;
        *height = has_view_box ? view_box.height : 150;
        double scale = !has_view_box                        ? 1
                       : stated_width.unit == RSVG_UNIT_PX  ? stated_width.length / *width
                       : stated_height.unit == RSVG_UNIT_PX ? stated_height.length / *height
                                                            : 1;
        *width *= scale;
        *height *= scale;
    }
    return (*width > 0 && *height > 0 && fmax(*width, *height) <= MAX_SVG_SIDE) ||
           sc_fail(err, "it is %g x %g pixels; each side must be above 0, and the limit is %.0f", *width, *height,
                   MAX_SVG_SIDE);
}

static cairo_status_t append_bytes(void *buffer, const unsigned char *bytes, unsigned size) {
    sc_buffer_append(buffer, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static bool draw(RsvgHandle *handle, int width, int height, sc_decode_result *result, sc_error *err) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, width / result->width, height / result->height);
    GError *problem = NULL;
    sc_buffer *png = sc_buffer_create(0);
    bool ok =
        rsvg_handle_render_document(handle, cairo, &(RsvgRectangle){0, 0, result->width, result->height}, &problem)
            ? cairo_surface_write_to_png_stream(surface, append_bytes, png) == CAIRO_STATUS_SUCCESS
            : false;
    ok = ok ? sc_decode_result_add_file(result, SC_ENCODING_PNG, width, height, 0, sc_buffer_bytes(png), err)
            : fail_with(problem, err);
    sc_buffer_release(png);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return ok;
}

/* A width of 0 draws the SVG at its own size. */
bool sc_svg_draw(sc_bytes svg, int width, int height, sc_decode_result *result, sc_error *err) {
    GError *problem = NULL;
    GInputStream *stream = g_memory_input_stream_new_from_data(svg.data, (gssize)svg.size, NULL);
    RsvgHandle *handle = rsvg_handle_new_from_stream_sync(stream, NULL, RSVG_HANDLE_FLAG_UNLIMITED, NULL, &problem);
    g_object_unref(stream);
    if (!handle) return fail_with(problem, err);
    rsvg_handle_set_dpi(handle, 96);
    bool ok = measure(handle, &result->width, &result->height, err);
    if (ok && !width) {
        double scale = fmin(1, FIRST_RASTER_SIDE / fmax(result->width, result->height));
        width = (int)fmax(round(result->width * scale), 1);
        height = (int)fmax(round(result->height * scale), 1);
    }
    ok = ok && draw(handle, width, height, result, err);
    g_object_unref(handle);
    return ok;
}

bool sc_svg_read(sc_bytes file, const char *folder, const char *path, sc_decode_result *result, sc_error *err) {
    return make_self_contained(file, &(svg_links){folder, path, result, 0}, err) &&
           sc_svg_draw(sc_buffer_bytes(result->svg), 0, 0, result, err);
}
