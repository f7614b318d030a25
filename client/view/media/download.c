#include "client/view/media/download.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/disk_cache.h"
#include "shared/file.h"
#include "shared/log.h"

enum {
    STALL_SECONDS = 15,
    CANCEL_CHECK_MS = 100,
    /* A cached file up to this size is hashed again before use. A larger one was verified and synced before it got its
     * name, and hashing it would keep a restarted screen on its poster for many seconds. */
    REVERIFIED_BYTES = 64 * 1024 * 1024,
};

void sc_media_download_finish(sc_media_download *download) {
    if (download->stream) fclose(download->stream);
    EVP_MD_CTX_free(download->digest);
    download->stream = NULL;
    download->digest = NULL;
    download->size = 0;
}

static void begin(sc_media_download *download, FILE *stream) {
    download->stream = stream;
    download->digest = EVP_MD_CTX_new();
    EVP_DigestInit(download->digest, EVP_sha256());
}

/* A rendition is named after its original, so there is no hash to check it by. */
static bool matches(sc_media_download *download) {
    if (download->level) return true;
    uint8_t digest[EVP_MAX_MD_SIZE];
    return EVP_DigestFinal(download->digest, digest, NULL) &&
           memcmp(digest, download->file.asset.bytes, SC_ASSET_ID_BYTES) == 0;
}

static bool take_from_cache(sc_media_download *download, const char *path) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return false;
    begin(download, stream);
    struct stat status;
    bool large = fstat(fileno(stream), &status) == 0 && status.st_size > REVERIFIED_BYTES;
    uint8_t chunk[65536];
    for (size_t size; !large && (size = fread(chunk, 1, sizeof chunk, stream));)
        EVP_DigestUpdate(download->digest, chunk, size);
    if (large || matches(download)) {
        futimens(fileno(stream), NULL); /* The modification time marks the use. */
        return true;
    }
    sc_media_download_finish(download);
    return false;
}

/* The file has no name until it is whole, so a viewer that is killed leaves nothing behind. Without a usable cache it
 * goes to /var/tmp and not /tmp, which is often in memory. */
static FILE *create_unnamed(const char *folder) {
#ifdef O_TMPFILE
    const char *folders[] = {folder && sc_file_make_folder(folder, 0700, NULL) ? folder : NULL, getenv("TMPDIR"),
                             "/var/tmp"};
    for (size_t i = 0; i < SC_COUNT(folders); i++) {
        int descriptor = folders[i] ? open(folders[i], O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
        if (descriptor >= 0) return fdopen(descriptor, "w+b");
    }
#endif
    (void)folder;
    return tmpfile();
}

static void keep_in_cache(const sc_media_download *download, const sc_media_source *source, const char *path) {
    if (download->size > source->max_bytes) return;
    sc_disk_cache cache;
    sc_disk_cache_init(&cache, source->folder, source->max_bytes);
    sc_disk_cache_make_room(&cache, download->size);
    sc_disk_cache_finish(&cache);
    char *unnamed = sc_format("/proc/self/fd/%d", fileno(download->stream));
    unlink(path); /* A file that is there has failed its check, or is another viewer's copy of the same bytes. */
    if (fsync(fileno(download->stream)) != 0 || linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
        if (errno != EEXIST) sc_log_warning("cannot cache media as %s: %s", path, strerror(errno));
    free(unnamed);
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context) {
    sc_media_download *download = context;
    if (download->size + size > SC_MAX_MEDIA_BYTES || fwrite(bytes, one, size, download->stream) != size) return 0;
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

static bool transfer(sc_media_download *download, const sc_url *server, const char *name, sc_error *err) {
    char *url = sc_format("%s://%s%sassets/%s%s%s", server->tls ? "https" : "http", server->authority, server->base,
                          name, download->is_picture ? "" : ".",
                          download->is_picture ? "" : sc_media_file_extension(&download->file));
    char detail[CURL_ERROR_SIZE] = "";
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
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
    CURLcode result = perform(curl, &download->cancelled);
    curl_easy_cleanup(curl);
    free(url);
    if (fflush(download->stream) != 0 || result == CURLE_WRITE_ERROR)
        sc_error_set(err, "it cannot be written to disk: %s", strerror(errno));
    else if (result == CURLE_OK && matches(download))
        return true;
    else if (result == CURLE_OK)
        sc_error_set(err, "what arrived does not match its hash");
    else
        sc_error_set(err, "%s", *detail ? detail : curl_easy_strerror(result));
    bool resumable = result != CURLE_OK && result != CURLE_WRITE_ERROR && result != CURLE_RANGE_ERROR;
    if (!resumable || ferror(download->stream)) sc_media_download_finish(download);
    return false;
}

static bool download_to_cache(sc_media_download *download, const sc_media_source *source, const char *name,
                              const char *path, sc_error *err) {
    if (!download->stream) {
        FILE *stream = create_unnamed(source->folder);
        if (!stream) return sc_fail(err, "there is no folder to keep it in: %s", strerror(errno));
        begin(download, stream);
    }
    if (!transfer(download, source->url, name, err)) return false;
    if (path) keep_in_cache(download, source, path);
    return true;
}

bool sc_media_download_fetch(sc_media_download *download, const sc_media_source *source, sc_error *err) {
    char name[SC_RENDITION_NAME_SIZE];
    sc_rendition_name(download->file.asset, download->level, name);
    char *path = source->folder ? sc_format("%s/%s", source->folder, name) : NULL;
    bool fetched = (path && !download->stream && take_from_cache(download, path)) ||
                   download_to_cache(download, source, name, path, err);
    free(path);
    return fetched;
}
