/* How many clients the real server holds on one core, with 200 swarm nodes. As in Colyseus's row, the clients on the
 * other core decode nothing, so that the server is what runs out. They do acknowledge and ping as viewers do.
 *
 * A client is held if it gets every frame, 60 a second, and 99% of all frames arrive within two ticks of their time.
 * At a rate of 20, a frame's time is that of the last write that could carry it. */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/bot/histogram.h"
#include "protocol/messages.h"
#include "shared/clock.h"
#include "tests/bench/bench.h"
#include "tests/unit/loopback.h"

#define HELD "clients held at 60 Hz on one core"
enum { STEP = 250, COSTED = 1000, WANTED = 2500, MOST = 12000, SLOW_RATE = 20, SLOW_START = 3000, SLOW_STEP = 500 };
enum { HZ = 60, LEAST_HZ = 59, MOST_LATE_US = 2000000 / HZ, TICKS_PER_ACK = 15, TICKS_PER_PING = 60 };
enum { SETTLE_US = 500000, MEASURE_US = 2000000, READ_BYTES = 65536 };

typedef struct {
    int socket;
    sc_buffer *unread;
} client;

typedef struct {
    pid_t server;
    int port, poller;
    uint64_t ticks_per_write;
    client clients[MOST];
    size_t count;
    sc_reader *reader;
    int64_t origin_us; /* the time of tick 0, on this machine's clock, which is the server's too */
    uint64_t deltas, keys;
    uint64_t followers; /* deltas that came in one write with an earlier one */
    sc_histogram lateness;
    sc_buffer *out;
} crowd;

static void pin(int core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    must(sched_setaffinity(0, sizeof cores, &cores) == 0, "keep to one core");
}

static void start_server(crowd *c, int core) {
    const char *build = getenv("SCENECAST_BUILD");
    char *path = sc_format("%s/bin/scenecast-server", build ? build : "build"), line[256] = "";
    char rate[8];
    snprintf(rate, sizeof rate, "%d", HZ / (int)c->ticks_per_write);
    int ends[2];
    must(pipe(ends) == 0 && (c->server = fork()) >= 0, "start the server");
    if (!c->server) {
        pin(core);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        setenv("SCENECAST_TOKEN", "token-of-the-benchmark", true);
        execl(path, path, "tests/bench/swarm.lua", "--port", "0", "--max-clients", "20000", "--", "200", "swarm", rate,
              NULL);
        _exit(1);
    }
    close(ends[1]);
    must(read(ends[0], line, sizeof line - 1) > 0 && strchr(line, ':'), "read the server's address");
    c->port = (int)strtol(strrchr(line, ':') + 1, NULL, 10);
    free(path);
}

/* The messages are short, and the mask is zeros. */
static void say(crowd *c, const client *who, sc_message message, bool with_ping) {
    uint8_t head[] = {0x82, 0x80, 0, 0, 0, 0};
    sc_buffer *out = sc_buffer_reuse(&c->out);
    sc_buffer_append(out, head, sizeof head);
    sc_message_write(out, &message);
    if (with_ping) sc_message_write(out, &(sc_message){.type = SC_MSG_PING});
    out->data[1] |= (uint8_t)(out->size - sizeof head);
    must(send(who->socket, out->data, out->size, MSG_NOSIGNAL) > 0, "write to the server");
}

static void note_clock(crowd *c, sc_bytes bytes) {
    sc_message message;
    must(sc_read_from_server(c->reader, &bytes, &message, NULL) == SC_ACCEPTED, "read a message");
    if (message.type == SC_MSG_CLOCK)
        c->origin_us = message.clock.server_us - (int64_t)message.clock.tick * 1000000 / HZ;
}

static void take_messages(crowd *c, const client *who, sc_bytes rest) {
    uint64_t before = c->deltas;
    for (sc_bytes message; rest.size;) {
        must(sc_message_split(&rest, &message, NULL) == SC_ACCEPTED, "make out a message");
        sc_msg_frame frame;
        sc_message_type type = sc_frame_peek(message, &frame);
        c->keys += type == SC_MSG_KEY;
        if (type == SC_MSG_UNKNOWN) note_clock(c, message);
        if (type != SC_MSG_DELTA) continue;
        c->followers += c->deltas++ != before;
        sc_histogram_add(&c->lateness, sc_clock_monotonic_us() - c->origin_us - (int64_t)frame.tick * 1000000 / HZ);
        uint64_t turn = frame.tick + (uint64_t)(who - c->clients);
        if (turn % (TICKS_PER_ACK * c->ticks_per_write) == 0)
            say(c, who, (sc_message){SC_MSG_ACK, .ack.tick = frame.tick},
                turn % (TICKS_PER_PING * c->ticks_per_write) == 0);
    }
}

static void read_client(crowd *c, const client *who) {
    sc_buffer *in = who->unread;
    ssize_t got = recv(who->socket, sc_buffer_reserve(in, READ_BYTES), READ_BYTES, 0);
    must(got > 0, "keep a client");
    in->size += (size_t)got;
    size_t at = 0;
    while (in->size - at >= 4) {
        const uint8_t *head = in->data + at;
        must(head[1] < 127, "take a frame past 64 KB");
        size_t head_size = head[1] < 126 ? 2 : 4, size = head[1] < 126 ? head[1] : (size_t)head[2] << 8 | head[3];
        if (in->size - at < head_size + size) break;
        if (head[0] == 0x82) take_messages(c, who, (sc_bytes){head + head_size, size});
        at += head_size + size;
    }
    memmove(in->data, in->data + at, in->size -= at);
}

