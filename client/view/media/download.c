#include "client/view/media/download.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "shared/disk_cache.h"
#include "shared/file.h"
#include "shared/log.h"

enum {
    STALL_SECONDS = 15,
    CANCEL_CHECK_MS = 100,
    /* A cached file up to this size is hashed again before use. A larger one is hashed only if it fails to decode,
     * because hashing it would keep a restarted screen on its poster for many seconds. */
    REVERIFIED_BYTES = 64 * 1024 * 1024,
};

void sc_media_download_finish(sc_media_download *download) {
    if (download->digest) close(download->partial);
    EVP_MD_CTX_free(download->digest);
    download->digest = NULL;
    download->size = 0;
}

static EVP_MD_CTX *create_digest(void) {
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    EVP_DigestInit(digest, EVP_sha256());
    return digest;
}

/* A rendition is named after its original, so there is no hash to check it by. */
static bool digest_matches(const sc_media_download *download, EVP_MD_CTX *digest) {
    uint8_t hash[EVP_MAX_MD_SIZE];
    return download->level ||
           (EVP_DigestFinal(digest, hash, NULL) && memcmp(hash, download->file.asset.bytes, SC_ASSET_ID_BYTES) == 0);
}

/* ---- The folder. */

static char *path_in(const sc_media_source *source, const sc_media_download *download) {
    char name[SC_RENDITION_NAME_SIZE];
    sc_rendition_name(download->file.asset, download->level, name);
    return sc_format("%s/%s", source->folder, name);
}

bool sc_media_download_verify(sc_media_download *download, const sc_media_source *source, int descriptor) {
    EVP_MD_CTX *digest = create_digest();
    uint8_t chunk[65536];
    ssize_t size;
    for (off_t at = 0; (size = pread(descriptor, chunk, sizeof chunk, at)) > 0; at += size) {
        /* A small file is always checked, because a cancelled fetch may still take it from the folder. */
        if (at > REVERIFIED_BYTES && download->cancelled) break;
        EVP_DigestUpdate(digest, chunk, (size_t)size);
    }
    bool intact = size > 0 || digest_matches(download, digest); /* A check that was cancelled proves nothing. */
    EVP_MD_CTX_free(digest);
    download->cache_damaged |= !intact;
    if (intact || !source->folder) return intact;
    char *path = path_in(source, download);
    unlink(path);
    free(path);
    return false;
}

static int open_cached(sc_media_download *download, const sc_media_source *source) {
    char *path = path_in(source, download);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0) return -1;
    sc_disk_cache_pin(descriptor);
    struct stat status;
    bool large = fstat(descriptor, &status) == 0 && status.st_size > REVERIFIED_BYTES;
    if (large ? !download->cache_damaged : sc_media_download_verify(download, source, descriptor)) return descriptor;
    close(descriptor);
    return -1;
}

void sc_media_link(int descriptor, const char *folder, const char *name) {
    char *from = sc_format("/proc/self/fd/%d", descriptor), *to = sc_format("%s/%s", folder, name);
    sc_file_make_folder(folder, 0700, NULL);
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) != 0 && access(to, F_OK) != 0)
        sc_log_warning("cannot keep %s in %s, so a later run must fetch it again", name, folder);
    free(from);
    free(to);
}

static void make_room(const char *folder, uint64_t max_bytes, uint64_t size) {
    sc_disk_cache cache;
    sc_disk_cache_init(&cache, folder, max_bytes);
    sc_disk_cache_make_room(&cache, size);
    sc_disk_cache_finish(&cache);
}

/* ---- Downloading. */

/* The file has no name until it is whole, so a viewer that is killed leaves nothing behind. A cache that cannot be
 * written must not stop the show. */
static bool begin(sc_media_download *download, const char *folder, sc_error *err) {
    bool has_folder = folder && sc_file_make_folder(folder, 0700, NULL);
    download->partial = has_folder ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
    if (download->partial < 0) download->partial = sc_file_create_unnamed(sc_file_temporary_folder());
    if (download->partial < 0) return sc_fail(err, "there is no folder to keep it in: %s", strerror(errno));
    sc_disk_cache_pin(download->partial);
    download->digest = create_digest();
    return true;
}

