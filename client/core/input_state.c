#include "client/core/input_state.h"

#include "shared/memory.h"

static void close_question(sc_input_state *state) {
    free((char *)state->question.label);
    free((char *)state->question.value);
    free((char *)state->question.kind);
    state->question = (sc_msg_ask){0};
}

static void set_last_answer(sc_input_state *state, uint64_t id, const char *text) {
    free((char *)state->last_answer.text);
    state->last_answer = (sc_msg_answer){id, sc_copy_text(text)};
}

void sc_input_state_finish(sc_input_state *state) {
    close_question(state);
    set_last_answer(state, 0, NULL);
}

void sc_input_state_welcome(sc_input_state *state, bool resumed) {
    if (!resumed) sc_input_state_finish(state);
    sc_input_state_listen(state, 0);
}

void sc_input_state_listen(sc_input_state *state, uint32_t listening) {
    state->listening = listening;
    if (!(listening & SC_LISTEN_GAMEPADS)) memset(state->gamepads, 0, sizeof state->gamepads);
}

bool sc_input_state_ask(sc_input_state *state, const sc_msg_ask *ask) {
    if (ask->id && ask->id == state->last_answer.id) return true;
    close_question(state);
    if (ask->id)
        state->question = (sc_msg_ask){ask->id, sc_copy_text(ask->label), sc_copy_text(ask->value),
                                       sc_copy_text(ask->kind), ask->max};
    return false;
}

bool sc_input_state_answer(sc_input_state *state, const char *text) {
    if (!state->question.id) return false;
    set_last_answer(state, state->question.id, text);
    close_question(state);
    return true;
}

static bool admit_gamepad(sc_input_state *state, const sc_msg_gamepad *pad) {
    if (!(state->listening & SC_LISTEN_GAMEPADS) || sc_gamepad_equal(&state->gamepads[pad->index], pad)) return false;
    state->gamepads[pad->index] = *pad;
    return true;
}

bool sc_input_state_admit(sc_input_state *state, const sc_message *message) {
    /* A real keyboard also types into a question that the server has drawn. */
    uint32_t wanted = state->listening | (state->question.id ? SC_LISTEN_KEYS | SC_LISTEN_TEXT : 0);
    switch (message->type) {
    case SC_MSG_KEYBOARD: return wanted & SC_LISTEN_KEYS;
    case SC_MSG_TEXT: return wanted & SC_LISTEN_TEXT;
    case SC_MSG_WHEEL: return wanted & SC_LISTEN_WHEEL;
    case SC_MSG_GAMEPAD: return admit_gamepad(state, &message->gamepad);
    default: return false;
    }
}
