#include "client/bot/delay_queue.h"

#include "shared/memory.h"

typedef struct sc_delayed_message {
    struct sc_delayed_message *next;
    int64_t due_us;
    sc_buffer *message;
} delayed_message;

void sc_delay_queue_push(sc_delay_queue *queue, const sc_impairment *impairment, sc_random *random, sc_bytes message,
                         int64_t now_us) {
    int64_t sending_us =
        impairment->bytes_per_s > 0 ? (int64_t)((double)message.size * 1e6 / impairment->bytes_per_s) : 0;
    queue->busy_until_us = SC_MAX(queue->busy_until_us, now_us) + sending_us;
    delayed_message *added = SC_NEW(delayed_message);
    added->due_us = queue->busy_until_us + impairment->delay_us +
                    (int64_t)sc_random_between(random, 0, (double)impairment->jitter_us);
    added->message = sc_buffer_from(message.data, message.size);
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    queue->bytes += message.size;
}

int64_t sc_delay_queue_due(const sc_delay_queue *queue) { return queue->first ? queue->first->due_us : INT64_MAX; }

sc_buffer *sc_delay_queue_pop(sc_delay_queue *queue, int64_t now_us) {
    delayed_message *first = queue->first;
    if (!first || first->due_us > now_us) return NULL;
    sc_buffer *message = first->message;
    queue->first = first->next;
    queue->bytes -= message->size;
    free(first);
    return message;
}

void sc_delay_queue_clear(sc_delay_queue *queue) {
    while (queue->first) sc_buffer_release(sc_delay_queue_pop(queue, INT64_MAX));
    *queue = (sc_delay_queue){0};
}
