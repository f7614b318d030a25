#include "client/view/input.h"

#include "client/view/draw/canvas.h"
#include "client/view/keys.h"
#include "shared/text.h"

enum { POINTS_PER_NOTCH = 100 }; /* A notch of the wheel scrolls about as far as in a browser. */

void sc_view_input_finish(sc_view_input *input) { sc_gamepads_enable(&input->gamepads, false); }

/* The session sends only the gamepads that have changed. The server lets go of those of a hidden client. */
static void send_gamepads(sc_view_input *input) {
    for (uint32_t index = 0; input->gamepads.started && index < SC_MAX_GAMEPADS; index++) {
        sc_msg_gamepad pad =
            input->hidden ? (sc_msg_gamepad){.index = index} : sc_gamepads_read(&input->gamepads, index);
        sc_net_client_send_input(input->client, &(sc_message){SC_MSG_GAMEPAD, .gamepad = pad});
    }
}

void sc_view_input_follow(sc_view_input *input, const sc_session_info *session, bool hidden) {
    /* A key's name depends on the text that it types, so listening for keys needs text input too. */
    bool typing = session->asked || (session->listening & (SC_LISTEN_KEYS | SC_LISTEN_TEXT));
    if (typing != SDL_IsTextInputActive()) (typing ? SDL_StartTextInput : SDL_StopTextInput)();
    input->hidden = hidden;
    sc_gamepads_enable(&input->gamepads, session->listening & SC_LISTEN_GAMEPADS);
    send_gamepads(input);
}

static bool is_sendable(const char *text) { return *text && sc_text_valid(text, strlen(text)); }

static void send_key(sc_view_input *input, const SDL_KeyboardEvent *event) {
    SDL_Event next;
    bool types = event->type == SDL_KEYDOWN &&
                 SDL_PeepEvents(&next, 1, SDL_PEEKEVENT, SDL_KEYDOWN, SDL_TEXTINPUT) == 1 &&
                 next.type == SDL_TEXTINPUT && is_sendable(next.text.text);
    sc_key_names names;
    sc_msg_keyboard key = sc_key_describe(event, types ? next.text.text : NULL, &names);
    sc_net_client_send_input(input->client, &(sc_message){SC_MSG_KEYBOARD, .keyboard = key});
}

static void send_wheel(sc_view_input *input, const SDL_MouseWheelEvent *event) {
    const sc_pointers *window = input->pointers;
    sc_display display = {window->width, window->height, window->rotate};
    sc_msg_wheel wheel = {.at = {(input->mouse.x + 0.5) / window->width, (input->mouse.y + 0.5) / window->height},
                          .delta = {(double)event->preciseX * POINTS_PER_NOTCH / sc_picture_width(display),
                                    (double)-event->preciseY * POINTS_PER_NOTCH / sc_picture_height(display)}};
    sc_affine_unapply(sc_display_turn((sc_display){1, 1, window->rotate}), wheel.at, &wheel.at);
    sc_net_client_send_input(input->client, &(sc_message){SC_MSG_WHEEL, .wheel = wheel});
}

void sc_view_input_take(sc_view_input *input, const SDL_Event *event) {
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP: send_key(input, &event->key); break;
    case SDL_TEXTINPUT:
        if (is_sendable(event->text.text))
            sc_net_client_send_input(input->client, &(sc_message){SC_MSG_TEXT, .text = event->text.text});
        break;
    case SDL_MOUSEMOTION: input->mouse = (sc_point){event->motion.x, event->motion.y}; break;
    case SDL_MOUSEWHEEL: send_wheel(input, &event->wheel); break;
    case SDL_CONTROLLERDEVICEADDED:
    case SDL_CONTROLLERDEVICEREMOVED:
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
        sc_gamepads_take(&input->gamepads, event);
        send_gamepads(input);
        break;
    default: break;
    }
}
