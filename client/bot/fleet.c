#include "client/bot/fleet.h"

#include <inttypes.h>
#include <math.h>
#include <netdb.h>
#include <unistd.h>

#include "shared/clock.h"

enum {
    MIN_LOOP_PERIOD_US = 500,
    THROTTLED_BOTS = 200,
    PULSE_MS = 10,
    OVERDUE_US = 100000,
    /* Dialling thousands at once would stall the bots that have joined. A late pulse makes up for a few. */
    START_GAP_US = 200,
    MOST_STARTS_A_PULSE = 100,
    REACH_TIMEOUT_US = 5000000,
    SETTLE_TIMEOUT_US = 5000000,
    LOGGED_PROGRESS_S = 10, /* Progress is logged this often when stderr is not a terminal. */
};
#define BUSY_SHARE 0.95

typedef struct {
    const sc_fleet_desc *desc;
    sc_bot_context shared;
    sc_bot_script *script;
    sc_bot *bots;
    uint32_t count, started; /* This fleet has `count` of the run's bots. */
    sc_fleet_share share;
    sc_fleet_progress own_progress; /* This is the board of a fleet that runs alone. */
    sc_random seeds;
    uv_timer_t pulse;
    uv_prepare_t throttle;
    int64_t throttled_us;
    uv_signal_t signals[2];
    bool terminal;
    int64_t start_us, start_cpu_us, pulse_us, supervised_us, closing_us;
    int64_t second_us, second_cpu_us;
    uint64_t second_bytes;
} fleet;

static int64_t cpu_us(void) { return sc_clock_read_us(CLOCK_THREAD_CPUTIME_ID); }

static sc_bot_totals add_up(const fleet *run, int64_t now_us) {
    sc_bot_totals totals = {0};
    for (uint32_t i = 0; i < run->started; i++) sc_bot_add_totals(&run->bots[i], &totals, now_us);
    return totals;
}

static sc_fleet_progress *progress_of(const fleet *run) { return &run->share.board[run->share.number]; }

static uint64_t count_online(fleet *run) {
    uint64_t online = 0;
    progress_of(run)->online = run->shared.online;
    for (uint32_t i = 0; i < run->share.count; i++) online += run->share.board[i].online;
    return online;
}

/* The first fleet shows the progress of all. The cursor stays at the line's start, so a log line writes over it. */
static void show_progress(fleet *run, double cpu_share, int64_t now_us) {
    const sc_bot_results *results = run->shared.results;
    sc_bot_totals totals = add_up(run, now_us);
    progress_of(run)->bytes = totals.bytes;
    progress_of(run)->desyncs = totals.desyncs;
    progress_of(run)->errors = results->errors;
    if (run->share.number) return;
    uint64_t bytes = 0, desyncs = 0, errors = 0;
    for (const sc_fleet_progress *each = run->share.board; each < run->share.board + run->share.count; each++) {
        bytes += each->bytes;
        desyncs += each->desyncs;
        errors += each->errors;
    }
    double rate = (double)(bytes - run->second_bytes) / (double)(now_us - run->second_us);
    run->second_bytes = bytes;
    if (!run->terminal && results->whole_seconds % LOGGED_PROGRESS_S) return;
    fprintf(stderr,
            "%4.0f s  %" PRIu64 " online  %.1f MB/s  p99 %.0f ms  %" PRIu64 " errors  %" PRIu64
            " desyncs  cpu %.0f%%%s",
            (double)(now_us - run->start_us) / 1e6, count_online(run), rate,
            (double)sc_histogram_percentile(&results->touch, 0.99) / 1000, errors, desyncs, 100 * cpu_share,
            run->terminal ? "\033[K\r" : "\n");
}

static void note_lag(fleet *run, int64_t now_us) {
    sc_bot_results_lag(run->shared.results, now_us - run->pulse_us - PULSE_MS * 1000);
    run->pulse_us = now_us;
}

