/* Replays one of the server's ticks on a relay's fanout, making the calls that the server makes on its own. */
#pragma once

#include "server/broker/channel.h"

typedef struct {
    sc_fanout *fanout;
    sc_broker_channel *channel; /* This counts what is malformed. */
    sc_reader *reader;
    uint64_t *batches_received;
    sc_buffer *requests; /* A KEY_REQUEST record is appended here for each key frame that the fanout lacks. */
} sc_replay;

/* Returns how many batches will have been received once those in the private records have been applied. */
uint64_t sc_replay_count_batches(uint64_t batches_received, sc_bytes private_records);
/* `head` is the tick's first record. The two runs of records are well formed, and either may be empty. */
void sc_replay_tick(const sc_replay *replay, const sc_broker_record *head, sc_bytes private_records,
                    sc_bytes shared_records);
