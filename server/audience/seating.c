#include "server/audience/seating.h"

#include "server/audience/state.h"
#include "server/engine/node.h"

/* Keeps a sliver of a window from making an overlay wider than the wire can say. */
static const double MAX_OVERLAY_ASPECT = 64;

static void notice_removal(void *context, sc_node_id id) {
    sc_seating *seating = context;
    const sc_node *node = sc_engine_node(seating->engine, id);
    if (node->slot == SC_ROOT && node->stage->audience) sc_stream_end(seating->audience, node->stage->audience);
}

sc_seating *sc_seating_create(sc_audience *audience, sc_engine *engine, struct sc_content *content) {
    sc_seating *seating = SC_NEW(sc_seating);
    *seating = (sc_seating){.audience = audience, .engine = engine, .content = content, .grace_s = SC_DEFAULT_GRACE_S};
    sc_engine_observe(engine, (sc_node_observer){.context = seating, .removing = notice_removal});
    return seating;
}

void sc_seating_destroy(sc_seating *seating) {
    if (!seating) return;
    if (seating->audience->seating == seating) seating->audience->seating = NULL;
    sc_screen *screen = seating->screens;
    HASH_CLEAR(hh, seating->screens);
    for (sc_screen *next; screen; screen = next) {
        next = screen->hh.next;
        free(screen->name);
        free(screen->key);
        free(screen);
    }
    free(seating);
}

/* `text` may be *field itself. */
static void replace_text(char **field, const char *text) {
    char *copy = sc_copy_text(text);
    free(*field);
    *field = copy;
}

sc_screen *sc_seating_declare(sc_seating *seating, const char *name, sc_view view, const char *key, sc_error *err) {
    sc_screen *screen = sc_seating_screen(seating, name);
    if (!screen) {
        if (HASH_COUNT(seating->screens) >= SC_MAX_SCREENS) {
            sc_error_set(err, "a scene declares at most %d screens", SC_MAX_SCREENS);
            return NULL;
        }
        screen = SC_NEW(sc_screen);
        screen->name = sc_copy_text(name);
        HASH_ADD_KEYPTR(hh, seating->screens, screen->name, strlen(name), screen);
    }
    screen->view = view;
    screen->revision = ++seating->revision;
    if (key && screen->key ? strcmp(key, screen->key) != 0 : key != screen->key) {
        replace_text(&screen->key, key);
        screen->key_revision = screen->revision;
    }
    return screen;
}

sc_screen *sc_seating_screen(const sc_seating *seating, const char *name) {
    sc_screen *screen = NULL;
    if (name) HASH_FIND_STR(seating->screens, name, screen);
    return screen;
}

sc_rect sc_seating_rect(const sc_seating *seating, sc_view view) {
    const sc_node *root = sc_engine_node(seating->engine, view.stage);
    if (view.rect.width > 0 || !root) return view.rect;
    return (sc_rect){0, 0, sc_node_get(root, SC_WIDTH), sc_node_get(root, SC_HEIGHT)};
}

sc_guest *sc_seating_next(const sc_seating *seating, const sc_guest *after) {
    if (seating->audience->seating != seating) return NULL;
    sc_guest *guest = after ? after->hh.next : seating->audience->guests;
    while (guest && !guest->seat.joined) guest = guest->hh.next;
    return guest;
}

sc_guest *sc_seating_find(const sc_seating *seating, sc_client_id id) {
    return seating->audience->seating == seating ? sc_guest_find(seating->audience, id) : NULL;
}

sc_view sc_seating_view(const sc_seating *seating, const sc_guest *guest) {
    const char *name = sc_guest_screen(guest);
    const sc_screen *screen = sc_seating_screen(seating, name);
    sc_view view = screen ? screen->view : (sc_view){.stage = name ? SC_NO_NODE : seating->engine->main->root};
    if (guest->seat.directed) {
        view.stage = guest->seat.stage;
        view.rect = guest->seat.rect;
        if (guest->seat.rotate >= 0) view.rotate = guest->seat.rotate;
    }
    if (!sc_engine_node(seating->engine, view.stage)) {
        view.stage = SC_NO_NODE;
        view.rect = (sc_rect){0};
    }
    return view;
}

sc_point sc_seating_picture(const sc_seating *seating, const sc_guest *guest) {
    if (guest->width && guest->height) return (sc_point){guest->width, guest->height};
    sc_rect rect = sc_seating_rect(seating, sc_seating_view(seating, guest));
    if (rect.width > 0 && rect.height > 0) return (sc_point){rect.width, rect.height};
    return (sc_point){SC_OVERLAY_SHORT_SIDE * 16.0 / 9, SC_OVERLAY_SHORT_SIDE};
}

void sc_seating_fit_overlay(sc_seating *seating, const sc_guest *guest) {
    const sc_node *root = sc_engine_node(seating->engine, guest->seat.overlay);
    if (!root) return;
    sc_point picture = sc_seating_picture(seating, guest);
    double longest = SC_OVERLAY_SHORT_SIDE * MAX_OVERLAY_ASPECT;
    double width = sc_clamp(SC_OVERLAY_SHORT_SIDE * picture.x / picture.y, SC_OVERLAY_SHORT_SIDE, longest);
    double height = sc_clamp(SC_OVERLAY_SHORT_SIDE * picture.y / picture.x, SC_OVERLAY_SHORT_SIDE, longest);
    if (width == sc_node_get(root, SC_WIDTH) && height == sc_node_get(root, SC_HEIGHT)) return;
    sc_node_set(root, SC_WIDTH, width);
    sc_node_set(root, SC_HEIGHT, height);
    sc_node_snap(root);
}

sc_node_id sc_seating_overlay(sc_seating *seating, sc_guest *guest, sc_error *err) {
    if (sc_engine_node(seating->engine, guest->seat.overlay)) return guest->seat.overlay;
    sc_stage *stage = sc_stage_create(seating->engine, 0, 0, err);
    if (!stage) return SC_NO_NODE;
    sc_store_set_flag(&stage->store, SC_ROOT, SC_FILLED, false);
    guest->seat.overlay = stage->root;
    sc_seating_fit_overlay(seating, guest);
    sc_guest_unsettle(seating->audience, guest);
    return stage->root;
}

void sc_seating_watch(sc_seating *seating, sc_guest *guest, sc_node_id stage, sc_rect rect, int rotate) {
    guest->seat.directed = true;
    guest->seat.stage = stage;
    guest->seat.rect = rect;
    guest->seat.rotate = rotate;
    sc_seating_fit_overlay(seating, guest);
    sc_guest_unsettle(seating->audience, guest);
}

void sc_seating_assign(sc_seating *seating, sc_guest *guest, const char *screen) {
    sc_sightings_note(seating->audience, guest);
    guest->seat.directed = false;
    guest->seat.assigned = true;
    replace_text(&guest->seat.screen, screen);
    if (guest->line) sc_delivery_owe(seating->audience, guest->line, SC_OWED_VIEW);
    sc_seating_fit_overlay(seating, guest);
    sc_guest_unsettle(seating->audience, guest);
}
