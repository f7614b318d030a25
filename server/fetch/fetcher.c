#include "server/fetch/fetcher.h"

#include <assert.h>
#include <string.h>
#include <utlist.h>

#include "server/fetch/curl_loop.h"
#include "server/fetch/transfer.h"
#include "shared/memory.h"

enum {
    MAX_FETCHES = 1024, /* This counts those that are queued too. */
    MAX_RUNNING = 128,
    MAX_HEADER_LINES = 1000,            /* This counts those of the redirects too. */
    STARTS_PER_TICK = 4,                /* A start makes a thread for the DNS lookup, and a TLS context. */
    MAX_HELD_BYTES = 128 * 1024 * 1024, /* This bounds the bodies of all requests and responses together. */
};

typedef enum { QUEUED, RUNNING, PAUSED_FOR_DISK, SAVING, ENDED } fetch_state;

typedef struct scene_fetch {
    sc_fetcher *fetcher;
    uint64_t id;
    fetch_state state;
    sc_transfer transfer;
    size_t held_bytes, header_lines;
    sc_buffer *body;
    char *save_name;
    sc_upload *upload; /* This begins with the first bytes of a body that is to be saved. */
    uint64_t saved_bytes;
    char *failure;
    void *owner;
    int64_t tag;
    void (*done)(void *owner, int64_t tag, const sc_fetch_response *response);
    struct scene_fetch *prev, *next;
} scene_fetch;

struct sc_fetcher {
    sc_net *net;
    sc_input_queue *inputs;
    sc_library *library;
    sc_curl_loop *loop;
    scene_fetch *fetches; /* The oldest comes first. */
    size_t count, running, held_bytes;
    uint64_t last_id;
};

sc_fetcher *sc_fetcher_create(sc_net *net, sc_input_queue *inputs, sc_library *library) {
    sc_fetcher *fetcher = SC_NEW(sc_fetcher);
    *fetcher = (sc_fetcher){.net = net, .inputs = inputs, .library = library};
    return fetcher;
}

static void free_fetch(scene_fetch *fetch) {
    sc_fetcher *fetcher = fetch->fetcher;
    if (fetch->state == RUNNING || fetch->state == PAUSED_FOR_DISK) {
        sc_curl_loop_remove(fetcher->loop, fetch->transfer.handle);
        fetcher->running--;
    }
    if (fetch->upload) sc_upload_abort(fetch->upload);
    DL_DELETE(fetcher->fetches, fetch);
    fetcher->count--;
    fetcher->held_bytes -= fetch->held_bytes;
    sc_transfer_finish(&fetch->transfer);
    sc_buffer_release(fetch->body);
    free(fetch->save_name);
    free(fetch->failure);
    free(fetch);
}

void sc_fetcher_cancel(sc_fetcher *fetcher, const void *owner) {
    scene_fetch *fetch, *next;
    DL_FOREACH_SAFE(fetcher->fetches, fetch, next) {
        if (fetch->owner == owner) free_fetch(fetch);
    }
}

void sc_fetcher_destroy(sc_fetcher *fetcher) {
    if (!fetcher) return;
    scene_fetch *fetch, *next;
    DL_FOREACH_SAFE(fetcher->fetches, fetch, next) free_fetch(fetch);
    sc_curl_loop_destroy(fetcher->loop);
    free(fetcher);
}

/* ---- Receiving. */

/* Only the first failure is kept, since the later ones follow from it. */
static void note_failure(scene_fetch *fetch, const char *failure) {
    if (!fetch->failure) fetch->failure = sc_copy_text(failure);
}

static void end_fetch(scene_fetch *fetch) {
    fetch->state = ENDED;
    sc_input_queue_push(fetch->fetcher->inputs, SC_QUOTA_UNLIMITED,
                        &(sc_input){SC_INPUT_FETCHED, .fetched = {fetch->id}});
}

