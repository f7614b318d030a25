/* The audience's part of one show: its screens, what each client watches, overlays and the scene's hooks. Until
 * sc_clients_seat makes it the current one it has no clients, so a reload that fails has changed nothing. */
#pragma once

#include <uthash.h>

#include "server/clients/clients.h"

struct sc_content;
typedef struct sc_client sc_client;

enum { SC_OVERLAY_SHORT_SIDE = 720, SC_DEFAULT_GRACE_S = 30, SC_MAX_SCREENS = 65536 };
#define SC_MIN_VIEW_SIDE 0.001 /* of a view's rectangle */

/* A way of looking at a stage. */
typedef struct {
    sc_node_id stage; /* its root, or none */
    sc_rect rect;     /* with no width, the whole stage */
    int rotate;
    bool has_delay, transparent;
    double delay_s;
} sc_view;

/* It lasts as long as its seating. */
typedef struct {
    char *name;
    char *key; /* NULL: it needs none of its own */
    sc_view view;
    uint64_t revision, key_revision; /* the seating's, when it was last declared; with another key */
    UT_hash_handle hh;
} sc_screen;

#define SC_CLIENT_EVENTS(X) X(JOIN, join) X(AWAY, away) X(BACK, back) X(LEAVE, leave) X(RESIZE, resize)
#define SC_CLIENT_EVENT_ENUM(ID, name) SC_EVENT_##ID,
typedef enum { SC_CLIENT_EVENTS(SC_CLIENT_EVENT_ENUM) SC_CLIENT_EVENT_COUNT } sc_client_event;

struct sc_screen_table {
    sc_clients *audience;
    sc_engine *engine;
    struct sc_content *content;
    sc_screen *screens;                  /* by name, in order of declaration */
    uint64_t revision, settled_revision; /* declarations of screens: all; those that clients have followed */
    double grace_s;
    void *context;
    void (*on_event)(void *context, sc_client_event event, sc_client *client);
};

/* Borrows all three; `content` may be NULL. Destroy it after its engine and before its script. */
sc_screen_table *sc_screen_table_create(sc_clients *audience, sc_engine *engine, struct sc_content *content);
void sc_screen_table_destroy(sc_screen_table *screen_table);

/* Declares a screen or changes it; its clients follow on this tick. `key` may be NULL. NULL past the limit. */
sc_screen *sc_screen_table_declare(sc_screen_table *screen_table, const char *name, sc_view view, const char *key,
                                   sc_error *err);
/* Accepts a NULL name. */
sc_screen *sc_screen_table_screen(const sc_screen_table *screen_table, const char *name);
/* The rectangle that a view stands for now: of no size if it needs a stage that is gone. */
sc_rect sc_screen_table_rect(const sc_screen_table *screen_table, sc_view view);

/* The clients that the scene knows, in order of id: pass NULL for the first. NULL after the last. */
sc_client *sc_screen_table_next(const sc_screen_table *screen_table, const sc_client *after);
/* NULL once it has left. */
sc_client *sc_screen_table_find(const sc_screen_table *screen_table, sc_client_id id);

/* ---- One client of the current seating. */

/* What the scene has it watch, or else its screen, or else the main stage. */
sc_view sc_screen_table_view(const sc_screen_table *screen_table, const sc_client *client);
/* In pixels, or the size of its rectangle if it has given none. */
sc_point sc_screen_table_picture(const sc_screen_table *screen_table, const sc_client *client);
/* `rotate` is negative to keep its screen's, as it keeps that screen's delay and transparency. */
void sc_screen_table_watch(sc_screen_table *screen_table, sc_client *client, sc_node_id stage, sc_rect rect,
                           int rotate);
/* Ends any sc_screen_table_watch. NULL: no screen. The scene needs no key for this. */
void sc_screen_table_assign(sc_screen_table *screen_table, sc_client *client, const char *screen);
/* Its root, made at the first call. None past the limit of stages. */
sc_node_id sc_screen_table_overlay(sc_screen_table *screen_table, sc_client *client, sc_error *err);
/* Gives its overlay, if it has one, the shape of its picture. */
void sc_screen_table_fit_overlay(sc_screen_table *screen_table, const sc_client *client);
