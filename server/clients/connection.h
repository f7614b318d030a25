/* The server's record of a connection that has said hello: what it has been told to show, and what it has reported.
 * Fanout holds the connection itself. */
#pragma once

#include "server/clients/captures.h"
#include "server/clients/screen_table.h"
#include "shared/memory.h"

/* A connection showed this rectangle before its present one, and may aim touches at it up to this tick. */
typedef struct {
    sc_rect rect;
    uint64_t until_tick;
} sc_past_rect;

/* Waiting connections are admitted in this order. An address's first few go ahead of the rest, so that one address that
 * opens thousands cannot keep other visitors waiting. */
typedef enum { SC_WAITING_SCREEN, SC_WAITING_FEW, SC_WAITING_MANY, SC_WAITING_LIST_COUNT } sc_waiting_list;

typedef struct sc_client_connection {
    sc_connection_id id;
    int64_t opened_us;
    sc_client *client; /* This is NULL until the connection is admitted. Until then it has the next two. */
    sc_hello_info *hello_info;
    sc_buffer *held_inputs; /* These inputs came behind its hello. NULL means none. */
    bool held_too_many;
    sc_waiting_list waiting_list;
    sc_evictable waiting_from; /* This counts it among the connections that wait from its address. */

    bool closed; /* The connection has closed, and its client waits for its turn to go away. */
    bool json, hidden, behind;
    bool view_changed; /* Fanout must be given the view, even if `view` stays as it is. */
    bool undeclared;   /* The view is a notice that the client's screen is not declared. */
    bool has_ready_tick;
    uint64_t ready_tick; /* The client holds every asset that was named up to this tick. */
    uint32_t rate;
    sc_view view;
    sc_stream_viewer layers[SC_LAYER_COUNT];
    SC_ARRAY(sc_past_rect) past_rects;
    sc_buffer *offline; /* This is the `offline` message that it was last sent, or NULL. */
    sc_capture capture;

    UT_hash_handle hh;
    struct sc_client_connection *waiting_prev, *waiting_next; /* These link it among the waiting or the closed. */
} sc_client_connection;

typedef struct {
    sc_client_connection *by_id;
    sc_client_connection *waiting[SC_WAITING_LIST_COUNT]; /* In each list, the first has waited longest. */
    sc_eviction_pool waiting_by_address;
    sc_client_connection *closed; /* These connections have closed, earliest first. */
    size_t spare_departures;      /* This many more of them may be let go in this tick. */
    size_t spare_admissions;      /* This many more may be admitted in this tick. */
    int64_t spare_admission_us;   /* Their callbacks may take this much longer. */
    sc_reader *reader;            /* This reads held inputs. */
} sc_client_connections;

/* Makes the record for an SC_INPUT_HELLO, at the end of a waiting list. */
sc_client_connection *sc_client_connection_create(sc_clients *clients, const sc_input *hello);
sc_client_connection *sc_client_connection_find(const sc_clients *clients, sc_connection_id id);
/* Moves a waiting connection ahead of all that are not screens. */
void sc_client_connection_prefer(sc_clients *clients, sc_client_connection *connection);
/* Returns the connection that is next to be admitted, or NULL. */
sc_client_connection *sc_client_connection_first_waiting(const sc_clients *clients);
/* Gives a waiting connection its client, which must have none. The caller has taken over its hello info. */
void sc_client_connection_attach(sc_clients *clients, sc_client_connection *connection, sc_client *client);

/* Puts an admitted connection at the end of the closed list. */
void sc_client_connection_mark_closed(sc_clients *clients, sc_client_connection *connection);

/* Each of the next three frees the record, and tells the scene nothing. Later inputs with its id are ignored. */

/* This is for a connection that has closed already. */
void sc_client_connection_destroy(sc_clients *clients, sc_client_connection *connection);
void sc_client_connection_close(sc_clients *clients, sc_client_connection *connection, sc_bye_code code,
                                const char *reason);
/* This also counts and logs the cause. */
void sc_client_connection_refuse(sc_clients *clients, sc_client_connection *connection, sc_cause cause,
                                 const char *reason);
