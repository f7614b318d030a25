#include "server/input/queue.h"

#include <assert.h>

#include "shared/log.h"
#include "shared/memory.h"

enum {
    MEGABYTE = 1024 * 1024,
    OVERHEAD_BYTES = 64,          /* Each input is charged this much more, because even an empty one is work. */
    KEPT_CAPACITY = 8 * MEGABYTE, /* A batch that grew larger than this gives its memory back. */
};

static const size_t quota_bytes[SC_QUOTA_COUNT] = {
    [SC_QUOTA_UNLIMITED] = SIZE_MAX, [SC_QUOTA_CLIENTS] = 4 * MEGABYTE, [SC_QUOTA_HTTP] = 64 * MEGABYTE,
    [SC_QUOTA_OSC] = 4 * MEGABYTE,   [SC_QUOTA_TUIO] = 4 * MEGABYTE,
};

typedef struct {
    size_t offset, size;
} input_place;

/* The inputs of a batch lie end to end as MessagePack, so that pushing allocates nothing once the buffer has grown. */
typedef struct {
    sc_buffer *bytes;
    SC_ARRAY(input_place) places;
} input_batch;

struct sc_input_queue {
    input_batch waiting, taken;
    size_t next;          /* This is the index in `taken` of the input to read next. */
    uint64_t taken_count; /* A ticket is an input's number among all that were ever pushed, from 1. */
    size_t used_bytes[SC_QUOTA_COUNT];
    sc_reader *batch_reader, *peek_reader;
    sc_buffer *replacement;
};

sc_input_queue *sc_input_queue_create(void) {
    sc_input_queue *queue = SC_NEW(sc_input_queue);
    queue->waiting.bytes = sc_buffer_create(0);
    queue->taken.bytes = sc_buffer_create(0);
    queue->batch_reader = sc_reader_create();
    queue->peek_reader = sc_reader_create();
    return queue;
}

static void finish_batch(input_batch *batch) {
    sc_buffer_release(batch->bytes);
    free(batch->places.items);
}

void sc_input_queue_destroy(sc_input_queue *queue) {
    if (!queue) return;
    finish_batch(&queue->waiting);
    finish_batch(&queue->taken);
    sc_reader_destroy(queue->batch_reader);
    sc_reader_destroy(queue->peek_reader);
    sc_buffer_release(queue->replacement);
    free(queue);
}

static bool charge(sc_input_queue *queue, sc_quota quota, size_t size) {
    if (size > quota_bytes[quota] - queue->used_bytes[quota]) return false;
    queue->used_bytes[quota] += size;
    return true;
}

/* A finger can take as few as four bytes, and yet may cost a hit test, so each is charged more. */
static size_t overhead_of(const sc_input *input) {
    bool touch = input->type == SC_INPUT_MESSAGE && input->connection.message.type == SC_MSG_TOUCH;
    return OVERHEAD_BYTES + (touch ? input->connection.message.touch.count * sizeof(sc_finger) : 0);
}

sc_input_ticket sc_input_queue_push(sc_input_queue *queue, sc_quota quota, const sc_input *input) {
    input_batch *batch = &queue->waiting;
    input_place place = {.offset = batch->bytes->size};
    sc_input_write(batch->bytes, input);
    place.size = batch->bytes->size - place.offset;
    if (!charge(queue, quota, place.size + overhead_of(input))) {
        batch->bytes->size = place.offset;
        return 0;
    }
    SC_PUSH(batch->places, place);
    return queue->taken_count + batch->places.count;
}

static input_place *find_waiting(const sc_input_queue *queue, sc_input_ticket ticket) {
    assert(ticket <= queue->taken_count + queue->waiting.places.count);
    return ticket > queue->taken_count ? &queue->waiting.places.items[ticket - queue->taken_count - 1] : NULL;
}

static bool read_at(sc_reader *reader, const input_batch *batch, input_place place, sc_input *input) {
    return sc_input_read(reader, &(sc_bytes){batch->bytes->data + place.offset, place.size}, input);
}

bool sc_input_queue_peek(sc_input_queue *queue, sc_input_ticket ticket, sc_input *input) {
    const input_place *place = find_waiting(queue, ticket);
    return place && read_at(queue->peek_reader, &queue->waiting, *place, input);
}

bool sc_input_queue_replace(sc_input_queue *queue, sc_input_ticket ticket, const sc_input *input) {
    input_place *place = find_waiting(queue, ticket);
    if (!place) return false;
    /* The new input may point into the old one, so it is written elsewhere first. */
    sc_buffer *replacement = sc_buffer_reuse(&queue->replacement), *bytes = queue->waiting.bytes;
    sc_input_write(replacement, input);
    if (replacement->size <= place->size) {
        memcpy(bytes->data + place->offset, replacement->data, replacement->size);
        return true;
    }
    if (!charge(queue, SC_QUOTA_CLIENTS, replacement->size)) return false;
    *place = (input_place){bytes->size, replacement->size};
    sc_buffer_append(bytes, replacement->data, replacement->size);
    return true;
}

bool sc_input_queue_is_empty(const sc_input_queue *queue) { return !queue->waiting.places.count; }

void sc_input_queue_begin_batch(sc_input_queue *queue) {
    assert(queue->next == queue->taken.places.count);
    input_batch spare = queue->taken;
    queue->taken = queue->waiting;
    queue->next = 0;
    queue->taken_count += queue->taken.places.count;
    memset(queue->used_bytes, 0, sizeof queue->used_bytes);
    if (spare.bytes->capacity > KEPT_CAPACITY) {
        finish_batch(&spare);
        spare = (input_batch){.bytes = sc_buffer_create(0)};
    }
    spare.bytes->size = spare.places.count = 0;
    queue->waiting = spare;
}

bool sc_input_queue_next(sc_input_queue *queue, sc_input *input) {
    while (queue->next < queue->taken.places.count) {
        if (read_at(queue->batch_reader, &queue->taken, queue->taken.places.items[queue->next++], input)) return true;
        sc_log_error("dropped an input of type %d that could not be read back", input->type);
    }
    return false;
}
