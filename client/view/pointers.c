#include "client/view/pointers.h"

#include "client/view/draw/canvas.h"

static sc_finger finger_of(const sc_pointers *pointers, const sc_pointer *pointer) {
    return (sc_finger){pointer - pointers->fingers, pointer->at.x, pointer->at.y};
}

/* Sends the fingers that have moved for SC_TOUCH_MOVED, and all fingers that are down for any other phase. */
static void send_all(sc_pointers *pointers, sc_touch_phase phase) {
    sc_finger batch[SC_MAX_FINGERS];
    size_t count = 0;
    for (sc_pointer *p = pointers->fingers; p < pointers->fingers + SC_MAX_FINGERS; p++) {
        if (phase == SC_TOUCH_MOVED ? p->moved : p->down) batch[count++] = finger_of(pointers, p);
        p->moved = false;
        if (phase == SC_TOUCH_CANCELLED) p->down = false;
    }
    if (count) pointers->send(pointers->context, phase, batch, count);
}

void sc_pointers_flush(sc_pointers *pointers) { send_all(pointers, SC_TOUCH_MOVED); }
void sc_pointers_cancel(sc_pointers *pointers) { send_all(pointers, SC_TOUCH_CANCELLED); }

static sc_pointer *find(sc_pointers *pointers, SDL_TouchID device, SDL_FingerID id, bool or_free) {
    sc_pointer *spare = NULL;
    for (sc_pointer *p = pointers->fingers; p < pointers->fingers + SC_MAX_FINGERS; p++) {
        if (p->down && p->device == device && p->id == id) return p;
        if (!p->down && !spare) spare = p;
    }
    return or_free ? spare : NULL;
}

/* `at` is in fractions of the window. */
static void take(sc_pointers *pointers, sc_touch_phase phase, SDL_TouchID device, SDL_FingerID id, sc_point at) {
    sc_pointer *pointer = find(pointers, device, id, phase == SC_TOUCH_BEGAN);
    if (!pointer) return;
    if (phase != SC_TOUCH_MOVED) sc_pointers_flush(pointers);
    sc_affine_unapply(sc_display_turn((sc_display){1, 1, pointers->rotate}), at, &at);
    *pointer = (sc_pointer){phase != SC_TOUCH_ENDED, phase == SC_TOUCH_MOVED, device, id, at};
    sc_finger finger = finger_of(pointers, pointer);
    if (phase != SC_TOUCH_MOVED) pointers->send(pointers->context, phase, &finger, 1);
}

static void take_mouse(sc_pointers *pointers, sc_touch_phase phase, Uint32 mouse, int x, int y) {
    if (mouse == SDL_TOUCH_MOUSEID) return; /* SDL made this mouse event up from a finger. */
    take(pointers, phase, SDL_MOUSE_TOUCHID, 0, (sc_point){(x + 0.5) / pointers->width, (y + 0.5) / pointers->height});
}

/* A finger on a trackpad is not on the picture: it moves the mouse. */
static bool is_trackpad(SDL_TouchID device) {
    for (int i = 0; i < SDL_GetNumTouchDevices(); i++)
        if (SDL_GetTouchDevice(i) == device) return SDL_GetTouchDeviceType(device) != SDL_TOUCH_DEVICE_DIRECT;
    return false;
}

static void take_finger(sc_pointers *pointers, sc_touch_phase phase, const SDL_TouchFingerEvent *event) {
    if (event->touchId == SDL_MOUSE_TOUCHID || is_trackpad(event->touchId)) return;
    take(pointers, phase, event->touchId, event->fingerId, (sc_point){event->x, event->y});
}

void sc_pointers_take(sc_pointers *pointers, const SDL_Event *event) {
    switch (event->type) {
    case SDL_FINGERDOWN: take_finger(pointers, SC_TOUCH_BEGAN, &event->tfinger); break;
    case SDL_FINGERMOTION: take_finger(pointers, SC_TOUCH_MOVED, &event->tfinger); break;
    case SDL_FINGERUP: take_finger(pointers, SC_TOUCH_ENDED, &event->tfinger); break;
    case SDL_MOUSEMOTION:
        take_mouse(pointers, SC_TOUCH_MOVED, event->motion.which, event->motion.x, event->motion.y);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event->button.button != SDL_BUTTON_LEFT) break;
        take_mouse(pointers, event->type == SDL_MOUSEBUTTONUP ? SC_TOUCH_ENDED : SC_TOUCH_BEGAN, event->button.which,
                   event->button.x, event->button.y);
        break;
    default: break;
    }
}
