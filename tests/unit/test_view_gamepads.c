/* The SDL viewer reads a virtual gamepad of SDL's. */
#include "client/view/gamepads.h"
#include "tests/unit/unit.h"

static sc_msg_gamepad read_first(sc_gamepads *gamepads) {
    for (SDL_Event event; SDL_PollEvent(&event);) sc_gamepads_take(gamepads, &event);
    return sc_gamepads_read(gamepads, 0);
}

TEST(test_a_gamepad_is_read_from_plugging_to_unplugging) {
    /* The machine's own gamepads are left out. */
    SDL_SetHint(SDL_HINT_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT, "0x0000/0x0000");
    sc_gamepads gamepads = {0};
    sc_gamepads_enable(&gamepads, true);
    assert_false(gamepads.failed || read_first(&gamepads).connected);

    int device = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                           SDL_CONTROLLER_BUTTON_MAX, 0);
    assert_true(read_first(&gamepads).connected);
    SDL_Joystick *joystick = SDL_GameControllerGetJoystick(gamepads.open[0]);
    SDL_JoystickSetVirtualButton(joystick, SDL_CONTROLLER_BUTTON_B, SDL_PRESSED);
    SDL_JoystickSetVirtualAxis(joystick, SDL_CONTROLLER_AXIS_LEFTX, 500);
    SDL_JoystickSetVirtualAxis(joystick, SDL_CONTROLLER_AXIS_LEFTY, SDL_JOYSTICK_AXIS_MIN);
    SDL_JoystickSetVirtualAxis(joystick, SDL_CONTROLLER_AXIS_TRIGGERLEFT, SDL_JOYSTICK_AXIS_MIN);
    SDL_JoystickSetVirtualAxis(joystick, SDL_CONTROLLER_AXIS_TRIGGERRIGHT, SDL_JOYSTICK_AXIS_MAX);
    enum { B_BUTTON = 1 << 1, RIGHT_TRIGGER = 1 << 7 };
    sc_msg_gamepad pad = read_first(&gamepads);
    assert_int_equal(pad.buttons, B_BUTTON | RIGHT_TRIGGER);
    assert_memory_equal(pad.axes, ((int8_t[]){0, 100, 0, 0, 0, 100}), sizeof pad.axes);

    SDL_JoystickDetachVirtual(device);
    assert_false(read_first(&gamepads).connected);
    sc_gamepads_enable(&gamepads, false);
    SDL_Quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_gamepad_is_read_from_plugging_to_unplugging)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
