#include "client/view/keys.h"

#include <stdio.h>

#include "shared/memory.h"
#include "shared/text.h"

/* A row without a name is for a key that types a character, which is then its name. */
static const struct {
    SDL_Scancode scancode;
    const char *code, *name;
} named_keys[] = {
#define SAME(SCANCODE, word)                                                                                           \
    { SDL_SCANCODE_##SCANCODE, word, word }
#define KEY(SCANCODE, code, name)                                                                                      \
    { SDL_SCANCODE_##SCANCODE, code, name }
    /* clang-format off */
    SAME(RETURN, "Enter"), SAME(ESCAPE, "Escape"), SAME(BACKSPACE, "Backspace"), SAME(TAB, "Tab"),
    SAME(CAPSLOCK, "CapsLock"), SAME(PRINTSCREEN, "PrintScreen"), SAME(SCROLLLOCK, "ScrollLock"), SAME(PAUSE, "Pause"),
    SAME(INSERT, "Insert"), SAME(HOME, "Home"), SAME(PAGEUP, "PageUp"), SAME(DELETE, "Delete"), SAME(END, "End"),
    SAME(PAGEDOWN, "PageDown"), SAME(RIGHT, "ArrowRight"), SAME(LEFT, "ArrowLeft"), SAME(DOWN, "ArrowDown"),
    SAME(UP, "ArrowUp"), SAME(NUMLOCKCLEAR, "NumLock"), SAME(APPLICATION, "ContextMenu"),
    SAME(AUDIOPLAY, "MediaPlayPause"), SAME(AUDIOSTOP, "MediaStop"), SAME(AUDIONEXT, "MediaTrackNext"),
    SAME(AUDIOPREV, "MediaTrackPrevious"), SAME(MUTE, "AudioVolumeMute"), SAME(AUDIOMUTE, "AudioVolumeMute"),
    SAME(VOLUMEUP, "AudioVolumeUp"), SAME(VOLUMEDOWN, "AudioVolumeDown"), SAME(AC_BACK, "BrowserBack"),
    SAME(AC_FORWARD, "BrowserForward"), SAME(AC_HOME, "BrowserHome"),
    KEY(LSHIFT, "ShiftLeft", "Shift"), KEY(RSHIFT, "ShiftRight", "Shift"), KEY(LCTRL, "ControlLeft", "Control"),
    KEY(RCTRL, "ControlRight", "Control"), KEY(LALT, "AltLeft", "Alt"), KEY(RALT, "AltRight", "Alt"),
    KEY(LGUI, "MetaLeft", "Meta"), KEY(RGUI, "MetaRight", "Meta"),
    KEY(KP_ENTER, "NumpadEnter", "Enter"), KEY(KP_DIVIDE, "NumpadDivide", "/"), KEY(KP_MULTIPLY, "NumpadMultiply", "*"),
    KEY(KP_MINUS, "NumpadSubtract", "-"), KEY(KP_PLUS, "NumpadAdd", "+"), KEY(KP_PERIOD, "NumpadDecimal", "."),
    KEY(SPACE, "Space", NULL), KEY(MINUS, "Minus", NULL), KEY(EQUALS, "Equal", NULL),
    KEY(LEFTBRACKET, "BracketLeft", NULL), KEY(RIGHTBRACKET, "BracketRight", NULL), KEY(BACKSLASH, "Backslash", NULL),
    KEY(SEMICOLON, "Semicolon", NULL), KEY(APOSTROPHE, "Quote", NULL), KEY(GRAVE, "Backquote", NULL),
    KEY(COMMA, "Comma", NULL), KEY(PERIOD, "Period", NULL), KEY(SLASH, "Slash", NULL),
    KEY(NONUSBACKSLASH, "IntlBackslash", NULL),
    /* clang-format on */
};

/* SDL numbers each row of digits from 1 to 9, and then 0. */
static int digit_of(SDL_Scancode scancode, SDL_Scancode one) { return (int)(scancode - one + 1) % 10; }

/* Sets the code, and the name of a key that types nothing. */
static void name_position(SDL_Scancode scancode, sc_key_names *names) {
    if (scancode >= SDL_SCANCODE_A && scancode <= SDL_SCANCODE_Z) {
        snprintf(names->code, sizeof names->code, "Key%c", 'A' + scancode - SDL_SCANCODE_A);
    } else if (scancode >= SDL_SCANCODE_1 && scancode <= SDL_SCANCODE_0) {
        snprintf(names->code, sizeof names->code, "Digit%d", digit_of(scancode, SDL_SCANCODE_1));
    } else if (scancode >= SDL_SCANCODE_KP_1 && scancode <= SDL_SCANCODE_KP_0) {
        snprintf(names->code, sizeof names->code, "Numpad%d", digit_of(scancode, SDL_SCANCODE_KP_1));
        snprintf(names->name, sizeof names->name, "%d", digit_of(scancode, SDL_SCANCODE_KP_1));
    } else if ((scancode >= SDL_SCANCODE_F1 && scancode <= SDL_SCANCODE_F12) ||
               (scancode >= SDL_SCANCODE_F13 && scancode <= SDL_SCANCODE_F24)) {
        snprintf(names->code, sizeof names->code, "%s", SDL_GetScancodeName(scancode));
        memcpy(names->name, names->code, sizeof names->name);
    }
    for (size_t i = 0; i < SC_COUNT(named_keys); i++) {
        if (named_keys[i].scancode != scancode) continue;
        snprintf(names->code, sizeof names->code, "%s", named_keys[i].code);
        if (named_keys[i].name) snprintf(names->name, sizeof names->name, "%s", named_keys[i].name);
    }
}

static void name_character(const SDL_Keysym *key, const char *typed, sc_key_names *names) {
    bool capital = !(key->mod & KMOD_SHIFT) != !(key->mod & KMOD_CAPS);
    if (typed && *typed && sc_text_character_size(typed, strlen(typed)) == strlen(typed))
        snprintf(names->name, sizeof names->name, "%s", typed);
    else if (key->sym >= ' ' && key->sym <= '~')
        names->name[0] = (char)(capital ? SDL_toupper(key->sym) : key->sym);
    else
        snprintf(names->name, sizeof names->name, "%s",
                 key->sym > 0x9f && !(key->sym & SDLK_SCANCODE_MASK) ? SDL_GetKeyName(key->sym) : "Unidentified");
}

sc_msg_keyboard sc_key_describe(const SDL_KeyboardEvent *event, const char *typed, sc_key_names *names) {
    const SDL_Keysym *key = &event->keysym;
    *names = (sc_key_names){0};
    name_position(key->scancode, names);
    if (!*names->name) name_character(key, typed, names);
    return (sc_msg_keyboard){.name = names->name,
                             .code = names->code,
                             .down = event->type == SDL_KEYDOWN,
                             .repeated = event->repeat,
                             .shift = key->mod & KMOD_SHIFT,
                             .ctrl = key->mod & KMOD_CTRL,
                             .alt = key->mod & KMOD_ALT};
}
