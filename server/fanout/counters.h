/* What fanout counts, for /metrics and the console. The counts last for the whole run. */
#pragma once

#include <stdint.h>

/* This table lists why a connection or a message may be refused. The columns are the id and the label in metrics. */
#define SC_CAUSES(X)                                                                                                   \
    X(SYNTAX, syntax) /* The first six causes are the reader's sc_refusal, in its order. */                            \
    X(DEPTH, depth)                                                                                                    \
    X(SHAPE, shape)                                                                                                    \
    X(NUMBER, number)                                                                                                  \
    X(TEXT, text)                                                                                                      \
    X(SIZE, size)                                                                                                      \
    X(OUT_OF_TURN, out_of_turn)       /* A message came before hello, or hello came twice. */                          \
    X(NO_HELLO, no_hello)             /* A socket connected and said nothing. */                                       \
    X(FLOOD, flood)                   /* A connection sent too many messages. */                                       \
    X(FULL, full)                     /* The server has --max-clients clients. */                                      \
    X(WRONG_KEY, wrong_key)           /* The join key, a screen's key or a preview's token was wrong. */               \
    X(SILENT, silent)                 /* A connection sent nothing for too long. */                                    \
    X(SLOW, slow)                     /* A connection read nothing for too long. */                                    \
    X(STRAY_TOUCH, stray_touch)       /* A finger moved or ended without beginning, or was one too many. */            \
    X(MISAIMED_TOUCH, misaimed_touch) /* A touch began on a stream or rectangle that its client does not have. */      \
    X(TYPED_TEXT, typed_text)         /* A key, text or answer had a control character, or was too long. */            \
    X(STRAY_ANSWER, stray_answer)     /* An answer came to no open question. */                                        \
    X(BANNED, banned)                 /* A hello came from a uid that is banned. */                                    \
    X(QUEUE_FULL, inbox_full)         /* One client, or all together, sent more input than a tick takes. */            \
    X(JSON_FRAME, json_frame)         /* A JSON client's stage is too large for one frame. */

#define SC_CAUSE_ENUM(ID, label) SC_CAUSE_##ID,
typedef enum { SC_CAUSES(SC_CAUSE_ENUM) SC_CAUSE_COUNT } sc_cause;
extern const char *const sc_cause_names[SC_CAUSE_COUNT];

typedef struct {
    uint64_t bytes_sent, bytes_received, messages_received, key_frames_sent;
    uint64_t skips;   /* A slow connection was made to skip to the present this many times. */
    uint64_t desyncs; /* A client asked for a key frame this many times, because its mirror differed. */
    uint64_t refusals[SC_CAUSE_COUNT];
} sc_fanout_counters;
