#include "server/content/downloads.h"

#include <utlist.h>

#include "server/content/decoder.h"
#include "server/content/loader.h"
#include "server/web/web.h"
#include "shared/log.h"

enum { THREADS = 2, MAX_DOWNLOADS = 1024 };
/* Files that were read back from disk take at most this much memory while they are being sent. */
#define MAX_READ_BACK_BYTES ((size_t)512 << 20)

/* A download is one rendition that is being prepared, or whose copy from disk is still being sent. All the requests for
 * that rendition share it. */
typedef struct download {
    sc_load_job job;
    sc_downloads *downloads;
    sc_image_frame *frame; /* The download holds a reference to the frame's image. */
    sc_rendition *rendition;
    SC_ARRAY(sc_request *) waiting;
    size_t read_back_bytes;
    bool done;

    /* The worker sets these. */
    sc_buffer *body;
    sc_rendition made;
    sc_error err;

    struct download *prev, *next;
} download;

struct sc_downloads {
    sc_image_store *store;
    sc_clip_store *clips;
    sc_loader *loader;
    download *list;
    size_t count, read_back_bytes;
};

sc_downloads *sc_downloads_create(sc_image_store *store, sc_clip_store *clips) {
    sc_downloads *downloads = SC_NEW(sc_downloads);
    *downloads = (sc_downloads){.store = store, .clips = clips, .loader = sc_loader_create(THREADS)};
    return downloads;
}

/* ---- On a worker */

static void read_back(sc_load_job *job) {
    download *d = (download *)job;
    d->body = sc_spool_read(sc_image_store_spool(d->downloads->store), &d->rendition->file);
}

static void make_rendition(sc_load_job *job) {
    download *d = (download *)job;
    const sc_image_frame *frame = d->frame;
    sc_spool *spool = sc_image_store_spool(d->downloads->store);
    sc_buffer *source = sc_spool_read(spool, sc_image_is_svg(frame->image) ? &frame->image->svg : &frame->full.file);
    if (!source) return;
    sc_decode_desc desc = {sc_buffer_bytes(source), frame->image->untrusted, .cancelled = &job->cancelled};
    sc_decoded decoded;
    int level = d->rendition->level;
    if (sc_decode_resized(&desc, sc_rendition_side(frame->width, level), sc_rendition_side(frame->height, level),
                          &decoded, &d->err)) {
        const sc_decoded_frame *made = decoded.frames.items;
        d->made = (sc_rendition){.media_type = made->media_type, .file = sc_spool_put(spool, made->file)};
        if (!d->made.file.memory) d->body = sc_buffer_from(made->file.data, made->file.size);
        sc_decoded_finish(&decoded);
    }
    sc_buffer_release(source);
}

/* ---- On the tick's thread */

static void finish_download(sc_load_job *job) {
    download *d = (download *)job;
    sc_rendition *rendition = d->rendition;
    d->done = true;
    if (d->made.media_type) rendition->media_type = d->made.media_type, rendition->file = d->made.file;
    sc_buffer *body = d->body ? d->body : rendition->file.memory;
    if (!body && !job->cancelled) {
        rendition->failed = !rendition->media_type;
        sc_log_warning("cannot serve an image of %u x %u pixels at level %d: %s", d->frame->width, d->frame->height,
                       rendition->level, d->err.message);
    }
    for (size_t i = 0; i < d->waiting.count; i++) {
        if (body)
            sc_web_respond_asset(d->waiting.items[i], body, rendition->media_type);
        else
            sc_request_refuse(d->waiting.items[i], job->cancelled ? 503 : 500, NULL, "the image could not be prepared");
    }
    d->waiting.count = 0;
}

static sc_rendition *rendition_at(sc_image_frame *frame, int level) {
    sc_rendition *rendition;
    LL_SEARCH_SCALAR(&frame->full, rendition, level, level);
    if (rendition) return rendition;
    rendition = SC_NEW(sc_rendition);
    *rendition = (sc_rendition){.level = level, .next = frame->full.next};
    return frame->full.next = rendition;
}

static download *start_download(sc_downloads *downloads, sc_image_frame *frame, sc_rendition *rendition) {
    if (downloads->count == MAX_DOWNLOADS || downloads->read_back_bytes + rendition->file.size > MAX_READ_BACK_BYTES)
        return NULL;
    download *d = SC_NEW(download);
    *d = (download){{rendition->media_type ? read_back : make_rendition, .finish = finish_download},
                    downloads,
                    frame,
                    rendition,
                    .read_back_bytes = rendition->file.size,
                    .err = {"its copy on disk cannot be read"}};
    sc_image_retain(frame->image);
    DL_APPEND(downloads->list, d);
    downloads->count++;
    downloads->read_back_bytes += d->read_back_bytes;
    sc_loader_submit(downloads->loader, &d->job);
    return d;
}

void sc_downloads_serve(sc_downloads *downloads, sc_request *request, sc_asset_id id, int level) {
    sc_image_frame *frame = sc_image_store_find(downloads->store, id, level);
    if (!frame && !level && sc_clip_store_serve(downloads->clips, request, id)) return;
    sc_rendition *rendition = frame ? rendition_at(frame, level) : NULL;
    if (!rendition || rendition->failed || rendition->file.memory) {
        sc_web_respond_asset(request, rendition ? rendition->file.memory : NULL,
                             rendition ? rendition->media_type : NULL);
        return;
    }
    download *d;
    DL_SEARCH_SCALAR(downloads->list, d, rendition, rendition);
    if (!d) d = start_download(downloads, frame, rendition);
    if (!d)
        sc_request_refuse(request, 503, "Retry-After: 1\r\n", "too many images are being prepared");
    else if (d->done)
        sc_web_respond_asset(request, d->body, rendition->media_type);
    else
        SC_PUSH(d->waiting, request);
}

static void forget(sc_downloads *downloads, download *d) {
    DL_DELETE(downloads->list, d);
    downloads->count--;
    downloads->read_back_bytes -= d->read_back_bytes;
    sc_image_release(d->frame->image);
    sc_buffer_release(d->body);
    free(d->waiting.items);
    free(d);
}

void sc_downloads_poll(sc_downloads *downloads) {
    sc_loader_poll(downloads->loader);
    download *d, *next;
    DL_FOREACH_SAFE(downloads->list, d, next) {
        if (d->done && (!d->body || d->body->references == 1)) forget(downloads, d);
    }
}

void sc_downloads_destroy(sc_downloads *downloads) {
    if (!downloads) return;
    sc_loader_destroy(downloads->loader);
    while (downloads->list) forget(downloads, downloads->list);
    free(downloads);
}
