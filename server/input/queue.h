/* The input queue holds everything that arrives between two ticks, in order of arrival. The tick takes all of it before
 * it steps the engine. Only the tick's thread may use the queue. */
#pragma once

#include "server/input/input.h"

/* Each source has its own quota of bytes in a tick, so that a flood from one cannot keep the others out. */
typedef enum {
    SC_QUOTA_UNLIMITED, /* This is for inputs whose source bounds them, such as joins and finished saves. */
    SC_QUOTA_CLIENTS,
    SC_QUOTA_HTTP,
    SC_QUOTA_OSC,
    SC_QUOTA_TUIO,
    SC_QUOTA_COUNT,
} sc_quota;

typedef struct sc_input_queue sc_input_queue;
/* A ticket names an input while it waits, so that its source can update it. 0 names none. */
typedef uint64_t sc_input_ticket;

sc_input_queue *sc_input_queue_create(void);
/* Discards the inputs that wait. Accepts NULL. */
void sc_input_queue_destroy(sc_input_queue *queue);

/* Copies the input, with its text and bytes. Returns 0 if the quota has no room for it. */
sc_input_ticket sc_input_queue_push(sc_input_queue *queue, sc_quota quota, const sc_input *input);
/* Reads an input that still waits, or returns false. What it points to is good until the queue's next use. */
bool sc_input_queue_peek(sc_input_queue *queue, sc_input_ticket ticket, sc_input *input);
/* Puts another input in the place of one that still waits. Returns false if that one has been taken, or if the new one
 * is larger and the clients' quota has no room for it. */
bool sc_input_queue_replace(sc_input_queue *queue, sc_input_ticket ticket, const sc_input *input);
bool sc_input_queue_is_empty(const sc_input_queue *queue);

/* Makes the inputs that wait now into the batch that sc_input_queue_next reads, and renews the quotas. An input that is
 * pushed afterwards waits for the next batch. */
void sc_input_queue_begin_batch(sc_input_queue *queue);
/* Returns false at the end of the batch. What the input points to is good until the next call. */
bool sc_input_queue_next(sc_input_queue *queue, sc_input *input);
