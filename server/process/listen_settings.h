/* The flags that scenecast-server and scenecast-relay share: where to listen, TLS, origins and the broker. */
#pragma once

#include "server/broker/nats.h"
#include "server/net/net.h"
#include "shared/limits.h"
#include "shared/options.h"

typedef struct {
    const char *address, *public_url, *tls_cert, *tls_key;
    int64_t port, max_clients;
    sc_words origins;
    sc_nats_settings nats;
} sc_listen_settings;

/* These are rows of a table of options. `at` is the offset of the sc_listen_settings in the program's settings. */
/* clang-format off */
#define SC_LISTEN_FIELD(at, name) ((at) + offsetof(sc_listen_settings, name))
#define SC_ADDRESS_OPTIONS(at, default_port)                                                                           \
    {"listen", "ADDR", SC_OPTION_TEXT, SC_LISTEN_FIELD(at, address),                                                   \
     "the address to listen on (127.0.0.1; 0.0.0.0 lets others in)", 0, 0},                                            \
    {"port", "N", SC_OPTION_INTEGER, SC_LISTEN_FIELD(at, port),                                                        \
     "the port to listen on (" default_port "; 0 picks one)", 0, 65535}
#define SC_ACCESS_OPTIONS(at)                                                                                          \
    {"public-url", "URL", SC_OPTION_TEXT, SC_LISTEN_FIELD(at, public_url),                                             \
     "where clients reach the server, as behind a proxy", 0, 0},                                                       \
    {"allow-origin", "ORIGIN", SC_OPTION_LIST, SC_LISTEN_FIELD(at, origins),                                           \
     "let pages from this origin connect too; may be repeated", 0, 0},                                                 \
    {"tls-cert", "FILE", SC_OPTION_PATH, SC_LISTEN_FIELD(at, tls_cert),                                                \
     "serve HTTPS with this PEM certificate chain", 0, 0},                                                             \
    {"tls-key", "FILE", SC_OPTION_PATH, SC_LISTEN_FIELD(at, tls_key), "the certificate's private key", 0, 0},          \
    {"max-clients", "N", SC_OPTION_INTEGER, SC_LISTEN_FIELD(at, max_clients),                                          \
     "the most clients at once (10000)", 1, 1000000}
#define SC_BROKER_OPTIONS(at)                                                                                          \
    {"nats", "URL", SC_OPTION_TEXT, SC_LISTEN_FIELD(at, nats.url),                                                     \
     "the NATS broker that joins a server to its relays, such as nats://127.0.0.1:4222", 0, 0},                        \
    {"show", "NAME", SC_OPTION_TEXT, SC_LISTEN_FIELD(at, nats.show), "the show's name on the broker (main)", 0, 0},    \
    {"nats-creds", "FILE", SC_OPTION_PATH, SC_LISTEN_FIELD(at, nats.credentials),                                      \
     "the broker's credentials: a NATS .creds file, or one line with USER:PASSWORD or a token", 0, 0}
/* clang-format on */

sc_listen_settings sc_listen_settings_default(int port);
/* Checks the flags that are each well formed but may not fit together. */
bool sc_listen_settings_check(const sc_listen_settings *settings, sc_error *err);
sc_net_desc sc_listen_settings_net(const sc_listen_settings *settings);