/* A file that cannot fit is refused at its first byte, so that each retry does not fill the disk again. */
static int on_progress(void *context, curl_off_t total, curl_off_t received, curl_off_t to_send, curl_off_t sent) {
    (void)to_send, (void)sent;
    sc_media_download *download = context;
    struct statvfs disk;
    if (total > received && fstatvfs(download->partial, &disk) == 0 && disk.f_blocks &&
        (uint64_t)(total - received) > (uint64_t)disk.f_bavail * disk.f_frsize)
        download->write_error = ENOSPC;
    return download->write_error != 0;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context) {
    (void)one;
    sc_media_download *download = context;
    if (download->size + size > SC_MAX_MEDIA_BYTES)
        download->write_error = EFBIG;
    else if (!sc_file_write_all(download->partial, (sc_bytes){(const uint8_t *)bytes, size}))
        download->write_error = errno;
    if (download->write_error) return 0;
    EVP_DigestUpdate(download->digest, bytes, size);
    download->size += size;
    return size;
}

/* curl_easy_perform would notice a cancellation only once a second, and delay the viewer's exit by that. */
static CURLcode perform(CURL *curl, const atomic_bool *cancelled) {
    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, curl);
    int running = 1;
    while (!*cancelled && curl_multi_perform(multi, &running) == CURLM_OK && running)
        curl_multi_poll(multi, NULL, 0, CANCEL_CHECK_MS, NULL);
    const CURLMsg *message = curl_multi_info_read(multi, &running);
    CURLcode result = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi, curl);
    curl_multi_cleanup(multi);
    return result;
}

/* `detail` must outlive the request. */
static CURL *create_request(sc_media_download *download, const sc_url *server, const char *name, char *detail) {
    char *url = sc_format("%s://%s%sassets/%s%s%s", server->tls ? "https" : "http", server->authority, server->base,
                          name, download->is_picture ? "" : ".",
                          download->is_picture ? "" : sc_media_file_extension(&download->file));
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* The WebSocket uses no proxy either. */
    if (getenv("SSL_CERT_FILE")) curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("SSL_CERT_FILE"));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)download->size);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, download);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, download);
    return curl;
}

static bool transfer(sc_media_download *download, const sc_url *server, const char *name, sc_error *err) {
    char detail[CURL_ERROR_SIZE] = "";
    long status = 0;
    download->write_error = 0;
    CURL *curl = create_request(download, server, name, detail);
    CURLcode result = perform(curl, &download->cancelled);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    bool redirected = status / 100 == 3;
    if (download->write_error)
        sc_error_set(err, "it cannot be written to disk: %s", strerror(download->write_error));
    else if (redirected)
        sc_error_set(err, "the server answered with HTTP status %ld", status);
    else if (result != CURLE_OK)
        sc_error_set(err, "%s", *detail ? detail : curl_easy_strerror(result));
    else if (!digest_matches(download, download->digest))
        sc_error_set(err, "what arrived does not match its hash");
    else
        return true;
    bool resumable = !download->write_error && !redirected && result != CURLE_OK && result != CURLE_RANGE_ERROR;
    if (!resumable) sc_media_download_finish(download);
    return false;
}

int sc_media_download_fetch(sc_media_download *download, const sc_media_source *source, sc_error *err) {
    int descriptor = source->folder && !download->size ? open_cached(download, source) : -1;
    if (descriptor >= 0) {
        sc_media_download_finish(download);
        return descriptor;
    }
    char name[SC_RENDITION_NAME_SIZE];
    sc_rendition_name(download->file.asset, download->level, name);
    if (!download->digest && !begin(download, source->folder, err)) return -1;
    if (!transfer(download, source->url, name, err)) {
        /* A disk may be smaller than the cache's limit. Emptying the cache lets the next try succeed. */
        bool disk_full = download->write_error == ENOSPC || download->write_error == EDQUOT;
        if (disk_full && source->max_bytes != SC_NO_EVICTION) make_room(source->folder, 0, 0);
        return -1;
    }
    if (source->folder) fsync(download->partial);
    if (source->folder && download->size <= source->max_bytes) {
        make_room(source->folder, source->max_bytes, download->size);
        sc_media_link(download->partial, source->folder, name);
    }
    descriptor = fcntl(download->partial, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) sc_error_set(err, "it cannot be kept open: %s", strerror(errno));
    sc_media_download_finish(download);
    return descriptor;
}
