/* scenecast-bot runs thousands of scripted clients against a server. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "client/bot/report.h"
#include "client/bot/workers.h"
#include "shared/log.h"
#include "shared/options.h"

enum {
    MAX_CLIENTS = 1000000,
    MAX_CLIENTS_A_URL = 60000, /* One address has no more ports to dial from. */
    MAX_CORES = 256,
    BOTS_A_CORE = 2000, /* Unless told, a run with no script takes another core for each this many bots. */
    SPARE_DESCRIPTORS = 64,
    HEAP_BYTES_A_BOT = 256 * 1024,
    DEFAULT_DURATION_S = 10,
};
#define LONGEST_S 1e8

typedef struct {
    int64_t clients, seed, cores;
    bool allow_drops;
    double duration, ramp, churn;
    const char *key, *json;
} bot_settings;

static const sc_option options[] = {
    {"clients", "N", SC_OPTION_INTEGER, offsetof(bot_settings, clients), "how many bots to run (default 1)", 1,
     MAX_CLIENTS},
    {"duration", "SECONDS", SC_OPTION_NUMBER, offsetof(bot_settings, duration),
     "how long to run, the ramp included (default: until every bot's script has returned; with no script, 10 s past "
     "the ramp)",
     0.001, LONGEST_S},
    {"ramp", "SECONDS", SC_OPTION_NUMBER, offsetof(bot_settings, ramp), "spread the joins over this long (default 0)",
     0, LONGEST_S},
    {"churn", "SECONDS", SC_OPTION_NUMBER, offsetof(bot_settings, churn),
     "make each bot drop out about this often, and resume within a second", 0.01, LONGEST_S},
    {"cores", "N", SC_OPTION_INTEGER, offsetof(bot_settings, cores),
     "share the bots among this many processes, each with its own Lua state (default 1; with no script, one for each "
     "2000 bots)",
     1, MAX_CORES},
    {"allow-drops", NULL, SC_OPTION_FLAG, offsetof(bot_settings, allow_drops),
     "count a lost connection as no error if its bot comes back, as when a relay is killed on purpose", 0, 0},
    {"seed", "N", SC_OPTION_INTEGER, offsetof(bot_settings, seed), "seed each bot's math.random and jitter (default 1)",
     0, 0x1p53},
    {"key", "KEY", SC_OPTION_TEXT, offsetof(bot_settings, key), "the server's join key, or a screen's key", 0, 0},
    {"json", "FILE", SC_OPTION_PATH, offsetof(bot_settings, json),
     "write the report there too; with - it goes to stdout, and the summary to stderr", 0, 0},
};

static const sc_program program = {
    .name = "scenecast-bot",
    .usage = "URL [URL...] [SCRIPT.lua] [-- ARGS]",
    .summary = "load-test a scenecast server with scripted clients",
    .description =
        "Each bot joins as a viewer does, decodes every frame and checks its mirror against the server's "
        "hash. SCRIPT.lua gets ARGS as `...` and returns a function, which runs as a coroutine for each bot. "
        "Without a script, bots tap and drag at random. Given several URLs, such as those of relays, the bots share "
        "them out, and try another after a failure.\n\n"
        "The exit status is 1 after an error or a desync, and when the run is invalid because this program "
        "was the bottleneck.",
    .examples = "scenecast-bot localhost:7420 --clients 200 --duration 30\n"
                "scenecast-bot localhost:7420 examples/vote/bot.lua --clients 800 --ramp 55 --json report.json",
    .options = options,
    .option_count = SC_COUNT(options),
    .min_operands = 1,
    .max_operands = SC_MAX_WORDS,
    .takes_rest = true,
};

/* A bot that reconnects holds its old socket for a moment, so twice as many are asked for, and fewer will do. */
static bool raise_descriptor_limit(int64_t clients, sc_error *err) {
    rlim_t needed = (rlim_t)clients + SPARE_DESCRIPTORS, wanted = needed + (rlim_t)clients;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return sc_fail(err, "cannot read the descriptor limit: %s", strerror(errno));
    /* The limit is also lowered, because libwebsockets sizes its tables by it. */
    limit.rlim_cur = SC_MIN(SC_MAX(wanted, 1024U), limit.rlim_max);
    if (limit.rlim_cur < needed)
        return sc_fail(err,
                       "%lld bots need %llu file descriptors, and the hard limit is %llu; raise it (ulimit -Hn, "
                       "LimitNOFILE= or docker's --ulimit nofile), or share the bots among more processes with --cores",
                       (long long)clients, (unsigned long long)needed, (unsigned long long)limit.rlim_max);
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 || sc_fail(err, "cannot raise the descriptor limit to %llu: %s",
                                                            (unsigned long long)limit.rlim_cur, strerror(errno));
}

/* Each frame goes to another bot's memory, so address translation is a good part of the cost. This grows the heap in
 * advance and asks for huge pages for it. Nothing is used until it is touched. */
