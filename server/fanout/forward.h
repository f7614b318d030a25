/* Forwarding a connection's messages to an input queue. Moves and statuses that arrive in one tick are merged, and no
 * connection can fill the queue. The server does the same with the messages that relays pass on. */
#pragma once

#include "server/fanout/counters.h"
#include "server/input/queue.h"

typedef struct {
    sc_input_queue *inputs;
    sc_fanout_counters *counters;
    uint64_t tick;
} sc_forwarder;

/* Each connection has one of these, which starts zeroed. */
typedef struct {
    sc_input_ticket move_ticket; /* This names its last input, if that is a move that later moves may join. */
    sc_input_ticket status_ticket;
    uint64_t counted_tick; /* Since this tick began, it has put `counted` fingers and messages into the queue. */
    uint32_t counted;
    bool touches_lost; /* The queue had no room for its last touch. */
} sc_forwarding;

/* Takes an SC_INPUT_MESSAGE of any kind, including kinds that fanout knows nothing about. */
void sc_forward_message(const sc_forwarder *forwarder, sc_forwarding *state, const sc_input *input);
