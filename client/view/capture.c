#include "client/view/capture.h"

#include <openssl/evp.h>

#include "imaging/snapshot.h"

static void *run_encoder(void *context) {
    sc_capture_sender *sender = context;
    sc_buffer *jpeg = sc_snapshot_encode(&(sc_snapshot_desc){sender->pixels, sender->display.width,
                                                             sender->display.height, sender->display.rotate,
                                                             SC_CAPTURE_SIDE, SC_MAX_CAPTURE_CHARACTERS / 4 * 3});
    if (jpeg) {
        uint8_t *text = sc_buffer_reserve(sender->text, SC_MAX_CAPTURE_CHARACTERS + 1);
        sender->text->size = (size_t)EVP_EncodeBlock(text, jpeg->data, (int)jpeg->size);
    }
    sc_buffer_release(jpeg);
    sender->encoded = true;
    return NULL;
}

void sc_capture_sender_finish(sc_capture_sender *sender) {
    if (sender->has_thread) pthread_join(sender->thread, NULL);
    free(sender->pixels);
    sc_buffer_release(sender->text);
    *sender = (sc_capture_sender){.request = sender->request};
}

void sc_capture_start(sc_capture_sender *sender, const sc_session_info *session, uint8_t *pixels, sc_display display) {
    *sender = (sc_capture_sender){.request = session->capture_requests,
                                  .id = session->capture_id,
                                  .busy = true,
                                  .pixels = pixels,
                                  .display = display,
                                  .text = sc_buffer_create(0)};
    sender->has_thread = pixels && pthread_create(&sender->thread, NULL, run_encoder, sender) == 0;
    if (!sender->has_thread) sender->encoded = true;
}

int64_t sc_capture_send(sc_capture_sender *sender, sc_net_client *client, const sc_session_info *session,
                        int64_t now_us) {
    if (!sender->busy) return SC_NEVER;
    if (now_us < sender->next_piece_us) return sender->next_piece_us;
    sender->next_piece_us = now_us + SC_CAPTURE_PIECE_GAP_US;
    if (!sender->encoded) return sender->next_piece_us;
    char piece[SC_CAPTURE_PIECE_CHARACTERS + 1] = "";
    size_t size = SC_MIN(sender->text->size - sender->sent, (size_t)SC_CAPTURE_PIECE_CHARACTERS);
    memcpy(piece, sender->text->data + sender->sent, size);
    bool more = sender->sent + size < sender->text->size;
    bool sent = sc_net_client_send(client, &(sc_message){SC_MSG_CAPTURED, .captured = {sender->id, piece, more}});
    if (sent) sender->sent += size;
    if ((sent && !more) || session->phase != SC_SESSION_ONLINE) sc_capture_sender_finish(sender);
    return now_us + SC_CAPTURE_PIECE_GAP_US;
}
