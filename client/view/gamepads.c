#include "client/view/gamepads.h"

#include <math.h>

#include "shared/log.h"
#include "shared/memory.h"

/* These are the buttons in the order of SC_GAMEPAD_BUTTONS. SDL has the two triggers only as axes. */
static const SDL_GameControllerButton buttons[] = {SDL_CONTROLLER_BUTTON_A,
                                                   SDL_CONTROLLER_BUTTON_B,
                                                   SDL_CONTROLLER_BUTTON_X,
                                                   SDL_CONTROLLER_BUTTON_Y,
                                                   SDL_CONTROLLER_BUTTON_LEFTSHOULDER,
                                                   SDL_CONTROLLER_BUTTON_RIGHTSHOULDER,
                                                   SDL_CONTROLLER_BUTTON_INVALID,
                                                   SDL_CONTROLLER_BUTTON_INVALID,
                                                   SDL_CONTROLLER_BUTTON_BACK,
                                                   SDL_CONTROLLER_BUTTON_START,
                                                   SDL_CONTROLLER_BUTTON_LEFTSTICK,
                                                   SDL_CONTROLLER_BUTTON_RIGHTSTICK,
                                                   SDL_CONTROLLER_BUTTON_DPAD_UP,
                                                   SDL_CONTROLLER_BUTTON_DPAD_DOWN,
                                                   SDL_CONTROLLER_BUTTON_DPAD_LEFT,
                                                   SDL_CONTROLLER_BUTTON_DPAD_RIGHT,
                                                   SDL_CONTROLLER_BUTTON_GUIDE};
enum { FIRST_TRIGGER_BUTTON = 6, TRIGGER_PRESS_HUNDREDTHS = 12 };

_Static_assert((int)SDL_CONTROLLER_AXIS_MAX == (int)SC_GAMEPAD_AXIS_COUNT, "SDL has the same axes, in the same order");

static void close_at(sc_gamepads *gamepads, size_t index) {
    if (gamepads->open[index]) SDL_GameControllerClose(gamepads->open[index]);
    gamepads->open[index] = NULL;
}

void sc_gamepads_enable(sc_gamepads *gamepads, bool enabled) {
    if (enabled == gamepads->started || gamepads->failed) return;
    if (enabled) {
        /* A display with no window manager never has the focus. */
        SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
        gamepads->failed = SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER) != 0;
        if (gamepads->failed)
            sc_log_warning("the scene listens for gamepads, but SDL cannot read any: %s", SDL_GetError());
    } else {
        for (size_t i = 0; i < SC_MAX_GAMEPADS; i++) close_at(gamepads, i);
        SDL_QuitSubSystem(SDL_INIT_GAMECONTROLLER);
    }
    gamepads->started = enabled && !gamepads->failed;
}

static void plug_in(sc_gamepads *gamepads, int device) {
    if (!gamepads->started || SDL_GameControllerFromInstanceID(SDL_JoystickGetDeviceInstanceID(device))) return;
    size_t index = 0;
    while (index < SC_MAX_GAMEPADS && gamepads->open[index]) index++;
    if (index < SC_MAX_GAMEPADS) gamepads->open[index] = SDL_GameControllerOpen(device);
}

void sc_gamepads_take(sc_gamepads *gamepads, const SDL_Event *event) {
    if (event->type == SDL_CONTROLLERDEVICEADDED) plug_in(gamepads, event->cdevice.which);
    for (size_t i = 0; event->type == SDL_CONTROLLERDEVICEREMOVED && i < SC_MAX_GAMEPADS; i++)
        if (gamepads->open[i] && !SDL_GameControllerGetAttached(gamepads->open[i])) close_at(gamepads, i);
}

sc_msg_gamepad sc_gamepads_read(const sc_gamepads *gamepads, uint32_t index) {
    SDL_GameController *controller = gamepads->open[index];
    sc_msg_gamepad pad = {.index = index, .connected = controller != NULL};
    if (!controller) return pad;
    for (size_t i = 0; i < SC_COUNT(buttons); i++)
        if (buttons[i] != SDL_CONTROLLER_BUTTON_INVALID && SDL_GameControllerGetButton(controller, buttons[i]))
            pad.buttons |= 1u << i;
    for (int axis = 0; axis < SC_GAMEPAD_AXIS_COUNT; axis++) {
        double value = (double)SDL_GameControllerGetAxis(controller, axis) / SDL_JOYSTICK_AXIS_MAX;
        bool points_down = axis == SDL_CONTROLLER_AXIS_LEFTY || axis == SDL_CONTROLLER_AXIS_RIGHTY;
        long hundredths = lround((points_down ? -value : value) * SC_GAMEPAD_AXIS_SCALE);
        pad.axes[axis] = (int8_t)(labs(hundredths) > SC_GAMEPAD_DEAD_ZONE ? hundredths : 0);
        if (axis >= SC_GAMEPAD_STICK_AXIS_COUNT && hundredths > TRIGGER_PRESS_HUNDREDTHS)
            pad.buttons |= 1u << (FIRST_TRIGGER_BUTTON + axis - SC_GAMEPAD_STICK_AXIS_COUNT);
    }
    return pad;
}
