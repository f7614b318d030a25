/* What a server and its relays say to each other. A message is a run of records, of which the first gives its kind.
 * docs/relay-protocol.md describes the conversation. */
#pragma once

#include "server/fanout/fanout.h"

/* A change to any record, to sc_input or to their meaning needs a new version. */
enum { SC_BROKER_VERSION = 1 };

/* A relay's connection ids stay below this, so that the server can put the relay's number above them. */
#define SC_RELAY_CONNECTION_IDS (UINT64_C(1) << 40)

typedef enum {
    SC_BROKER_NONE,
    SC_BROKER_PACKET, /* A packet wraps one part of a message. */
    /* Each of these starts a message. */
    SC_BROKER_TICK,    /* The server sends this to all relays in each tick. */
    SC_BROKER_PRIVATE, /* The server sends this to one relay just before a tick, if it has anything for it alone. */
    SC_BROKER_UPLINK,  /* A relay sends this to the server. */
    SC_BROKER_PONG,
    SC_BROKER_PIECE,
    /* These follow. */
    SC_BROKER_ROSTER, /* A tick has one of these for each relay that the server serves. */
    SC_BROKER_BATCH,  /* A batch holds a relay's inputs, or the server's DELIVER and SHARE records. */
    SC_BROKER_DELTA,
    SC_BROKER_HASH,
    SC_BROKER_KEY_FRAME,
    SC_BROKER_KEY_REQUEST,
    SC_BROKER_REPORT,
    SC_BROKER_FETCH,
    SC_BROKER_GOODBYE, /* This may start a message from the server, or follow UPLINK. */
    /* These are inside a batch. */
    SC_BROKER_DELIVER,
    SC_BROKER_SHARE,
    SC_BROKER_RECORD_COUNT,
} sc_broker_record_type;

/* A relay asks for part of the response to a GET. */
typedef struct {
    uint64_t id, offset;
    const char *path;
} sc_broker_fetch;

/* The server answers with the bytes from that offset. `size` is that of the whole body. */
typedef struct {
    uint64_t id, offset, size;
    uint32_t status;
    const char *media_type, *caching, *headers;
    sc_bytes bytes;
} sc_broker_piece;

/* A relay tells the server how it is doing, four times a second. The server answers with a pong. */
typedef struct {
    int64_t sent_us;
    const char *url;
    uint64_t cpu_us, bytes_sent, skips, gaps;
} sc_broker_report;

typedef struct {
    sc_broker_record_type type;
    union {
        struct {
            uint32_t version;
            uint64_t sender, number; /* The sender numbers its messages, so that the parts of two are never joined. */
            uint32_t part, parts;
            sc_bytes bytes;
        } packet;
        struct {
            uint64_t number;
            int64_t due_us;
            uint32_t hz;
        } tick;
        struct {
            uint64_t tick, session;
        } private_part;
        struct {
            uint64_t server, session; /* A relay starts a new session whenever it has dropped all its clients. */
            bool listed;              /* The relay has seen this session in a roster. */
            uint64_t batches_received;
            bool wants_resend;
        } uplink;
        struct {
            uint64_t relay, session, batches_received, batches_sent;
            bool has_private;
        } roster;
        struct {
            uint64_t number; /* Each direction numbers its batches from 0 in each session. */
            sc_bytes bytes;
        } batch;
        /* This member serves DELTA and KEY_FRAME, and its first two fields serve KEY_REQUEST. */
        struct {
            uint32_t stream;
            bool json, complete;
            sc_bytes bytes;
        } frame;
        struct {
            uint32_t stream, high, low;
        } hash;
        struct {
            int64_t sent_us, server_us;
        } pong;
        struct {
            uint64_t session;
        } goodbye;
        /* This member serves DELIVER, which has a connection, and SHARE, which has the flag. */
        struct {
            uint64_t connection;
            bool for_joiners;
            sc_bytes message; /* This is a server's message in binary form. */
        } command;
        sc_broker_report report;
        sc_broker_fetch fetch;
        sc_broker_piece piece;
    };
} sc_broker_record;

void sc_broker_record_write(sc_buffer *out, const sc_broker_record *record);
/* Takes the first record off `rest`, and points into it. Returns false at the end, and at a malformed record. */
bool sc_broker_record_read(sc_bytes *rest, sc_broker_record *record);
/* Returns whether the bytes are one or more records, all well formed. */
bool sc_broker_message_is_valid(sc_bytes message);
