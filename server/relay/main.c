/* scenecast-relay: holds clients for a server that it reaches through a broker. */
#include <errno.h>
#include <stdio.h>
#include <sys/random.h>

#include "server/process/listen_settings.h"
#include "server/process/notify.h"
#include "server/process/output.h"
#include "server/process/signals.h"
#include "server/relay/routes.h"
#include "shared/clock.h"
#include "shared/file.h"
#include "shared/log.h"

enum { DEFAULT_PORT = 7421, DEFAULT_CACHE_MB = 8192, REVIEW_PERIOD_US = 250000, WAITING_LOG_US = 3000000 };

typedef struct {
    sc_listen_settings listen;
    const char *token_file, *cache;
    int64_t cache_mb;
} relay_settings;

#define FIELD(name) offsetof(relay_settings, name)

static const sc_option options[] = {
    SC_BROKER_OPTIONS(FIELD(listen)),
    SC_ADDRESS_OPTIONS(FIELD(listen), "7421, which several relays can share"),
    SC_ACCESS_OPTIONS(FIELD(listen)),
    {"token-file", "FILE", SC_OPTION_PATH, FIELD(token_file),
     "the token for /metrics (or SCENECAST_TOKEN; else one is generated and logged)", 0, 0},
    {"cache", "DIR", SC_OPTION_PATH, FIELD(cache), "where assets are kept while the relay runs (TMPDIR, or /var/tmp)",
     0, 0},
    {"cache-size", "MB", SC_OPTION_INTEGER, FIELD(cache_mb), "the cache starts afresh at this size (8192)", 1, 1e9},
};

static const sc_program program = {
    .name = "scenecast-relay",
    .usage = "--nats URL",
    .summary = "hold a crowd's connections for a scenecast server",
    .description =
        "A relay serves viewers, browsers and bots as the server does, and reaches that server through a NATS "
        "broker. Run one for each core, on as many machines as the crowd needs.\n\n"
        "Once it has heard from the server, the first line on stdout is \"serving URL\". SIGHUP reads the TLS "
        "files again; SIGINT and SIGTERM end the relay cleanly.",
    .examples = "scenecast-relay --nats nats://127.0.0.1:4222\n"
                "scenecast-relay --nats tls://broker.example.org --nats-creds nats.creds --show quiz --listen 0.0.0.0",
    .options = options,
    .option_count = SC_COUNT(options),
};

typedef struct {
    relay_settings settings;
    char *url;
    sc_nats *nats;
    sc_watch *watch;
    sc_signals *signals;
    sc_output *output;
    sc_relay_routes parts;
    bool poll_is_due; /* The event loop has been told to return, so that the uplink can send. */
} relay;

/* ---- Events. */

static void poll_soon(relay *r) {
    if (!r->poll_is_due) sc_net_wake(r->parts.net);
    r->poll_is_due = true;
}

static void on_connection(void *context, const sc_connection_event *event) {
    relay *r = context;
    sc_uplink_receive_event(r->parts.uplink, event);
    if (sc_uplink_has_inputs(r->parts.uplink)) poll_soon(r);
}

static void on_packet(void *context, sc_bytes packet) {
    sc_uplink_receive_packet(((relay *)context)->parts.uplink, packet, sc_clock_monotonic_us());
}

static void on_broker_ready(void *context) {
    relay *r = context;
    sc_nats_receive(r->nats, on_packet, r);
    poll_soon(r);
}

static void on_piece(void *context, const sc_broker_piece *piece) {
    sc_asset_store_receive(((relay *)context)->parts.assets, piece, sc_clock_monotonic_us());
}

static int64_t read_cpu_us(void) { return sc_clock_read_us(CLOCK_PROCESS_CPUTIME_ID); }

/* ---- Starting. */

static bool open_broker(relay *r, sc_error *err) {
    sc_relay_routes *parts = &r->parts;
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return sc_fail(err, "the system gives no random numbers: %s", strerror(errno));
    uint64_t id = sc_broker_id(random);
    if (!(r->nats = sc_nats_create(&r->settings.listen.nats, id, "the relay keeps trying", err))) return false;
    parts->broker = sc_nats_port(r->nats);
    r->url = sc_copy_text(sc_net_join_url(parts->net));
    size_t max_clients = SC_MIN((size_t)r->settings.listen.max_clients, sc_net_client_capacity(parts->net));
    parts->uplink = sc_uplink_create(&(sc_uplink_desc){.id = id,
                                                       .url = r->url,
                                                       .max_clients = max_clients,
                                                       .port = sc_net_port(parts->net),
                                                       .broker = parts->broker,
                                                       .context = r,
                                                       .read_cpu_us = read_cpu_us,
                                                       .on_piece = on_piece});
    r->watch = sc_net_watch(parts->net, sc_nats_descriptor(r->nats), on_broker_ready, r);
    return r->watch || sc_fail(err, "the event loop does not take the broker's descriptor");
}

