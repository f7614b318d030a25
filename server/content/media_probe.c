#include "server/content/media_probe.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#include "server/content/folder.h"
#include "server/net/child.h"
#include "server/net/verified_file.h"
#include "shared/limits.h"
#include "shared/memory.h"
#include "shared/text.h"

/* A Raspberry Pi hashes about 50 MB in a second, and the limit on time allows for half of that. */
enum { BASE_CPU_SECONDS = 20, BYTES_A_CPU_SECOND = 25 * 1000 * 1000, MEMORY_MB = 1024 };

static const char *const video_endings[] = {"mp4", "m4v", "mov",  "webm", "mkv", "avi", "wmv", "mpg", "mpeg",
                                            "ts",  "mts", "m2ts", "flv",  "ogv", "mxf", "3gp", NULL};
static const char *const sound_endings[] = {"wav", "mp3", "ogg",  "oga", "opus", "flac", "m4a",
                                            "aac", "aif", "aiff", "wma", "caf",  "weba", NULL};

bool sc_media_has_ending(const char *name) {
    return sc_path_has_ending(name, video_endings) || sc_path_has_ending(name, sound_endings);
}

static void add_advice(sc_error *message, const char *name, const sc_media_file *file) {
    bool is_sound = !file->has_video && (file->has_audio || sc_path_has_ending(name, sound_endings));
    char *quoted = g_shell_quote(name);
    sc_error cause = *message;
    sc_error_set(message, "%.400s. %s: ffmpeg -i %.400s %s", cause.message,
                 strstr(cause.message, "cut off") ? "Copy it again, or save what is there with" : "Convert it with",
                 quoted,
                 is_sound ? "-c:a aac converted.m4a"
                          : "-c:v libx264 -pix_fmt yuv420p -c:a aac -movflags +faststart converted.mp4");
    g_free(quoted);
}

static bool is_text(sc_error *text) {
    text->message[sizeof text->message - 1] = '\0';
    return sc_text_valid(text->message, strlen(text->message));
}

/* The reply is checked like any other input, since the file may have taken the process over. */
static bool read_reply(sc_probed_media *probed) {
    sc_media_report *report = &probed->report;
    const sc_buffer *reply = probed->reply;
    if (reply->size < sizeof *report) return false;
    const uint8_t *flags = reply->data + offsetof(sc_media_report, file.has_video);
    if (flags[0] > 1 || flags[1] > 1) return false;
    memcpy(report, reply->data, sizeof *report);
    if (!is_text(&report->error) || !is_text(&report->warning)) return false;
    if (*report->error.message) return true;
    if (!report->size || report->size > SC_MAX_MEDIA_BYTES) return false;
    probed->checksums =
        (sc_bytes){reply->data + sizeof *report, (size_t)sc_verified_block_count(report->size) * sizeof(uint32_t)};
    if (reply->size != sizeof *report + probed->checksums.size + (uint64_t)report->poster_bytes) return false;
    probed->poster = (sc_bytes){probed->checksums.data + probed->checksums.size, report->poster_bytes};
    bool has_poster = report->poster_bytes && report->width && report->height &&
                      sc_image_check_size(report->width, report->height, NULL);
    return (unsigned)report->file.format < SC_MEDIA_FORMAT_COUNT && report->file.has_video == has_poster &&
           report->file.duration >= SC_MIN_MEDIA_SECONDS && report->file.duration <= SC_MAX_MEDIA_SECONDS;
}

static bool ask_child(const char *real_path, const atomic_bool *cancelled, sc_probed_media *probed, sc_error *err) {
    struct stat status;
    uint64_t size = stat(real_path, &status) == 0 ? SC_MIN((uint64_t)status.st_size, SC_MAX_MEDIA_BYTES) : 0;
    sc_child_limits limits = {BASE_CPU_SECONDS + (int)(size / BYTES_A_CPU_SECOND), MEMORY_MB, SC_MAX_ASSET_BYTES,
                              cancelled};
    sc_child *child = sc_child_start("scenecast-probe", err);
    if (!child) return false;
    sc_error cause;
    probed->reply = sc_child_call(child, (sc_bytes){(const uint8_t *)real_path, strlen(real_path)}, &limits, &cause);
    sc_child_stop(child);
    if (!probed->reply) return sc_fail(err, "reading it %s", cause.message);
    return read_reply(probed) || sc_fail(err, "the reply of scenecast-probe is malformed; is it from another release?");
}

bool sc_media_probe(const char *real_path, const char *name, const atomic_bool *cancelled, sc_probed_media *probed,
                    sc_error *err) {
    *probed = (sc_probed_media){0};
    sc_media_report *report = &probed->report;
    bool answered = ask_child(real_path, cancelled, probed, err);
    if (answered && !*report->error.message) {
        if (!*report->warning.message) return true;
        add_advice(&report->warning, name, &report->file);
        sc_error_prefix(&report->warning, "'%s' may not play everywhere", name);
        return true;
    }
    if (answered && report->size) add_advice(&report->error, name, &report->file);
    if (answered) sc_error_set(err, "%s", report->error.message);
    sc_probed_media_finish(probed);
    return sc_fail_within(err, "cannot play '%s'", name);
}

void sc_probed_media_finish(sc_probed_media *probed) {
    sc_buffer_release(probed->reply);
    *probed = (sc_probed_media){0};
}