static void count_seconds(fleet *run, int64_t now_us) {
    sc_bot_results *results = run->shared.results;
    if (now_us - run->second_us < 1000000) return;
    int64_t used_us = cpu_us();
    double share = (double)(used_us - run->second_cpu_us) / (double)(now_us - run->second_us);
    results->whole_seconds++;
    results->busy_seconds += share >= BUSY_SHARE;
    show_progress(run, share, now_us);
    run->second_us = now_us;
    run->second_cpu_us = used_us;
}

static void ramp_up(fleet *run, int64_t since_pulse_us, int64_t now_us) {
    uint32_t clients = run->count;
    int64_t most = SC_MIN(since_pulse_us / START_GAP_US + 1, MOST_STARTS_A_PULSE);
    for (int i = 0; i < most && run->started < clients; i++) {
        if ((double)(now_us - run->start_us) < run->desc->ramp_s * 1e6 * run->started / clients) return;
        /* Until the server has answered, one bot is enough to find which of its addresses works. */
        if (run->started && !run->shared.reached) return;
        uint32_t index = run->started * run->share.count + run->share.number + 1;
        /* A bot gets the same seed however the bots are shared out. */
        uint64_t seed = 0;
        for (uint32_t skipped = run->started ? run->share.count : index; skipped; skipped--)
            seed = sc_random_next(&run->seeds);
        sc_bot_start(&run->bots[run->started++], &run->shared, index, seed, sc_bot_script_task(run->script, index));
    }
}

static void check_outcomes(fleet *run, int64_t now_us) {
    sc_bot_results *results = run->shared.results;
    uint64_t missing = 0;
    /* A generator that has fallen behind may have received answers that it has not read. */
    int64_t answers_due_us = sc_bot_results_invalid(results) ? INT64_MIN : now_us - SETTLE_TIMEOUT_US;
    for (uint32_t i = 0; run->shared.reached && i < run->started; i++)
        sc_bot_check_outcome(&run->bots[i], answers_due_us);
    for (uint32_t i = 0; i < run->started; i++)
        missing += !run->bots[i].joined && !run->bots[i].given_up && !run->bots[i].impaired;
    if (missing && !results->errors)
        sc_bot_results_error(results, 0, "%" PRIu64 " bots had not joined by the end", missing);
}

static void stop(fleet *run, int64_t now_us) {
    sc_bot_results *results = run->shared.results;
    if (run->terminal) fputs("\033[K", stderr);
    sc_bot_script_progress progress = sc_bot_script_about(run->script);
    results->totals = add_up(run, now_us);
    results->seconds = (double)(now_us - run->start_us) / 1e6;
    results->cpu_seconds = (double)(cpu_us() - run->start_cpu_us) / 1e6;
    if (run->desc->script.path) results->unfinished = run->started - progress.returned - progress.failed;
    if (now_us > run->pulse_us) note_lag(run, now_us);
    check_outcomes(run, now_us);
    run->shared.stopped = true;
    uv_stop(&run->shared.loop);
}

static void start_closing(fleet *run, int64_t now_us) {
    run->shared.closing = true;
    run->closing_us = now_us;
    for (uint32_t i = 0; i < run->started; i++) run->bots[i].checks_at_closing = run->bots[i].info->hash_checks;
}

static bool all_settled(const fleet *run) {
    for (uint32_t i = 0; i < run->started; i++)
        if (!sc_bot_settled(&run->bots[i])) return false;
    return true;
}

static bool all_given_up(const fleet *run) {
    uint32_t count = 0;
    while (count < run->started && run->bots[count].given_up) count++;
    return count == run->count;
}

static bool is_done(const fleet *run, int64_t now_us) {
    sc_bot_script_progress progress = sc_bot_script_about(run->script);
    uint32_t clients = run->count;
    if (progress.failed == clients || all_given_up(run)) return true;
    if (run->started < clients) return false;
    if (run->desc->duration_s > 0) return (double)(now_us - run->start_us) >= run->desc->duration_s * 1e6;
    return progress.returned + progress.failed == clients;
}

