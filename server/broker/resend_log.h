/* A resend log keeps numbered batches until the other end has acknowledged them. That end takes only the next batch in
 * order, so each is applied exactly once, however many messages the broker loses. */
#pragma once

#include "shared/buffer.h"
#include "shared/memory.h"

/* A zeroed log is empty. */
typedef struct {
    SC_ARRAY(sc_buffer *) batches;
    uint64_t acknowledged; /* This many batches have been acknowledged, so it is also the number of the first here. */
    size_t bytes;
} sc_resend_log;

static inline uint64_t sc_resend_log_sent(const sc_resend_log *log) { return log->acknowledged + log->batches.count; }

/* Copies the batch, and gives it the next number. */
void sc_resend_log_append(sc_resend_log *log, sc_bytes batch);
/* Drops the batches that are numbered below `count`. */
void sc_resend_log_acknowledge(sc_resend_log *log, uint64_t count);
/* Appends a BATCH record for each batch from the number `first` on. */
void sc_resend_log_write(const sc_resend_log *log, uint64_t first, sc_buffer *out);
/* Leaves the log zeroed. */
void sc_resend_log_finish(sc_resend_log *log);
