/* A session's state for the input other than touches: what the scene listens for, and the question that is open. */
#pragma once

#include "protocol/messages.h"

/* Zeroed controls are ready for use. */
typedef struct {
    uint32_t listening;                       /* This is a set of sc_listen_bit. */
    sc_msg_gamepad gamepads[SC_MAX_GAMEPADS]; /* The server has been told these states. */
    sc_msg_ask question;                      /* The controls own its text. Id 0 means that none is open. */
    sc_msg_answer last_answer;                /* This is kept in case it is lost with its connection. */
} sc_controls;

void sc_controls_finish(sc_controls *controls);
/* A question stays open only if the same client has resumed. */
void sc_controls_welcome(sc_controls *controls, bool resumed);
void sc_controls_listen(sc_controls *controls, uint32_t listening);
/* Takes a question. Returns true if it has been answered already, so that `last_answer` must be sent again. */
bool sc_controls_ask(sc_controls *controls, const sc_msg_ask *ask);
/* Closes the open question, and makes the text `last_answer`. Returns false if no question is open. */
bool sc_controls_answer(sc_controls *controls, const char *text);
/* Returns whether a key, text, wheel or gamepad message is to be sent, and notes that it has been. */
bool sc_controls_admit(sc_controls *controls, const sc_message *message);