static int status_of(const scene_fetch *fetch) {
    long status = 0;
    curl_easy_getinfo(fetch->transfer.handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static bool hold_bytes(scene_fetch *fetch, size_t size, sc_error *err) {
    if (fetch->fetcher->held_bytes + size > MAX_HELD_BYTES)
        return sc_fail(err, "the fetches under way hold more than %d MiB together", MAX_HELD_BYTES >> 20);
    fetch->held_bytes += size;
    fetch->fetcher->held_bytes += size;
    return true;
}

static bool keep_in_memory(scene_fetch *fetch, sc_bytes bytes, sc_error *err) {
    if (fetch->body->size + bytes.size > SC_MAX_FETCH_BYTES)
        return sc_fail(err, "the response is larger than %d MiB; use the option save for a picture or a clip",
                       SC_MAX_FETCH_BYTES >> 20);
    if (!hold_bytes(fetch, bytes.size, err)) return false;
    sc_buffer_append(fetch->body, bytes.data, bytes.size);
    return true;
}

/* An error page must not replace the file. */
static bool begin_upload(scene_fetch *fetch, sc_error *err) {
    if (fetch->upload) return true;
    if (status_of(fetch) / 100 != 2)
        return sc_fail(err, "nothing was saved: the answer has status %d", status_of(fetch));
    return (fetch->upload = sc_upload_begin(fetch->fetcher->library, fetch->save_name, err)) != NULL;
}

static bool write_to_library(scene_fetch *fetch, sc_bytes bytes, sc_error *err) {
    if (!begin_upload(fetch, err)) return false;
    fetch->saved_bytes += bytes.size;
    if (fetch->saved_bytes > SC_MAX_UPLOAD_BYTES)
        return sc_fail(err, "the response is too large for the media library");
    sc_upload_write(fetch->upload, bytes);
    return true;
}

static size_t receive(char *data, size_t item_size, size_t count, void *context) {
    scene_fetch *fetch = context;
    sc_bytes bytes = {(const uint8_t *)data, item_size * count};
    if (fetch->upload && sc_upload_is_backlogged(fetch->upload)) {
        fetch->state = PAUSED_FOR_DISK;
        return CURL_WRITEFUNC_PAUSE;
    }
    sc_error err;
    if ((fetch->save_name ? write_to_library : keep_in_memory)(fetch, bytes, &err)) return bytes.size;
    note_failure(fetch, err.message);
    return CURL_WRITEFUNC_ERROR;
}

/* libcurl keeps the headers itself, so this callback only bounds them. */
static size_t count_header(char *data, size_t item_size, size_t count, void *context) {
    (void)data;
    scene_fetch *fetch = context;
    sc_error err = {"the response has too many headers"};
    if (++fetch->header_lines <= MAX_HEADER_LINES && hold_bytes(fetch, item_size * count, &err))
        return item_size * count;
    note_failure(fetch, err.message);
    return CURL_WRITEFUNC_ERROR;
}

static void on_saved(void *context, const sc_library_result *result) {
    scene_fetch *fetch = context;
    fetch->upload = NULL;
    if (result->outcome != SC_LIBRARY_DONE) note_failure(fetch, result->failure);
    end_fetch(fetch);
}

static void on_transfer_ended(CURL *handle, CURLcode result) {
    scene_fetch *fetch;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &fetch);
    fetch->fetcher->running--;
    sc_error err;
    if (result == CURLE_UNSUPPORTED_PROTOCOL && status_of(fetch) / 100 == 3)
        note_failure(fetch, "it redirects from https to http, or to a URL that is neither");
    else if (result != CURLE_OK)
        note_failure(fetch, *fetch->transfer.error ? fetch->transfer.error : curl_easy_strerror(result));
    else if (fetch->save_name && !begin_upload(fetch, &err))
        note_failure(fetch, err.message);
    if (fetch->failure || !fetch->save_name) {
        end_fetch(fetch);
        return;
    }
    fetch->state = SAVING;
    sc_upload_finish(fetch->upload, on_saved, fetch);
}

/* ---- Starting. */

bool sc_fetcher_add(sc_fetcher *fetcher, const sc_fetch_request *request, sc_error *err) {
    if (fetcher->count == MAX_FETCHES) return sc_fail(err, "%d fetches are under way already", MAX_FETCHES);
    if (request->body.size > SC_MAX_FETCH_BYTES)
        return sc_fail(err, "a body has at most %d MiB", SC_MAX_FETCH_BYTES >> 20);
    char *save_name = request->save_name ? sc_library_clean_name(request->save_name, err) : NULL;
    if (request->save_name && !save_name) return sc_fail_within(err, "save");
    scene_fetch *fetch = SC_NEW(scene_fetch);
    *fetch = (scene_fetch){.fetcher = fetcher,
                           .id = ++fetcher->last_id,
                           .body = sc_buffer_create(0),
                           .save_name = save_name,
                           .owner = request->owner,
                           .tag = request->tag,
                           .done = request->done};
    DL_APPEND(fetcher->fetches, fetch);
    fetcher->count++;
    if (!hold_bytes(fetch, request->body.size, err) || !sc_transfer_init(&fetch->transfer, request, err)) {
        free_fetch(fetch);
        return false;
    }
    curl_easy_setopt(fetch->transfer.handle, CURLOPT_PRIVATE, fetch);
    curl_easy_setopt(fetch->transfer.handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(fetch->transfer.handle, CURLOPT_WRITEDATA, fetch);
    curl_easy_setopt(fetch->transfer.handle, CURLOPT_HEADERFUNCTION, count_header);
    curl_easy_setopt(fetch->transfer.handle, CURLOPT_HEADERDATA, fetch);
    return true;
}

static void start_fetch(sc_fetcher *fetcher, scene_fetch *fetch) {
    sc_error err = {"--ticks opens no socket, so nothing can be fetched"};
    if (fetcher->net && !fetcher->loop) fetcher->loop = sc_curl_loop_create(fetcher->net, on_transfer_ended, &err);
    if (!fetcher->loop) {
        note_failure(fetch, err.message);
        end_fetch(fetch);
        return;
    }
    fetch->state = RUNNING;
    fetcher->running++;
    sc_curl_loop_add(fetcher->loop, fetch->transfer.handle);
}

void sc_fetcher_poll(sc_fetcher *fetcher) {
    int starts = 0;
    scene_fetch *fetch;
    DL_FOREACH(fetcher->fetches, fetch) {
        if (fetch->state == QUEUED && fetcher->running < MAX_RUNNING && starts++ < STARTS_PER_TICK) {
            start_fetch(fetcher, fetch);
        } else if (fetch->state == PAUSED_FOR_DISK && !sc_upload_is_backlogged(fetch->upload)) {
            fetch->state = RUNNING;
            curl_easy_pause(fetch->transfer.handle, CURLPAUSE_CONT);
        }
    }
}

/* ---- Calling back. */

void sc_fetcher_apply(sc_fetcher *fetcher, const sc_input *input) {
    scene_fetch *fetch;
    DL_SEARCH_SCALAR(fetcher->fetches, fetch, id, input->fetched.id);
    if (!fetch) return; /* A reload has cancelled it. */
    assert(fetch->state == ENDED);
    CURL *handle = fetch->transfer.handle;
    SC_ARRAY(sc_fetch_header) headers = {0};
    for (struct curl_header *header = NULL; (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header));)
        SC_PUSH(headers, (sc_fetch_header){header->name, header->value});
    char *url = NULL;
    curl_easy_getinfo(handle, CURLINFO_EFFECTIVE_URL, &url);
    fetch->done(fetch->owner, fetch->tag,
                &(sc_fetch_response){fetch->failure, status_of(fetch), url, headers.items, headers.count,
                                     sc_buffer_bytes(fetch->body), fetch->save_name});
    free(headers.items);
    free_fetch(fetch);
}