static void prefer_huge_pages(int64_t clients) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    size_t size = SC_MIN((size_t)clients, (size_t)4096) * HEAP_BYTES_A_BOT, page = (size_t)sysconf(_SC_PAGESIZE);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    void *heap = aligned_alloc(page, size);
    if (heap) madvise(heap, size, MADV_HUGEPAGE);
    free(heap);
#else
    (void)clients;
#endif
}

static bool cannot_write(const char *path, sc_error *err) {
    return sc_fail(err, "cannot write '%s': %s", path, strerror(errno));
}

/* The report takes stdout for itself, so that what a script prints cannot spoil it. */
static FILE *take_stdout(void) {
    FILE *taken = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (taken) dup2(STDERR_FILENO, STDOUT_FILENO);
    return taken;
}

/* The report's file is opened first, so that a wrong path does not cost a whole run. */
static bool run(const sc_fleet_desc *desc, uint32_t cores, const char *json_path, sc_bot_results *results,
                sc_error *err) {
    if (!raise_descriptor_limit((desc->script.clients + cores - 1) / cores, err)) return false;
    FILE *json = !json_path ? NULL : strcmp(json_path, "-") == 0 ? take_stdout() : fopen(json_path, "w");
    if (json_path && !json) return cannot_write(json_path, err);
    bool ran = cores > 1 ? sc_workers_run(desc, cores, results, err) : sc_fleet_run(desc, results, err);
    if (ran) {
        sc_report_print_summary(results, stdout);
    } else {
        sc_bot_results_error(results, 0, "%s", err->message);
    }
    bool written = !json || sc_report_write_json(results, json) || cannot_write(json_path, err);
    if (json) fclose(json);
    return written;
}

/* A last operand after the first is the script, unless it can only be a URL. */
static const char *find_script(const sc_words *operands) {
    const char *last = operands->items[operands->count - 1];
    size_t size = strlen(last);
    bool is_url =
        strchr(last, ':') && access(last, F_OK) != 0 && (size < 4 || strcasecmp(last + size - 4, ".lua") != 0);
    return operands->count > 1 && !is_url ? last : NULL;
}

/* The bots of one script share its locals, so they stay in one process unless the user says otherwise. */
static uint32_t choose_cores(const bot_settings *given, const char *script) {
    cpu_set_t allowed;
    int64_t available = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    int64_t wanted = script ? 1 : SC_MIN(available, (given->clients + BOTS_A_CORE - 1) / BOTS_A_CORE);
    return (uint32_t)SC_MIN(given->cores ? given->cores : wanted, given->clients);
}

static int load_test(const bot_settings *given, const sc_fleet_desc *desc) {
    uint32_t cores = choose_cores(given, desc->script.path);
    signal(SIGPIPE, SIG_IGN);
    prefer_huge_pages(given->clients / cores);
    sc_bot_results *results = sc_bot_results_create();
    sc_error err;
    bool reported = run(desc, cores, given->json, results, &err);
    if (!reported) sc_log_error("%s", err.message);
    int status = reported && sc_report_passed(results) ? SC_EXIT_OK : SC_EXIT_FAILURE;
    sc_bot_results_destroy(results);
    return status;
}

int main(int argc, char **argv) {
    bot_settings given = {.clients = 1, .seed = 1};
    sc_arguments arguments;
    int status = sc_options_parse(&program, argc, argv, &given, &arguments);
    if (status != SC_KEEP_GOING) return status;
    const char *script = find_script(&arguments.operands);
    size_t url_count = arguments.operands.count - (script != NULL);
    for (size_t i = 1; i < url_count; i++)
        if (!strchr(arguments.operands.items[i], ':'))
            return sc_options_refuse(&program,
                                     "unexpected argument '%s'; a further URL needs its scheme or its port, and a "
                                     "script's arguments go after --",
                                     arguments.operands.items[i]);
    if (!script && given.duration == 0) given.duration = given.ramp + DEFAULT_DURATION_S;
    if (given.duration > 0 && given.ramp > given.duration)
        return sc_options_refuse(&program, "--ramp is longer than --duration, which includes it");
    if (given.clients > (int64_t)url_count * MAX_CLIENTS_A_URL)
        return sc_options_refuse(&program, "--clients takes at most %d for each URL", MAX_CLIENTS_A_URL);
    sc_url urls[SC_MAX_WORDS];
    sc_error err;
    size_t parsed = 0;
    while (parsed < url_count && sc_url_parse(&urls[parsed], arguments.operands.items[parsed], &err)) parsed++;
    sc_fleet_desc desc = {
        .urls = urls,
        .url_count = url_count,
        .allow_drops = given.allow_drops,
        .key = given.key,
        .script = {script, arguments.rest, arguments.rest_count, (uint32_t)given.clients, (uint64_t)given.seed},
        .ramp_s = given.ramp,
        .churn_s = given.churn,
        .duration_s = given.duration,
    };
    status = parsed == url_count ? load_test(&given, &desc) : sc_options_refuse(&program, "%s", err.message);
    while (parsed) sc_url_finish(&urls[--parsed]);
    return status;
}
