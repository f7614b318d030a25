#include "server/broker/resend_log.h"

#include "server/broker/records.h"

void sc_resend_log_append(sc_resend_log *log, sc_bytes batch) {
    SC_PUSH(log->batches, sc_buffer_from(batch.data, batch.size));
    log->bytes += batch.size;
}

void sc_resend_log_acknowledge(sc_resend_log *log, uint64_t count) {
    if (count <= log->acknowledged || count > sc_resend_log_sent(log)) return;
    size_t dropped = (size_t)(count - log->acknowledged);
    for (size_t i = 0; i < dropped; i++) {
        log->bytes -= log->batches.items[i]->size;
        sc_buffer_release(log->batches.items[i]);
    }
    log->batches.count -= dropped;
    memmove(log->batches.items, log->batches.items + dropped, log->batches.count * sizeof(sc_buffer *));
    log->acknowledged = count;
}

void sc_resend_log_write(const sc_resend_log *log, uint64_t first, sc_buffer *out) {
    for (uint64_t number = SC_MAX(first, log->acknowledged); number < sc_resend_log_sent(log); number++) {
        sc_bytes batch = sc_buffer_bytes(log->batches.items[number - log->acknowledged]);
        sc_broker_record_write(out, &(sc_broker_record){SC_BROKER_BATCH, .batch = {number, batch}});
    }
}

void sc_resend_log_finish(sc_resend_log *log) {
    sc_resend_log_acknowledge(log, sc_resend_log_sent(log));
    free(log->batches.items);
    *log = (sc_resend_log){0};
}
