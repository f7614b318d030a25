/* These routes list, upload, download and delete the files of the media library. */
#include "server/api/routes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

/* Each has one request that waits for a change to the library. */
typedef struct sc_media_request {
    struct sc_media_request *prev, *next;
    sc_api *api;
    sc_request *request;
    sc_upload *upload; /* This is NULL for a DELETE. */
    bool paused;
} media_request;

static sc_library *library_of(const sc_api *api) { return api->desc.services.library; }

void sc_route_media_list(const sc_api_call *call) {
    size_t count;
    const sc_library_file *files = sc_library_list(library_of(call->api), &count);
    sc_buffer *out = sc_answer_begin();
    sc_json_number(out, "max_bytes", (double)SC_MAX_UPLOAD_BYTES);
    sc_json_bool(out, "lasting", call->api->desc.state_folder != NULL);
    sc_json_open(out, "files", '[');
    for (size_t i = 0; i < count; i++) sc_library_file_write(out, &files[i]);
    sc_json_close(out, ']');
    sc_answer_send(call, 200, out);
}

static const sc_library_file *find_file(const sc_api_call *call) {
    char *name = sc_library_clean_name(call->name, NULL);
    const sc_library_file *file = name ? sc_library_find(library_of(call->api), name) : NULL;
    free(name);
    if (!file) sc_answer_error(call, 404, "the media library has no file named '%s'", call->name);
    return file;
}

static void send_file(const sc_api_call *call, const char *path, const sc_response *response) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && fstat(file, &status) == 0) {
        sc_request_respond_file(call->request, response, file, 0, (uint64_t)status.st_size);
        return;
    }
    sc_answer_error(call, errno == ENOENT ? 404 : 503, "it cannot be read: %s", strerror(errno));
    if (file >= 0) close(file);
}

void sc_route_media_file(const sc_api_call *call) {
    const sc_library_file *file = find_file(call);
    if (!file) return;
    const char *root = sc_library_root(library_of(call->api));
    if (strncmp(sc_request_about(call->request)->query, "thumbnail", strlen("thumbnail")) == 0) {
        char *path = sc_library_thumbnail_path(root, file->name);
        send_file(call, path, &(sc_response){200, .media_type = file->thumbnail_type});
        free(path);
        return;
    }
    /* An original is a stranger's bytes, so no browser may open it as a page of this origin. */
    char *path = sc_library_original_path(root, file->name), *headers = sc_attachment_headers(file->name);
    send_file(call, path, &(sc_response){200, "application/octet-stream", .headers = headers});
    free(headers);
    free(path);
}

/* ---- Changes. */

static media_request *add_request(const sc_api_call *call, sc_upload *upload) {
    media_request *waiting = SC_NEW(media_request);
    *waiting = (media_request){.api = call->api, .request = call->request, .upload = upload};
    DL_APPEND(call->api->media_requests, waiting);
    return waiting;
}

static void remove_request(media_request *waiting) {
    DL_DELETE(waiting->api->media_requests, waiting);
    free(waiting);
}

static void answer_change(void *context, const sc_library_result *result) {
    static const int statuses[] = {
        [SC_LIBRARY_REFUSED] = 422, [SC_LIBRARY_TOO_LARGE] = 413, [SC_LIBRARY_NOT_SAVED] = 507};
    media_request *waiting = context;
    const sc_api_call call = {waiting->api, .request = waiting->request};
    if (result->failure) {
        sc_answer_error(&call, statuses[result->outcome], "'%s' was not %s: %s", result->name,
                        waiting->upload ? "stored" : "deleted", result->failure);
    } else if (waiting->upload) {
        sc_buffer *out = sc_buffer_create(256);
        sc_library_file_write(out, sc_library_find(library_of(call.api), result->name));
        sc_answer(&call, &(sc_response){result->replaced ? 200 : 201, "application/json", .body = out});
        sc_buffer_release(out);
    } else {
        sc_answer_done(&call);
    }
    remove_request(waiting);
}

static void receive_part(void *context, sc_request *request, sc_bytes part, sc_body_state state) {
    media_request *waiting = context;
    if (state == SC_BODY_FAILED) {
        sc_upload_abort(waiting->upload);
        remove_request(waiting);
        return;
    }
    sc_upload_write(waiting->upload, part);
    waiting->paused = state == SC_BODY_MORE && sc_upload_is_backlogged(waiting->upload);
    if (waiting->paused) sc_request_pause(request, true);
    if (state == SC_BODY_DONE) sc_upload_finish(waiting->upload, answer_change, waiting);
}

/* Refuses, before any of the body is read, an upload that is sure to fail. */
static bool admit_upload(const sc_api_call *call) {
    sc_error err;
    char *name = sc_library_clean_name(call->name, &err);
    bool named = name != NULL;
    free(name);
    const char *length = sc_request_header(call->request, "Content-Length");
    const char *type = sc_request_header(call->request, "Content-Type");
    uint64_t bytes = length ? strtoull(length, NULL, 10) : 0;
    if (!named)
        sc_answer_error(call, 400, "%s", err.message);
    else if (type && strncmp(type, "multipart/", strlen("multipart/")) == 0)
        sc_answer_error(call, 400, "the body is the file itself, not a form; with curl, use -T FILE");
    else if (bytes <= SC_MAX_UPLOAD_BYTES &&
             !sc_library_folder_has_room(sc_library_root(library_of(call->api)), bytes, &err))
        sc_answer_error(call, 507, "'%s' was not stored: %s", call->name, err.message);
    else
        return true;
    return false;
}

void sc_route_media_upload(const sc_api_call *call) {
    if (!admit_upload(call)) return;
    sc_error err;
    sc_upload *upload = sc_upload_begin(library_of(call->api), call->name, &err);
    if (upload)
        sc_request_read_parts(call->request, SC_MAX_UPLOAD_BYTES, receive_part, add_request(call, upload));
    else
        sc_request_refuse(call->request, 503, "Retry-After: 5\r\n", "%s", err.message);
}

void sc_route_media_delete(const sc_api_call *call) {
    const sc_library_file *file = find_file(call);
    if (file) sc_library_remove(library_of(call->api), file->name, answer_change, add_request(call, NULL));
}

void sc_media_routes_poll(sc_api *api) {
    media_request *waiting, *next;
    DL_FOREACH_SAFE(api->media_requests, waiting, next) {
        if (!waiting->paused || sc_upload_is_backlogged(waiting->upload)) continue;
        waiting->paused = false;
        sc_request_pause(waiting->request, false);
    }
}

void sc_media_routes_finish(sc_api *api) {
    media_request *waiting, *next;
    DL_FOREACH_SAFE(api->media_requests, waiting, next) {
        sc_request_refuse(waiting->request, 503, NULL, "the server is stopping");
        remove_request(waiting);
    }
}
