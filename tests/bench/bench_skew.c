/* How far apart the instants are that six real clients of one wall show, over loopback. Each has its own threads,
 * socket and estimate of the server's clock, and all are asked for their picture at one time. */
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/client.h"
#include "shared/clock.h"
#include "tests/bench/bench.h"

enum { SCREENS = 6, HZ = 60, SETTLE_US = 2000000, MEASURE_US = 8000000, FRAME_US = 16000 };

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "bench_skew: %s\n", what);
    exit(1);
}

/* Starts the server and returns its output, which begins with its URL. */
static FILE *start_server(pid_t *pid) {
    const char *build = getenv("SCENECAST_BUILD");
    char *program = sc_format("%s/bin/scenecast-server", build ? build : "build");
    char *words[] = {program, "examples/wall", "--port", "0", NULL};
    char *variables[] = {"SCENECAST_TOKEN=token-of-the-benchmark", NULL};
    int ends[2];
    require(pipe(ends) == 0, "cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    require(posix_spawn(pid, program, &actions, NULL, words, variables) == 0, "cannot start the server");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    free(program);
    return fdopen(ends[0], "r");
}

/* Returns the clients' skew in milliseconds, which is infinite unless all of them show the scene. */
static double skew_now(sc_net_client *const *clients) {
    int64_t now_us = sc_clock_monotonic_us();
    double first = INFINITY, last = -INFINITY;
    bool ready = true;
    for (int i = 0; i < SCREENS; i++) {
        const sc_showing *showing = sc_net_client_advance(clients[i], now_us);
        ready &= showing->ready && showing->stage.mirror;
        first = fmin(first, showing->tick);
        last = fmax(last, showing->tick);
    }
    return ready ? (last - first) * 1000 / HZ : INFINITY;
}

static double worst_skew(sc_net_client *const *clients, int64_t duration_us) {
    double worst = 0;
    for (int64_t end_us = sc_clock_monotonic_us() + duration_us; sc_clock_monotonic_us() < end_us; usleep(FRAME_US))
        worst = fmax(worst, skew_now(clients));
    return worst;
}

int main(void) {
    pid_t server;
    FILE *output = start_server(&server);
    char line[256];
    sc_url url;
    sc_error err;
    require(output && fgets(line, sizeof line, output), "the server did not start");
    require(sc_url_parse(&url, line + strlen("serving "), &err), err.message);

    sc_net_client *clients[SCREENS];
    for (int i = 0; i < SCREENS; i++) {
        char screen[] = {'r', '1' + i / 3, 'c', '1' + i % 3, 0};
        clients[i] =
            sc_net_client_create(&(sc_net_client_desc){.url = &url, .screen = screen, .cache_folder = ""}, &err);
        require(clients[i], err.message);
    }
    worst_skew(clients, SETTLE_US);
    double worst_ms = worst_skew(clients, MEASURE_US);

    for (int i = 0; i < SCREENS; i++) sc_net_client_destroy(clients[i]);
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    fclose(output);
    sc_url_finish(&url);
    require(isfinite(worst_ms), "a screen lost its picture");
    bench_print((bench_row){
        .name = "worst skew of a wall's six clients, on loopback", .unit = "ms", .value = worst_ms, .at_most = 2});
    return 0;
}