static bool start(relay *r, sc_error *err) {
    sc_relay_routes *parts = &r->parts;
    const relay_settings *settings = &r->settings;
    sc_net_desc net = sc_listen_settings_net(&settings->listen);
    net.share_port = true;
    parts->started_us = sc_clock_monotonic_us();
    if (!(parts->net = sc_net_create(&net, err))) return false;
    if (!sc_token_find(&parts->token, settings->token_file, NULL, err) || !open_broker(r, err)) return false;
    const char *cache = settings->cache && *settings->cache ? settings->cache : sc_file_temporary_folder();
    parts->assets = sc_asset_store_create(parts->uplink, cache, (uint64_t)settings->cache_mb << 20, err);
    if (!parts->assets) return false;
    parts->web = sc_web_create(&(sc_web_desc){0}); /* It serves only the pages, which need no callbacks. */
    sc_net_on_connection(parts->net, on_connection, r);
    sc_net_on_request(parts->net, sc_relay_routes_dispatch, parts);
    r->signals = sc_signals_start(parts->net);
    r->output = sc_output_start();
    return true;
}

static void finish(relay *r) {
    sc_relay_routes *parts = &r->parts;
    if (r->signals) sc_signals_stop(r->signals);
    sc_asset_store_destroy(parts->assets);
    sc_uplink_destroy(parts->uplink);
    sc_watch_cancel(r->watch);
    sc_net_destroy(parts->net);
    sc_nats_destroy(r->nats);
    sc_web_destroy(parts->web);
    sc_output_stop(r->output);
    free(r->url);
}

/* ---- Serving. */

/* Returns whether the relay has announced that it serves. Until then it says once what it is waiting for. */
static bool announce(const relay *r, int64_t now_us, bool *explained) {
    sc_uplink_status status = sc_uplink_describe(r->parts.uplink, now_us);
    const char *show = r->settings.listen.nats.show;
    if (status.serving) {
        printf("serving %s\n", sc_net_url(r->parts.net));
        fflush(stdout);
    } else if (!*explained && now_us - r->parts.started_us > WAITING_LOG_US &&
               r->parts.broker.max_packet_size(r->nats)) {
        sc_log_warning("no server of the show '%s' answers yet; it needs the same --nats and --show",
                       show ? show : "main");
        *explained = true;
    }
    return status.serving;
}

static void serve_until_quit(relay *r) {
    sc_notifier notifier;
    sc_notifier_init(&notifier);
    sc_notifier_send(&notifier, "READY=1"); /* A relay may well start before its server, and waits for it. */
    bool announced = false, explained = false;
    for (int64_t review_us = 0; !sc_signals_quit(r->signals);) {
        if (sc_signals_take_reload(r->signals)) sc_net_renew_certificate(r->parts.net);
        int64_t now_us = sc_clock_monotonic_us(), due_us = sc_uplink_poll(r->parts.uplink, now_us);
        r->poll_is_due = sc_uplink_has_inputs(r->parts.uplink);
        announced = announced || announce(r, now_us, &explained);
        if (now_us >= review_us) {
            review_us = now_us + REVIEW_PERIOD_US;
            sc_asset_store_poll(r->parts.assets, now_us);
            sc_notifier_tick(&notifier, now_us);
        }
        sc_net_serve(r->parts.net, SC_MIN(due_us, review_us));
    }
    sc_notifier_send(&notifier, "STOPPING=1");
    sc_notifier_finish(&notifier);
}

int main(int argc, char **argv) {
    relay r = {.settings = {sc_listen_settings_default(DEFAULT_PORT), .cache_mb = DEFAULT_CACHE_MB}};
    sc_arguments arguments;
    sc_error err;
    int status = sc_options_parse(&program, argc, argv, &r.settings, &arguments);
    if (status != SC_KEEP_GOING) return status;
    if (!r.settings.listen.nats.url)
        return sc_options_refuse(&program, "a relay needs --nats URL, the broker that its server also uses");
    if (!sc_listen_settings_check(&r.settings.listen, &err)) return sc_options_refuse(&program, "%s", err.message);
    sc_signals_block();
    bool started = start(&r, &err);
    if (started)
        serve_until_quit(&r);
    else
        sc_log_error("%s", err.message);
    finish(&r);
    return started ? SC_EXIT_OK : SC_EXIT_FAILURE;
}