/* Bots that are done go on watching until every fleet is. */
static bool time_is_up(const fleet *run, int64_t now_us) {
    if (is_done(run, now_us)) progress_of(run)->done = true;
    for (uint32_t i = 0; i < run->share.count; i++)
        if (!run->share.board[i].done) return false;
    return true;
}

static void supervise(void *context, int64_t now_us) {
    fleet *run = context;
    sc_bot_context *shared = &run->shared;
    if (shared->stopped) return;
    int64_t since_pulse_us = now_us - run->supervised_us;
    run->supervised_us = now_us;
    shared->overdue_us = now_us + OVERDUE_US;
    shared->results->peak_online = SC_MAX(shared->results->peak_online, count_online(run));
    count_seconds(run, now_us);
    if (sc_bot_script_about(run->script).runaway) {
        stop(run, now_us);
    } else if (!shared->reached && now_us - run->start_us > REACH_TIMEOUT_US) {
        sc_bot_results_error(shared->results, 0, "cannot reach %s%s%s: %s", shared->url->authority, shared->url->base,
                             shared->targets.count > 1 ? ", or any other of the URLs" : "", shared->unreached.message);
        stop(run, now_us);
    } else if (shared->closing) {
        if (now_us - run->closing_us > SETTLE_TIMEOUT_US || all_settled(run)) stop(run, now_us);
    } else {
        ramp_up(run, since_pulse_us, now_us);
        if (time_is_up(run, now_us)) start_closing(run, now_us);
    }
}

/* Lag is measured by this timer alone, since the generator is behind even if bots call supervise() meanwhile. */
static void on_pulse(uv_timer_t *timer) {
    fleet *run = timer->data;
    int64_t now_us = sc_clock_monotonic_us();
    if (!run->shared.stopped) note_lag(run, now_us);
    supervise(run, now_us);
}

static void on_signal(uv_signal_t *signal, int number) {
    (void)number;
    fleet *run = signal->data;
    if (run->shared.stopped) return;
    if (run->shared.closing)
        stop(run, sc_clock_monotonic_us());
    else
        start_closing(run, sc_clock_monotonic_us());
}

/* The host is looked up once, because a lookup blocks and would delay every bot at each connection. */
static bool look_up(sc_bot_target *target, sc_error *err) {
    struct addrinfo *found;
    int status = getaddrinfo(target->url->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) return sc_fail(err, "cannot find the host '%s': %s", target->url->host, gai_strerror(status));
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        char numeric[NI_MAXHOST];
        if (getnameinfo(each->ai_addr, each->ai_addrlen, numeric, sizeof numeric, NULL, 0, NI_NUMERICHOST) == 0)
            SC_PUSH(target->addresses, sc_copy_text(numeric));
    }
    freeaddrinfo(found);
    return target->addresses.count || sc_fail(err, "the host '%s' has no address", target->url->host);
}

static void finish_target(sc_bot_target *target) {
    for (size_t i = 0; i < target->addresses.count; i++) free(target->addresses.items[i]);
    free(target->addresses.items);
}

/* With many bots, waking for each frame costs more than reading it, and on loopback the server pays for that too. So
 * the loop turns at most once in MIN_LOOP_PERIOD_US, which adds at most that to a measured time. */
static void throttle_loop(uv_prepare_t *throttle) {
    fleet *run = throttle->data;
    int64_t left_us = run->throttled_us + MIN_LOOP_PERIOD_US - sc_clock_monotonic_us();
    if (left_us > 0 && run->shared.online >= THROTTLED_BOTS) usleep((useconds_t)left_us);
    run->throttled_us = sc_clock_monotonic_us();
}

