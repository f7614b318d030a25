/* A request is a file's path, and the reply is an sc_media_report. */
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/net/child.h"
#include "server/net/verified_file.h"
#include "server/probe/probe.h"
#include "shared/memory.h"

/* Hashes the file, and appends the checksum of each block. Both come from one reading, so they describe the same
 * bytes. */
static bool hash_file(int descriptor, sc_media_report *report, sc_buffer *checksums, sc_error *err) {
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    EVP_DigestInit(digest, EVP_sha256());
    uint8_t block[SC_VERIFIED_BLOCK_BYTES], hash[EVP_MAX_MD_SIZE];
    uint64_t offset = 0;
    while (offset < report->size) {
        size_t size = (size_t)SC_MIN(report->size - offset, sizeof block);
        if (pread(descriptor, block, size, (off_t)offset) != (ssize_t)size) break;
        EVP_DigestUpdate(digest, block, size);
        sc_buffer_append(checksums, &(uint32_t){sc_verified_checksum(block, size)}, sizeof(uint32_t));
        offset += size;
    }
    EVP_DigestFinal(digest, hash, NULL);
    EVP_MD_CTX_free(digest);
    memcpy(report->file.asset.bytes, hash, SC_ASSET_ID_BYTES);
    return offset == report->size || sc_fail(err, "it cannot be read to its end");
}

/* Sets *poster if the file has a picture. */
static bool examine(int descriptor, sc_media_report *report, sc_buffer **poster, sc_error *err) {
    sc_container container;
    AVFrame *first = av_frame_alloc();
    bool opened = sc_container_open(&container, descriptor, SC_VIDEO_DECODERS "," SC_AUDIO_DECODERS, err);
    bool playable = opened && sc_probe_codecs(&container, report, err);
    bool ok = playable && sc_probe_packets(&container, report, first, err) &&
              (!container.video || (*poster = sc_probe_poster(&container, first, report, err)));
    av_frame_free(&first);
    sc_container_close(&container);
    return ok;
}

static bool probe(int descriptor, sc_media_report *report, sc_buffer *rest, sc_error *err) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) return sc_fail(err, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode) || !status.st_size) return sc_fail(err, "it is empty");
    report->size = (uint64_t)status.st_size;
    if (report->size > SC_MAX_MEDIA_BYTES)
        return sc_fail(err, "it is larger than the limit of %d GB", (int)(SC_MAX_MEDIA_BYTES >> 30));
    sc_buffer *poster = NULL;
    bool ok = examine(descriptor, report, &poster, err) && hash_file(descriptor, report, rest, err);
    if (poster) {
        report->poster_bytes = (uint32_t)poster->size;
        sc_buffer_append(rest, poster->data, poster->size);
    }
    sc_buffer_release(poster);
    return ok;
}

static void answer(sc_bytes request, sc_buffer *reply) {
    char *path = sc_copy(request.data, request.size);
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    sc_media_report report = {0};
    sc_buffer *rest = sc_buffer_create(0);
    sc_error err;
    if (!probe(descriptor, &report, rest, &err)) report.error = err;
    sc_buffer_append(reply, &report, sizeof report);
    sc_buffer_append(reply, rest->data, rest->size);
    sc_buffer_release(rest);
    if (descriptor >= 0) close(descriptor);
    free(path);
}

int main(void) { return sc_child_serve(answer); }
