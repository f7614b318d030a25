/* A screen table is the clients' part of one show: its screens, what each client watches, overlays and the scene's
 * hooks. It has no clients until sc_clients_set_show makes it current, so a reload that fails has changed nothing. */
#pragma once

#include "server/clients/client.h"
#include "server/clients/offline_list.h"

enum { SC_OVERLAY_SHORT_SIDE = 720, SC_DEFAULT_GRACE_S = 30, SC_MAX_SCREENS = 65536 };
#define SC_MIN_VIEW_SIDE 0.001 /* No side of a view's rectangle is shorter than this. */

/* A view is a way of looking at a stage. */
typedef struct {
    sc_node_id stage; /* This is the stage's root, or none. */
    sc_rect rect;     /* A rectangle with no width stands for the whole stage. */
    int rotate;
    bool has_delay, transparent;
    double delay_s;
    bool has_volume; /* Without a volume, the view is heard at 1. */
    double volume, audio_delay_s;
} sc_view;

/* A screen lasts as long as its table. */
typedef struct {
    char *name;
    char *key; /* NULL means that the screen needs no key of its own. */
    sc_view view;
    sc_offline_list offline;
    uint64_t revision, key_revision; /* The table had these revisions when the screen, and its key, last changed. */
    sc_feature_set missed_features;  /* The stage has used these while a viewer of the screen lacked them. */
    UT_hash_handle hh;
} sc_screen;

#define SC_CLIENT_EVENTS(X) X(JOIN, join) X(AWAY, away) X(BACK, back) X(LEAVE, leave) X(RESIZE, resize)
#define SC_CLIENT_EVENT_ENUM(ID, name) SC_EVENT_##ID,
typedef enum { SC_CLIENT_EVENTS(SC_CLIENT_EVENT_ENUM) SC_CLIENT_EVENT_COUNT } sc_client_event;

/* Input other than touches reaches the scene through these hooks. They are all NULL in a show with no script. */
typedef struct {
    void *context;
    uint32_t (*listening)(void *context); /* This returns the set of sc_listen_bit that has listeners. */
    /* This takes a keyboard, text or gamepad message. With `to_question`, it is for the client's drawn question. */
    void (*input)(void *context, sc_client *client, const sc_message *message, bool to_question);
    void (*answer)(void *context, int64_t ref, const char *text); /* NULL text means that it was dismissed. */
} sc_input_hooks;

struct sc_screen_table {
    sc_clients *clients;
    sc_engine *engine;
    struct sc_content *content;
    sc_screen *screens;         /* This is a hash table by name, in order of declaration. */
    uint64_t revision;          /* This counts the declarations of screens. */
    uint64_t followed_revision; /* The clients' views follow the declarations up to this one. */
    double grace_s;
    sc_buffer *unshared_page; /* This page message waits for the end of a tick, unless it is NULL. */
    sc_input_hooks input_hooks;
    uint32_t rate, followed_rate; /* This is the rate of clients with no screen, or 0, and the one that they follow. */
    void *context;
    void (*on_event)(void *context, sc_client_event event, sc_client *client);
    /* This hook hears that a client has drawn the node with that label, on a stage that it watches. */
    void (*on_shown)(void *context, sc_client *client, const sc_stage *stage, const char *label);
    uint64_t followed_files; /* The offline lists follow the files' replacements up to this generation. */
};

/* The table borrows all three, and `content` may be NULL. Destroy it after its engine and before its script. */
sc_screen_table *sc_screen_table_create(sc_clients *clients, sc_engine *engine, struct sc_content *content);
void sc_screen_table_destroy(sc_screen_table *screen_table);

/* Declares a screen or changes it, and its clients follow in this tick. `key` may be NULL. Returns NULL past the limit
 * of screens. */
sc_screen *sc_screen_table_declare(sc_screen_table *screen_table, const char *name, sc_view view, const char *key,
                                   sc_error *err);
/* Has the page sent to every viewer, from the first tick in which this show is the current one. */
void sc_screen_table_set_page(sc_screen_table *screen_table, const sc_msg_page *page);
/* Counts a screen as declared again if a file of its offline list has been replaced. */
void sc_screen_table_follow_files(sc_screen_table *screen_table);
/* Accepts a NULL name. */
sc_screen *sc_screen_table_screen(const sc_screen_table *screen_table, const char *name);
/* Returns the rectangle that a view stands for now. It has no size if it depends on a stage that is gone. */
sc_rect sc_screen_table_rect(const sc_screen_table *screen_table, sc_view view);

/* Walks the clients that the scene knows, in order of id. Pass NULL for the first; NULL follows the last. */
sc_client *sc_screen_table_next(const sc_screen_table *screen_table, const sc_client *after);
/* Returns NULL once the client has left. */
sc_client *sc_screen_table_find(const sc_screen_table *screen_table, sc_client_id id);

/* ---- One client of the current show. */

/* Returns what the scene has the client watch, or else its screen's view, or else the main stage. */
sc_view sc_screen_table_view(const sc_screen_table *screen_table, const sc_client *client);
/* Returns the client's size in pixels, or the size of its rectangle if it has given none. */
sc_point sc_screen_table_picture(const sc_screen_table *screen_table, const sc_client *client);
/* A negative `rotate` keeps that of the client's screen. The screen's delay and transparency are always kept. */
void sc_screen_table_watch(sc_screen_table *screen_table, sc_client *client, sc_node_id stage, sc_rect rect,
                           int rotate);
/* Gives the client a screen, or none with NULL, and undoes sc_screen_table_watch. The scene needs no key for this. */
void sc_screen_table_assign(sc_screen_table *screen_table, sc_client *client, const char *screen);
/* Returns the root of the client's overlay, which the first call makes. Returns none past the limit of stages. */
sc_node_id sc_screen_table_overlay(sc_screen_table *screen_table, sc_client *client, sc_error *err);
/* Gives the client's overlay, if it has one, the shape of the client's picture. */
void sc_screen_table_fit_overlay(sc_screen_table *screen_table, const sc_client *client);
/* Returns how many times a second the client is written to, which is at most once a tick. */
uint32_t sc_screen_table_rate(const sc_screen_table *screen_table, const sc_client *client);
/* A rate of 0 gives the client back the rate that it would have had. */
void sc_screen_table_set_rate(sc_screen_table *screen_table, sc_client *client, uint32_t rate);
