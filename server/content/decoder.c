#include "server/content/decoder.h"

#include <pthread.h>

#include "protocol/resource.h"
#include "protocol/wire.h"
#include "server/net/child.h"
#include "shared/clock.h"
#include "shared/limits.h"

enum { MAX_REPLY_BYTES = 512 * 1024 * 1024, MAX_MESSAGE_BYTES = 4096 };

static const sc_child_limits raster_limits = {.cpu_s = 25, .memory_mb = 1536, .max_reply_bytes = MAX_REPLY_BYTES};
static const sc_child_limits svg_limits = {.cpu_s = 8, .memory_mb = 768, .max_reply_bytes = MAX_REPLY_BYTES};

/* ---- Idle processes. Starting one takes much longer than reading a small picture. */

typedef struct {
    sc_child *child;
    int64_t since_us;
} idle_decoder;

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static idle_decoder idle[8]; /* The one that has been idle for longest comes first. */
static size_t idle_count;

static sc_child *take_idle(void) {
    pthread_mutex_lock(&idle_lock);
    sc_child *child = idle_count ? idle[--idle_count].child : NULL;
    pthread_mutex_unlock(&idle_lock);
    if (!child || sc_child_is_running(child)) return child;
    sc_child_stop(child);
    return NULL;
}

static void keep_idle(sc_child *child) {
    pthread_mutex_lock(&idle_lock);
    bool kept = idle_count < SC_COUNT(idle);
    if (kept) idle[idle_count++] = (idle_decoder){child, sc_clock_monotonic_us()};
    pthread_mutex_unlock(&idle_lock);
    if (!kept) sc_child_stop(child);
}

void sc_decode_stop_idle(int64_t idle_us) {
    pthread_mutex_lock(&idle_lock);
    while (idle_count && sc_clock_monotonic_us() - idle[0].since_us >= idle_us) {
        sc_child_stop(idle[0].child);
        memmove(idle, idle + 1, --idle_count * sizeof *idle);
    }
    pthread_mutex_unlock(&idle_lock);
}

/* ---- Replies, which are checked like any other input: a file may have taken the process over. */

static sc_decoded_frame read_frame(sc_list *frames, sc_bytes source) {
    static const char *const media_types[SC_ENCODING_COUNT] = {"image/png", "image/jpeg", "image/webp"};
    /* Browsers show a frame that asks for 10 ms or less for 100 ms, and files are made to look right in browsers. */
    enum { TOO_SHORT_MS = 10, DEFAULT_MS = 100 };
    sc_list fields = sc_list_inner(frames);
    sc_decoded_frame frame = {.media_type = media_types[sc_list_between(&fields, 0, SC_ENCODING_COUNT - 1)]};
    frame.width = (uint32_t)sc_list_between(&fields, 1, SC_MAX_IMAGE_SIDE);
    frame.height = (uint32_t)sc_list_between(&fields, 1, SC_MAX_IMAGE_SIDE);
    frame.duration_ms = (uint32_t)sc_list_between(&fields, 0, INT32_MAX);
    if (frame.duration_ms <= TOO_SHORT_MS) frame.duration_ms = DEFAULT_MS;
    frame.file = sc_list_bin(&fields);
    if (!frame.file.size) frame.file = source;
    if (frame.file.size > SC_MAX_ASSET_BYTES || !sc_image_check_size(frame.width, frame.height, NULL))
        sc_list_fail(&fields);
    sc_list_finish(&fields);
    return frame;
}

