/* The messages for input other than touches: keys, text, the wheel, gamepads and questions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "shared/geometry.h"

enum {
    SC_MAX_SECRET_BYTES = 255,
    SC_MAX_KEY_NAME_BYTES = 32, /* This limits a key's name, and its code. */
    SC_MAX_TYPED_BYTES = 8192,  /* This limits an answer, and the text of one `text` message. */
    SC_MAX_ANSWER_CHARACTERS = 2000,
    SC_MAX_BYTES_PER_CHARACTER = 64, /* This bounds an answer that piles accents on a few letters. */
    SC_MAX_GAMEPADS = 8,
    SC_MAX_DENSITY = 16,
};

/* A viewer sends each of these kinds of input only while the last `listen` message had its bit. */
typedef enum { SC_LISTEN_KEYS = 1, SC_LISTEN_TEXT = 2, SC_LISTEN_WHEEL = 4, SC_LISTEN_GAMEPADS = 8 } sc_listen_bit;

/* The name and the code are those of a browser's KeyboardEvent, such as "a" and "KeyA". */
typedef struct {
    const char *name, *code;
    bool down, repeated, shift, ctrl, alt;
} sc_msg_keyboard;

typedef struct {
    uint64_t tick; /* This and the next three fields say what the client was showing, as in a touch. */
    uint32_t stream, overlay;
    sc_rect rect;
    sc_point at, delta; /* These are fractions of the picture. A positive delta scrolls right or down. */
} sc_msg_wheel;

/* The buttons are in the order of a browser's standard gamepad. The first is the lowest bit of `buttons`. */
/* clang-format off */
#define SC_GAMEPAD_BUTTONS(X) \
    X(a) X(b) X(x) X(y) X(left_shoulder) X(right_shoulder) X(left_trigger) X(right_trigger) X(back) X(start) \
    X(left_stick) X(right_stick) X(up) X(down) X(left) X(right) X(guide)
/* clang-format on */
#define SC_GAMEPAD_AXES(X) X(left_x) X(left_y) X(right_x) X(right_y) X(left_trigger) X(right_trigger)
enum { SC_GAMEPAD_AXIS_COUNT = 6, SC_GAMEPAD_STICK_AXIS_COUNT = 4, SC_GAMEPAD_AXIS_SCALE = 100 };
/* A stick within this many hundredths of its centre is at rest, because no stick returns to exactly 0. */
enum { SC_GAMEPAD_DEAD_ZONE = 8 };

typedef struct {
    uint32_t index, buttons;
    bool connected;
    int8_t axes[SC_GAMEPAD_AXIS_COUNT]; /* An axis is in hundredths. A stick's y is positive upwards. */
} sc_msg_gamepad;

static inline bool sc_gamepad_equal(const sc_msg_gamepad *a, const sc_msg_gamepad *b) {
    return a->connected == b->connected && a->buttons == b->buttons && !memcmp(a->axes, b->axes, sizeof a->axes);
}

typedef struct {
    uint64_t id; /* Id 0 withdraws the question that is open. */
    const char *label, *value;
    const char *kind; /* This is "text", "number" or "email". */
    uint32_t max;     /* The answer has at most this many grapheme clusters. */
} sc_msg_ask;

typedef struct {
    uint64_t id;
    const char *text; /* NULL means that the question was dismissed. */
} sc_msg_answer;
