#include "server/web/web.h"

#include <fcntl.h>
#include <string.h>

#include "server/net/verified_file.h"
#include "server/web/table.h"
#include "shared/json.h"
#include "shared/memory.h"

#define CACHE_FOR_EVER "public, max-age=31536000, immutable"

#define PAGE_POLICY                                                                                                    \
    "Referrer-Policy: no-referrer\r\n"                                                                                 \
    "Content-Security-Policy: default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; "               \
    "img-src 'self' data: blob:; media-src 'self' blob:; connect-src 'self' ws: wss: data: blob:; "                    \
    "worker-src 'self' blob:; object-src 'none'; base-uri 'none'"

/* All downloads of a built-in file share one buffer, which is made on the first request. */
typedef struct {
    sc_buffer *plain, *gzipped;
} file_buffers;

struct sc_web {
    sc_web_desc desc;
    file_buffers *buffers; /* This array runs parallel to sc_web_files. */
};

sc_web *sc_web_create(const sc_web_desc *desc) {
    sc_web *web = SC_NEW(sc_web);
    *web = (sc_web){*desc, sc_alloc(sc_web_file_count, sizeof(file_buffers))};
    return web;
}

void sc_web_destroy(sc_web *web) {
    if (!web) return;
    for (size_t i = 0; i < sc_web_file_count; i++) {
        sc_buffer_release(web->buffers[i].plain);
        sc_buffer_release(web->buffers[i].gzipped);
    }
    free(web->buffers);
    free(web);
}

static void serve_health(const sc_web *web, sc_request *request) {
    sc_buffer *body = sc_buffer_create(64);
    sc_json_open(body, NULL, '{');
    sc_json_number(body, "tick", (double)web->desc.current_tick(web->desc.context));
    sc_json_text(body, "status", "ok");
    sc_json_put(body, "}\n");
    sc_request_respond(request, &(sc_response){200, "application/json", .body = body});
    sc_buffer_release(body);
}

void sc_web_respond_asset(sc_request *request, sc_buffer *bytes, const char *media_type) {
    if (!bytes) {
        sc_request_refuse(request, 404, NULL, "the scene has loaded no such asset");
        return;
    }
    /* The sandbox keeps an SVG that is opened by itself from running scripts as our origin. */
    const char *headers = "Content-Security-Policy: sandbox\r\n";
    sc_request_respond(request, &(sc_response){200, media_type, CACHE_FOR_EVER, headers, .body = bytes});
}

void sc_web_respond_asset_file(sc_request *request, sc_asset_id id, sc_verified_file *file, const char *media_type) {
    /* A file that has been written over nearly always differs at once, and then the refusal can still say why. */
    uint8_t block[SC_VERIFIED_BLOCK_BYTES];
    if (sc_verified_file_is_cached(file, 0, 1) && !sc_verified_file_read(file, 0, block).size) {
        sc_request_refuse(request, 404, NULL, "the file has changed on disk since the scene loaded it");
        return;
    }
    int descriptor = fcntl(sc_verified_file_descriptor(file), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        sc_request_refuse(request, 503, "Retry-After: 1\r\n", "the server has too many files open");
        return;
    }
    /* Browsers cache the ranges of a file only if it has an ETag. */
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(id, hex);
    char *headers = sc_format("Content-Security-Policy: sandbox\r\nETag: \"%s\"\r\n", hex);
    sc_response response = {200, media_type, CACHE_FOR_EVER, headers, .verified = file};
    sc_request_respond_file(request, &response, descriptor, 0, sc_verified_file_size(file));
    free(headers);
}

/* A name may end in an extension, which Safari looks at in a video's URL and which means nothing here. */
bool sc_web_parse_asset_path(const char *path, sc_asset_id *id, int *level) {
    const char *name = path + strlen(SC_ASSET_PREFIX);
    char *stem = sc_copy(name, strcspn(name, "."));
    bool valid = sc_rendition_from_name(stem, id, level);
    free(stem);
    return valid;
}

static void serve_asset(const sc_web *web, sc_request *request, const char *path) {
    sc_asset_id id;
    int level;
    if (sc_web_parse_asset_path(path, &id, &level))
        web->desc.serve_asset(web->desc.context, request, id, level);
    else
        sc_web_respond_asset(request, NULL, NULL);
}

static void serve_file(sc_web *web, sc_request *request, size_t index) {
    const sc_web_file *file = &sc_web_files[index];
    bool gzip = sc_request_about(request)->accepts_gzip && file->gzipped;
    sc_buffer **body = gzip ? &web->buffers[index].gzipped : &web->buffers[index].plain;
    if (!*body) *body = sc_buffer_from(gzip ? file->gzipped : file->bytes, gzip ? file->gzipped_size : file->size);
    /* Any site may put the viewer in a frame, but only our own may frame the console. */
    const char *framing = strcmp(file->path, "/") == 0 ? "" : "; frame-ancestors 'self'";
    char *headers =
        sc_format(PAGE_POLICY "%s\r\nVary: Accept-Encoding\r\n%s", framing, gzip ? "Content-Encoding: gzip\r\n" : "");
    const char *caching = file->immutable ? CACHE_FOR_EVER : "no-cache";
    sc_request_respond(request, &(sc_response){file->status, file->media_type, caching, headers, .body = *body});
    free(headers);
}

static bool serve_page(sc_web *web, sc_request *request, const char *path) {
    if (strcmp(path, "/index.html") == 0) path = "/";
    if (strcmp(path, "/console/") == 0) {
        /* The console's URLs are relative, and so is this redirect, so that both work under a proxy's sub-path. */
        sc_request_respond(request, &(sc_response){308, .headers = "Location: ../console\r\n"});
        return true;
    }
    for (size_t i = 0; i < sc_web_file_count; i++) {
        if (strcmp(sc_web_files[i].path, path) != 0) continue;
        serve_file(web, request, i);
        return true;
    }
    return false;
}

bool sc_web_handle(sc_web *web, sc_request *request) {
    const sc_request_head *head = sc_request_about(request);
    const size_t prefix_size = strlen(SC_ASSET_PREFIX);
    bool is_asset = strncmp(head->path, SC_ASSET_PREFIX, prefix_size) == 0 && head->path[prefix_size];
    if (!is_asset && strcmp(head->path, "/healthz") != 0)
        return head->method == SC_GET && serve_page(web, request, head->path);
    if (head->method != SC_GET)
        sc_request_refuse(request, 405, "Allow: GET\r\n", "%.200s takes GET", head->path);
    else if (is_asset)
        serve_asset(web, request, head->path);
    else
        serve_health(web, request);
    return true;
}