static bool read_reply(sc_bytes file, sc_decoded *decoded, sc_error *err) {
    sc_cursor cursor = sc_cursor_over(sc_buffer_bytes(decoded->reply));
    sc_list fields = sc_list_open(&cursor);
    sc_bytes failure = sc_list_text(&fields, MAX_MESSAGE_BYTES);
    if (failure.size) return sc_fail(err, "%.*s", (int)failure.size, (const char *)failure.data);
    decoded->width = sc_list_number(&fields);
    decoded->height = sc_list_number(&fields);
    decoded->mirrored = sc_list_integer(&fields);
    decoded->loops = (uint32_t)sc_list_between(&fields, 0, INT32_MAX);
    decoded->warning = sc_list_text(&fields, MAX_MESSAGE_BYTES);
    decoded->svg = sc_list_bin(&fields);
    sc_list links = sc_list_inner(&fields);
    if (links.left > SC_MAX_SVG_LINKS) sc_list_fail(&links);
    while (sc_list_more(&links)) SC_PUSH(decoded->links, sc_list_text(&links, MAX_MESSAGE_BYTES));
    sc_list frames = sc_list_inner(&fields);
    if (frames.left > SC_MAX_ANIMATION_FRAMES) sc_list_fail(&frames);
    while (sc_list_more(&frames)) SC_PUSH(decoded->frames, read_frame(&frames, file));
    return (sc_list_finish(&fields) && decoded->frames.count && decoded->width > 0 && decoded->height > 0) ||
           sc_fail(err, "the decoder's reply is malformed; is scenecast-decode from another release?");
}

bool sc_decoded_from_reply(sc_buffer *reply, sc_bytes file, sc_decoded *decoded, sc_error *err) {
    *decoded = (sc_decoded){.reply = reply, .source_size = file.size};
    if (read_reply(file, decoded, err)) return true;
    sc_decoded_finish(decoded);
    return false;
}

void sc_decoded_finish(sc_decoded *decoded) {
    sc_buffer_release(decoded->reply);
    free(decoded->links.items);
    free(decoded->frames.items);
    *decoded = (sc_decoded){0};
}

/* ---- Requests */

static sc_buffer *write_request(sc_decode_operation operation, const sc_decode_desc *desc, uint32_t width,
                                uint32_t height) {
    const char *folder = desc->folder && !desc->untrusted ? desc->folder : "", *path = desc->path ? desc->path : "";
    sc_buffer *request = sc_buffer_create(desc->file.size + 64);
    sc_put_array(request, 6);
    sc_put_integer(request, operation);
    sc_put_bin(request, desc->file.size ? (const void *)desc->file.data : "", desc->file.size);
    sc_put_integer(request, width);
    sc_put_integer(request, height);
    sc_put_bin(request, folder, strlen(folder));
    sc_put_bin(request, path, strlen(path));
    return request;
}

/* XML starts with '<', white space or a byte order mark, and none of the other formats does. */
static bool may_be_svg(sc_bytes file) {
    static const uint8_t starts[] = {'<', ' ', '\t', '\r', '\n', 0xef, 0xfe};
    return file.size && (memchr(starts, file.data[0], sizeof starts) || sc_bytes_have(file, 0, "\xff\xfe"));
}

static bool call(sc_decode_operation operation, const sc_decode_desc *desc, uint32_t width, uint32_t height,
                 sc_decoded *decoded, sc_error *err) {
    sc_child *child = desc->untrusted ? NULL : take_idle();
    if (!child && !(child = sc_child_start("scenecast-decode", err))) return false;
    sc_child_limits limits = may_be_svg(desc->file) ? svg_limits : raster_limits;
    limits.cancelled = desc->cancelled;
    sc_buffer *request = write_request(operation, desc, width, height);
    sc_error cause;
    sc_buffer *reply = sc_child_call(child, sc_buffer_bytes(request), &limits, &cause);
    sc_buffer_release(request);
    if (reply && !desc->untrusted)
        keep_idle(child);
    else
        sc_child_stop(child);
    return reply ? sc_decoded_from_reply(reply, desc->file, decoded, err)
                 : sc_fail(err, "decoding it %s", cause.message);
}

bool sc_decode_picture(const sc_decode_desc *desc, sc_decoded *decoded, sc_error *err) {
    return call(SC_DECODE_READ, desc, 0, 0, decoded, err);
}

bool sc_decode_resized(const sc_decode_desc *desc, uint32_t width, uint32_t height, sc_decoded *decoded,
                       sc_error *err) {
    return sc_image_check_size(width, height, err) && call(SC_DECODE_RESIZE, desc, width, height, decoded, err);
}
