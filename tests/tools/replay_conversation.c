/* Reads a recording of a server's messages as the viewer and the bot do, for tests/promises:
 *
 *     replay_conversation FILE
 *
 * It prints each message in the JSON form, but a frame as [type, stream, tick, the mirror's hash, its second
 * hash unless that is 0], and `touched` as [type, tick]. */
#include <inttypes.h>
#include <stdio.h>

#include "protocol/messages.h"
#include "protocol/mirror.h"
#include "shared/file.h"

enum { MAX_STREAMS = 16, MAX_RECORDING_BYTES = 1 << 24 };

static bool print_frame(sc_mirror **mirrors, const sc_message *message, sc_error *err) {
    const sc_msg_frame *frame = &message->frame;
    if (frame->stream >= MAX_STREAMS) return sc_fail(err, "stream %" PRIu32 " is past the last", frame->stream);
    if (!mirrors[frame->stream]) mirrors[frame->stream] = sc_mirror_create();
    sc_mirror *mirror = mirrors[frame->stream];
    if (!sc_mirror_apply(mirror, frame->bytes, err)) return false;
    uint64_t hash = sc_mirror_hash(mirror);
    printf("[\"%s\", %" PRIu32 ", %" PRIu64 ", %" PRIu32, sc_message_name(message->type), frame->stream, frame->tick,
           (uint32_t)hash);
    if (hash >> 32) printf(", %" PRIu64, hash >> 32);
    puts("]");
    return true;
}

static bool print_message(sc_mirror **mirrors, const sc_message *message, sc_error *err) {
    if (message->type == SC_MSG_KEY || message->type == SC_MSG_DELTA) return print_frame(mirrors, message, err);
    if (message->type == SC_MSG_TOUCHED) return printf("[\"touched\", %" PRIu64 "]\n", message->touched.tick) > 0;
    sc_buffer *text = sc_buffer_create(256);
    sc_message_write_json(text, message);
    printf("%.*s\n", (int)text->size, (const char *)text->data);
    sc_buffer_release(text);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    sc_error err;
    sc_mirror *mirrors[MAX_STREAMS] = {0};
    sc_reader *reader = sc_reader_create();
    sc_buffer *file = sc_file_read(argv[1], MAX_RECORDING_BYTES, &err);
    bool ok = file != NULL;
    for (sc_bytes rest = file ? sc_buffer_bytes(file) : (sc_bytes){0}; ok && rest.size;) {
        sc_message message;
        ok =
            sc_read_from_server(reader, &rest, &message, &err) == SC_ACCEPTED && print_message(mirrors, &message, &err);
    }
    if (!ok) fprintf(stderr, "%s\n", err.message);
    for (size_t i = 0; i < MAX_STREAMS; i++) sc_mirror_destroy(mirrors[i]);
    sc_reader_destroy(reader);
    sc_buffer_release(file);
    return !ok;
}
