#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "client/view/media/download.h"
#include "shared/file.h"
#include "shared/memory.h"
#include "tests/unit/unit.h"

typedef struct {
    int listener;
    const char *response;
} canned_server;

static void *answer_once(void *context) {
    const canned_server *server = context;
    int client = accept(server->listener, NULL, NULL);
    char request[4096];
    if (read(client, request, sizeof request) > 0)
        sc_file_write_all(client, (sc_bytes){(const uint8_t *)server->response, strlen(server->response)});
    while (read(client, request, sizeof request) > 0) continue;
    close(client);
    return NULL;
}

/* Fetches from a server that gives this response. The fetch must fail with `cause`. */
static void assert_fetch_fails(sc_media_download *download, const char *folder, const char *response,
                               const char *cause) {
    canned_server server = {socket(AF_INET, SOCK_STREAM, 0), response};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    assert_int_equal(bind(server.listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server.listener, 1), 0);
    assert_int_equal(getsockname(server.listener, (struct sockaddr *)&address, &size), 0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, answer_once, &server), 0);

    char *text = sc_format("127.0.0.1:%d", ntohs(address.sin_port));
    sc_url url;
    sc_error err;
    assert_true(sc_url_parse(&url, text, NULL));
    assert_int_equal(sc_media_download_fetch(download, &(sc_media_source){&url, folder, UINT64_C(1) << 40}, &err), -1);
    assert_string_equal(err.message, cause);
    assert_int_equal(download->size, 0);

    pthread_join(thread, NULL);
    close(server.listener);
    sc_url_finish(&url);
    free(text);
}

/* A rendition has no hash, so only the response itself can make its fetch fail. */
static void assert_refused(const char *folder, const char *response, const char *cause) {
    assert_fetch_fails(&(sc_media_download){.is_picture = true, .level = 1}, folder, response, cause);
}

TEST(test_the_page_of_a_captive_portal_is_not_kept) {
    char folder[] = "/tmp/scenecast-download-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_refused(folder, "HTTP/1.1 302 Found\r\nLocation: /login\r\nContent-Length: 6\r\n\r\nLog in",
                   "the server answered with HTTP status 302");
    assert_int_equal(rmdir(folder), 0);
}

TEST(test_a_file_that_the_disk_has_no_room_for_empties_the_cache) {
    char folder[] = "/tmp/scenecast-download-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *unused = sc_format("%s/%032d", folder, 1);
    assert_true(sc_file_replace(unused, (sc_bytes){(const uint8_t *)"x", 1}, 0600, NULL));
    assert_refused(folder, "HTTP/1.1 200 OK\r\nContent-Length: 1000000000000000000\r\n\r\nx",
                   "it cannot be written to disk: No space left on device");
    assert_int_equal(rmdir(folder), 0);
    free(unused);
}

/* A disk that fails often turns read-only. Here the file keeps its name because it is verified without its folder. */
TEST(test_a_damaged_file_that_cannot_be_removed_is_not_used_again) {
    char folder[] = "/tmp/scenecast-download-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *path = sc_format("%s/%032d", folder, 0);
    int damaged = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(ftruncate(damaged, 65L << 20), 0); /* A file of this size is not hashed when it is opened. */
    sc_media_download download = {0};
    assert_false(sc_media_download_verify(&download, &(sc_media_source){0}, damaged));

    assert_fetch_fails(&download, folder, "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx",
                       "what arrived does not match its hash");
    close(damaged);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_page_of_a_captive_portal_is_not_kept),
        cmocka_unit_test(test_a_file_that_the_disk_has_no_room_for_empties_the_cache),
        cmocka_unit_test(test_a_damaged_file_that_cannot_be_removed_is_not_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
