/* The questions of client:ask. A client has at most one open, and it lasts through any number of connections. */
#pragma once

#include "server/clients/client.h"

typedef struct sc_question {
    sc_msg_ask ask;    /* The question owns this text. */
    bool drawn;        /* The viewer has no dialog of its own, so the scene's overlay shows the question. */
    unsigned refusals; /* This many answers have been refused. */
    int64_t ref;       /* The script holds this reference, which the hook `answer` hands back. */
} sc_question;

/* Opens a question for a client that has none, and returns it. The id in `ask` is ignored. */
const sc_question *sc_question_open(sc_clients *clients, sc_client *client, const sc_msg_ask *ask, int64_t ref);
/* Closes the open question, if there is one, without telling the scene. */
void sc_question_withdraw(sc_clients *clients, sc_client *client);
/* Checks an answer, and gives it to the scene. An answer with no text dismisses the question. */
void sc_question_answer(sc_clients *clients, sc_client *client, sc_msg_answer answer);
/* Returns the size of the longest start of the text that may answer a question with that `max`. */
size_t sc_question_fitting_size(const char *text, size_t max, size_t *characters);

/* ---- The rest is for this folder. */

/* Tells a client that has resumed which question is open, if any. */
void sc_question_resume(sc_clients *clients, sc_client *client);
/* Closes the open question, if there is one, and tells the scene that it was dismissed. */
void sc_question_dismiss(sc_clients *clients, sc_client *client);
