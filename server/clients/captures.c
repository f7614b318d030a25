#include "server/clients/captures.h"

#include <openssl/evp.h>

#include "protocol/timing.h"
#include "server/clients/state.h"

enum { PATIENCE_US = 10 * 1000000 };

void sc_capture_finish(sc_capture *capture) {
    sc_buffer_release(capture->text);
    sc_buffer_release(capture->jpeg);
}

/* Returns NULL unless the text is base 64 of something that begins as a JPEG does. */
static sc_buffer *decode(const sc_buffer *text) {
    sc_buffer *jpeg = sc_buffer_create(text->size);
    int size = EVP_DecodeBlock(jpeg->data, text->data, (int)text->size);
    if (size < 3 || memcmp(jpeg->data, "\xff\xd8\xff", 3) != 0) {
        sc_buffer_release(jpeg);
        return NULL;
    }
    jpeg->size = (size_t)size - (text->data[text->size - 1] == '=') - (text->data[text->size - 2] == '=');
    return jpeg;
}

void sc_capture_receive(sc_capture *capture, const sc_msg_captured *message) {
    if (!capture->text || message->id != capture->id) return;
    sc_buffer_append(capture->text, message->piece, strlen(message->piece));
    bool fits = capture->text->size <= SC_MAX_CAPTURE_CHARACTERS;
    if (fits && message->more) return;
    if (fits) capture->jpeg = decode(capture->text);
    sc_buffer_release(capture->text);
    capture->text = NULL;
}

static bool is_coming(const sc_clients *clients, const sc_capture *capture) {
    return capture->text && clients->due_us - capture->asked_us < PATIENCE_US;
}

/* A visitor's phone is never captured, only the screens that the scene declares. */
static bool check_capturable(const sc_clients *clients, const sc_client *client, sc_error *err) {
    if (!sc_screen_table_screen(clients->screen_table, sc_client_screen(client)))
        return sc_fail(err, "only a screen that the scene declares can be captured");
    if (!client->connection) return sc_fail(err, "the screen is not connected");
    if (!sc_client_has_feature(client, SC_FEATURE_CAPTURE))
        return sc_fail(err, "its viewer cannot make captures; that needs a viewer of release 1.1 or later");
    return !client->connection->hidden || sc_fail(err, "its viewer is hidden, so it draws nothing");
}

sc_capture_state sc_clients_start_capture(sc_clients *clients, sc_client_id id, uint64_t *capture_id, sc_error *err) {
    sc_client *client = sc_screen_table_find(clients->screen_table, id);
    if (!client) return SC_CAPTURE_NO_CLIENT;
    if (!check_capturable(clients, client, err)) return SC_CAPTURE_IMPOSSIBLE;
    sc_capture *capture = &client->connection->capture;
    if (!is_coming(clients, capture)) {
        sc_capture_finish(capture);
        *capture = (sc_capture){++clients->last_capture_id, clients->due_us, .text = sc_buffer_create(0)};
        sc_client_send(clients, client, &(sc_message){SC_MSG_CAPTURE, .capture.id = capture->id});
    }
    *capture_id = capture->id;
    return SC_CAPTURE_COMING;
}

sc_capture_state sc_clients_poll_capture(sc_clients *clients, sc_client_id id, uint64_t capture_id, sc_buffer **jpeg,
                                         sc_error *err) {
    const sc_client *client = sc_client_find(clients, id);
    const sc_capture *capture = client && client->connection ? &client->connection->capture : NULL;
    /* A later capture on the same connection serves an earlier request too. */
    if (!capture || capture->id < capture_id) {
        sc_error_set(err, "the screen disconnected before it sent its picture");
        return SC_CAPTURE_FAILED;
    }
    if (is_coming(clients, capture)) return SC_CAPTURE_COMING;
    *jpeg = capture->jpeg;
    sc_error_set(err,
                 capture->text ? "the screen did not send its picture in time" : "the screen could not make a picture");
    return capture->jpeg ? SC_CAPTURE_DONE : SC_CAPTURE_FAILED;
}
