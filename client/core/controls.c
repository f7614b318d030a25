#include "client/core/controls.h"

#include "shared/memory.h"

static void close_question(sc_controls *controls) {
    free((char *)controls->question.label);
    free((char *)controls->question.value);
    free((char *)controls->question.kind);
    controls->question = (sc_msg_ask){0};
}

static void set_last_answer(sc_controls *controls, uint64_t id, const char *text) {
    free((char *)controls->last_answer.text);
    controls->last_answer = (sc_msg_answer){id, sc_copy_text(text)};
}

void sc_controls_finish(sc_controls *controls) {
    close_question(controls);
    set_last_answer(controls, 0, NULL);
}

void sc_controls_welcome(sc_controls *controls, bool resumed) {
    if (!resumed) sc_controls_finish(controls);
    sc_controls_listen(controls, 0);
}

void sc_controls_listen(sc_controls *controls, uint32_t listening) {
    controls->listening = listening;
    if (!(listening & SC_LISTEN_GAMEPADS)) memset(controls->gamepads, 0, sizeof controls->gamepads);
}

bool sc_controls_ask(sc_controls *controls, const sc_msg_ask *ask) {
    if (ask->id && ask->id == controls->last_answer.id) return true;
    close_question(controls);
    if (ask->id)
        controls->question = (sc_msg_ask){ask->id, sc_copy_text(ask->label), sc_copy_text(ask->value),
                                          sc_copy_text(ask->kind), ask->max};
    return false;
}

bool sc_controls_answer(sc_controls *controls, const char *text) {
    if (!controls->question.id) return false;
    set_last_answer(controls, controls->question.id, text);
    close_question(controls);
    return true;
}

static bool admit_gamepad(sc_controls *controls, const sc_msg_gamepad *pad) {
    if (!(controls->listening & SC_LISTEN_GAMEPADS) || sc_gamepad_equal(&controls->gamepads[pad->index], pad))
        return false;
    controls->gamepads[pad->index] = *pad;
    return true;
}

bool sc_controls_admit(sc_controls *controls, const sc_message *message) {
    /* A real keyboard also types into a question that the server has drawn. */
    uint32_t wanted = controls->listening | (controls->question.id ? SC_LISTEN_KEYS | SC_LISTEN_TEXT : 0);
    switch (message->type) {
    case SC_MSG_KEYBOARD: return wanted & SC_LISTEN_KEYS;
    case SC_MSG_TEXT: return wanted & SC_LISTEN_TEXT;
    case SC_MSG_WHEEL: return wanted & SC_LISTEN_WHEEL;
    case SC_MSG_GAMEPAD: return admit_gamepad(controls, &message->gamepad);
    default: return false;
    }
}
