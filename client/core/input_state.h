/* The input state holds what the scene listens for other than touches, and the question that is open. */
#pragma once

#include "protocol/messages.h"

/* A zeroed state is ready for use. */
typedef struct {
    uint32_t listening;                       /* This is a set of sc_listen_bit. */
    sc_msg_gamepad gamepads[SC_MAX_GAMEPADS]; /* The server has been told these states. */
    sc_msg_ask question;                      /* The state owns its text. Id 0 means that none is open. */
    sc_msg_answer last_answer;                /* This is kept in case it is lost with its connection. */
} sc_input_state;

void sc_input_state_finish(sc_input_state *state);
/* A question stays open only if the same client has resumed. */
void sc_input_state_welcome(sc_input_state *state, bool resumed);
void sc_input_state_listen(sc_input_state *state, uint32_t listening);
/* Takes a question. Returns true if it has been answered already, so that `last_answer` must be sent again. */
bool sc_input_state_ask(sc_input_state *state, const sc_msg_ask *ask);
/* Closes the open question, and makes the text `last_answer`. Returns false if no question is open. */
bool sc_input_state_answer(sc_input_state *state, const char *text);
/* Returns whether a key, text, wheel or gamepad message is to be sent, and notes that it has been. */
bool sc_input_state_admit(sc_input_state *state, const sc_message *message);