/* It never sleeps, nor do the peer's: waking a reader is charged to the sender, but only on loopback. */
static void listen_for(crowd *c, int64_t span_us) {
    struct epoll_event events[256];
    int64_t end_us = sc_clock_monotonic_us() + span_us;
    do {
        int count = epoll_wait(c->poller, events, SC_COUNT(events), 0);
        for (int i = 0; i < count; i++) read_client(c, events[i].data.ptr);
    } while (sc_clock_monotonic_us() < end_us);
}

static void join(crowd *c) {
    enum { AT_ONCE = 50 };
    client *first = &c->clients[c->count];
    for (client *who = first; who < first + AT_ONCE; who++)
        *who = (client){loopback_ask_for_websocket(c->port), sc_buffer_create(0)};
    for (client *who = first; who < first + AT_ONCE; who++, c->count++) {
        char answer[1024];
        must(recv(who->socket, answer, sizeof answer, 0) > 0, "read the handshake");
        say(c, who, (sc_message){.type = SC_MSG_HELLO}, false);
        epoll_ctl(c->poller, EPOLL_CTL_ADD, who->socket, &(struct epoll_event){EPOLLIN, {.ptr = who}});
    }
    listen_for(c, SETTLE_US / 10);
}

typedef struct {
    bool held;
    double frame_us, core_percent, late_ms, followers_percent;
} figures;

static figures measure(crowd *c) {
    clockid_t cpu;
    must(clock_getcpuclockid(c->server, &cpu) == 0, "read the server's CPU time");
    listen_for(c, SETTLE_US);
    c->deltas = c->keys = c->followers = 0;
    memset(&c->lateness, 0, sizeof c->lateness);
    int64_t began_us = sc_clock_monotonic_us(), began_cpu_us = sc_clock_read_us(cpu);
    listen_for(c, MEASURE_US);
    double cpu_us = (double)(sc_clock_read_us(cpu) - began_cpu_us), us = (double)(sc_clock_monotonic_us() - began_us);
    int64_t late_us = sc_histogram_percentile(&c->lateness, 0.99);
    double deltas = (double)c->deltas;
    /* A key frame means that a client was made to skip. */
    bool held = !c->keys && 1e6 * deltas / (double)c->count / us >= LEAST_HZ &&
                late_us <= MOST_LATE_US + (int64_t)(c->ticks_per_write - 1) * 1000000 / HZ;
    return (figures){held, cpu_us / deltas, 100 * cpu_us / us, (double)late_us / 1e3,
                     100 * (double)c->followers / deltas};
}

static void print_strain(figures result) {
    bench_print((bench_row){"2,500 clients: the server's CPU", "% of a core", .value = result.core_percent});
    bench_print(
        (bench_row){"2,500 clients: from a tick's time to its frame's arrival, p99", "ms", .value = result.late_ms});
    bench_print(
        (bench_row){"2,500 clients: frames that share an earlier one's write", "%", .value = result.followers_percent});
}

static crowd *gather(int core, int rate) {
    crowd *c = SC_NEW(crowd);
    c->ticks_per_write = (uint64_t)(HZ / rate);
    start_server(c, core);
    c->poller = epoll_create1(EPOLL_CLOEXEC);
    c->reader = sc_reader_create();
    return c;
}

static void disperse(crowd *c) {
    kill(c->server, SIGTERM);
    waitpid(c->server, NULL, 0);
    for (size_t i = 0; i < c->count; i++) {
        close(c->clients[i].socket);
        sc_buffer_release(c->clients[i].unread);
    }
    close(c->poller);
    sc_reader_destroy(c->reader);
    sc_buffer_release(c->out);
    free(c);
}

static void measure_slow_rate(int core) {
    crowd *c = gather(core, SLOW_RATE);
    size_t most = 0;
    for (size_t wanted = SLOW_START; wanted <= MOST; most = wanted, wanted += SLOW_STEP) {
        while (c->count < wanted) join(c);
        if (!measure(c).held) break;
    }
    bench_print((bench_row){"clients held at rate = 20 on one core", "clients", .value = (double)most});
    disperse(c);
}

int main(void) {
    cpu_set_t allowed;
    int cores[2], found = 0;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int core = 0; core < CPU_SETSIZE && found < 2; core++)
        if (CPU_ISSET(core, &allowed)) cores[found++] = core;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (found < 2 || files.rlim_max < (rlim_t)MOST + 1000 || setrlimit(RLIMIT_NOFILE, &files) != 0) {
        printf("{\"name\": \"" HELD "\", \"skipped\": \"it needs two cores, and 13,000 open files\"}\n");
        return 0;
    }

    pin(cores[1]);
    crowd *c = gather(cores[0], HZ);
    size_t most = 0, most_unshared = 0;
    for (size_t wanted = COSTED; wanted <= MOST; wanted += STEP) {
        while (c->count < wanted) join(c);
        figures result = measure(c);
        if (wanted == COSTED)
            bench_print((bench_row){"whole server, CPU per frame sent", "µs", .value = result.frame_us});
        if (wanted == WANTED) print_strain(result);
        if (!result.held) break;
        most = wanted;
        if (result.followers_percent < 1) most_unshared = wanted;
    }
    bench_print((bench_row){HELD, "clients", (double)most, .at_least = WANTED});
    bench_print(
        (bench_row){"the same, with a write of its own for 99% of frames", "clients", .value = (double)most_unshared});
    disperse(c);
    measure_slow_rate(cores[0]);
    return 0;
}