static void play(fleet *run) {
    static const int signal_numbers[] = {SIGINT, SIGTERM};
    uv_loop_t *loop = &run->shared.loop;
    for (size_t i = 0; i < SC_COUNT(run->signals); i++) {
        uv_signal_init(loop, &run->signals[i]);
        run->signals[i].data = run;
        uv_signal_start(&run->signals[i], on_signal, signal_numbers[i]);
    }
    run->start_us = run->pulse_us = run->supervised_us = run->second_us = sc_clock_monotonic_us();
    run->start_cpu_us = run->second_cpu_us = cpu_us();
    uv_timer_init(loop, &run->pulse);
    run->pulse.data = run;
    uv_timer_start(&run->pulse, on_pulse, 0, PULSE_MS);
    uv_prepare_init(loop, &run->throttle);
    run->throttle.data = run;
    uv_prepare_start(&run->throttle, throttle_loop);
    uv_run(loop, UV_RUN_DEFAULT);

    for (uint32_t i = 0; i < run->started; i++) sc_bot_stop(&run->bots[i]);
    for (size_t i = 0; i < SC_COUNT(run->signals); i++) uv_close((uv_handle_t *)&run->signals[i], NULL);
    uv_close((uv_handle_t *)&run->pulse, NULL);
    uv_close((uv_handle_t *)&run->throttle, NULL);
}

static bool play_on_loop(fleet *run, sc_error *err) {
    sc_bot_context *shared = &run->shared;
    int status = uv_loop_init(&shared->loop);
    if (status != 0) return sc_fail(err, "cannot make an event loop: %s", uv_strerror(status));
    void *loop = &shared->loop;
    const sc_url *url = shared->url; /* The library starts TLS only if it is given a URL that needs it. */
    for (size_t i = 0; i < shared->targets.count; i++)
        if (shared->targets.items[i].url->tls) url = shared->targets.items[i].url;
    bool started = sc_network_create(&shared->network, sc_client_socket_protocols(), url, &loop, err);
    if (started) {
        play(run);
        /* On a loop that is not its own, the library closes its handles first, and frees itself when asked again. */
        lws_context_destroy(shared->network);
        uv_run(&shared->loop, UV_RUN_DEFAULT);
        if (shared->network) lws_context_destroy(shared->network);
    }
    uv_loop_close(&shared->loop);
    return started;
}

bool sc_fleet_run(const sc_fleet_desc *desc, sc_bot_results *results, sc_error *err) {
    fleet run = {.desc = desc,
                 .shared = {.url = desc->urls,
                            .allow_drops = desc->allow_drops,
                            .key = desc->key,
                            .churn_us = llround(desc->churn_s * 1e6),
                            .unreached = {"it did not answer"},
                            .results = results,
                            .resume = sc_bot_script_resume,
                            .overdue = supervise,
                            .fleet = &run},
                 .seeds.state = desc->script.seed,
                 .terminal = isatty(STDERR_FILENO)};
    run.share = desc->share.count ? desc->share : (sc_fleet_share){0, 1, &run.own_progress};
    run.count = (desc->script.clients - run.share.number + run.share.count - 1) / run.share.count;
    results->clients = desc->script.clients;
    results->seed = desc->script.seed;
    run.shared.script = run.script = sc_bot_script_create(&desc->script, err);
    if (!run.script) return false;
    run.bots = sc_alloc(run.count, sizeof *run.bots);
    bool played = true;
    for (size_t i = 0; played && i < desc->url_count; i++) {
        SC_PUSH(run.shared.targets, (sc_bot_target){.url = &desc->urls[i]});
        played = look_up(&run.shared.targets.items[i], err);
    }
    played = played && play_on_loop(&run, err);

    sc_bot_script_destroy(run.script);
    for (uint32_t i = 0; i < run.started; i++) sc_bot_finish(&run.bots[i]);
    free(run.bots);
    for (size_t i = 0; i < run.shared.targets.count; i++) finish_target(&run.shared.targets.items[i]);
    free(run.shared.targets.items);
    return played;
}
