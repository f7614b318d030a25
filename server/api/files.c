/* The routes that serve bytes: assets, and the browser's files. */
#include "server/api/routes.h"

#include <string.h>

#include "server/web/files.h"

#define FOR_EVER "public, max-age=31536000, immutable"

/* PixiJS builds its shaders' glue with `new Function`. The viewer may be framed by anybody; the console may not. */
#define PAGE_POLICY                                                                                                    \
    "Referrer-Policy: no-referrer\r\n"                                                                                 \
    "Content-Security-Policy: default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; " \
    "img-src 'self' data: blob:; connect-src 'self' ws: wss: data: blob:; worker-src 'self' blob:; "                   \
    "object-src 'none'; base-uri 'none'"

void sc_route_asset(const sc_call_in *call) {
    const sc_control_desc *desc = &call->control->desc;
    sc_asset_id id;
    const sc_asset *asset = sc_asset_id_from_hex(call->name, &id) ? desc->find_asset(desc->context, id) : NULL;
    if (!asset) {
        sc_request_refuse(call->request, 404, NULL, "the scene has loaded no such asset");
        return;
    }
    /* An SVG that is opened by itself must not run scripts as our origin. */
    const char *headers = "Content-Security-Policy: sandbox\r\n";
    sc_request_respond(call->request, &(sc_response){200, asset->media_type, FOR_EVER, headers, asset->bytes});
}

/* One buffer for all who fetch a file, however many they are and however slowly they read. */
static sc_buffer *shared_copy(sc_control *control, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < control->files.count; i++)
        if (control->files.items[i].original == bytes) return control->files.items[i].copy;
    sc_buffer *copy = sc_buffer_from(bytes, size);
    SC_PUSH(control->files, (sc_file_copy){bytes, copy});
    return copy;
}

bool sc_route_web_file(sc_control *control, sc_request *request) {
    const sc_request_head *head = sc_request_about(request);
    if (head->method != SC_GET) return false;
    if (strcmp(head->path, "/console/") == 0) { /* its URLs are relative, and so is this, for a proxy's sub-path */
        sc_request_respond(request, &(sc_response){308, .headers = "Location: ../console\r\n"});
        return true;
    }
    const sc_web_file *file = sc_web_find(head->path);
    if (!file) return false;
    bool packed = head->accepts_gzip && file->gzipped;
    char *headers = sc_format(PAGE_POLICY "%s\r\nVary: Accept-Encoding\r\n%s",
                              strcmp(file->path, "/") ? "; frame-ancestors 'self'" : "",
                              packed ? "Content-Encoding: gzip\r\n" : "");
    sc_buffer *body = packed ? shared_copy(control, file->gzipped, file->gzipped_size)
                             : shared_copy(control, file->bytes, file->size);
    sc_request_respond(request, &(sc_response){file->status, file->media_type, file->immutable ? FOR_EVER : "no-cache",
                                               headers, body});
    free(headers);
    return true;
}
