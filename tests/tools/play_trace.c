/* Plays a session trace with the C session. tests/traces/README.md describes the commands on stdin and the events on
 * stdout; tests/web/play_trace.mjs does the same with the browser's session. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "client/core/session.h"

#define SERVER_AHEAD_US INT64_C(5000000000000)

typedef struct {
    sc_session *session;
    sc_reader *reader;
    sc_buffer *pongs; /* These arrive in the next millisecond. */
    const sc_showing *showing;
    int64_t now_us;
    bool answers_pings, frozen;
    sc_asset_state assets;
} trace_player;

static sc_asset_state asset_state(void *context, sc_asset_id id) { return (void)id, ((trace_player *)context)->assets; }

static void print_event(const trace_player *player, const char *name) {
    printf("%" PRId64 " %s ", player->now_us / 1000, name);
}

static void poll_session(trace_player *player) {
    if (player->frozen) return;
    for (sc_session_order order; (order = sc_session_poll(player->session, player->now_us)) != SC_SESSION_CARRY_ON;) {
        print_event(player, order == SC_SESSION_DIAL ? "dial" : "close");
        puts("");
    }
    sc_bytes output = sc_session_take_output(player->session);
    if (!output.size) return;
    print_event(player, "sent");
    for (size_t i = 0; i < output.size; i++) printf("%02x", output.data[i]);
    puts("");
    for (sc_message in; output.size && sc_read_from_client(player->reader, &output, &in, NULL) == SC_ACCEPTED;) {
        sc_message pong = {SC_MSG_PONG, .pong = {in.ping.client_time, player->now_us + SERVER_AHEAD_US + 500}};
        if (in.type == SC_MSG_PING && player->answers_pings) sc_message_write(player->pongs, &pong);
    }
}

static void pass_millisecond(trace_player *player) {
    player->now_us += 1000;
    if (player->pongs->size) sc_session_receive(player->session, sc_buffer_bytes(player->pongs), player->now_us);
    player->pongs->size = 0;
    if (!player->frozen) player->showing = sc_session_advance(player->session, player->now_us);
    poll_session(player);
}

static void receive_hex(trace_player *player, char *hex) {
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++) hex[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    sc_session_receive(player->session, (sc_bytes){(const uint8_t *)hex, size}, player->now_us);
}

static void report(const trace_player *player) {
    const sc_session_info *info = sc_session_about(player->session);
    print_event(player, "state");
    printf("{\"online\": %s, \"stream\": %u, \"tick\": %.4f, \"delay\": %.3f, \"desyncs\": %" PRIu64 "}\n",
           info->phase == SC_SESSION_ONLINE ? "true" : "false", player->showing->stage.stream, player->showing->tick,
           (double)info->delay_us / 1000, info->desyncs);
}

static void run_command(trace_player *player, const char *command, char *argument) {
    long number = strtol(argument, NULL, 10);
    if (strcmp(command, "pass") == 0)
        while (number-- > 0) pass_millisecond(player);
    if (strcmp(command, "receive") == 0) receive_hex(player, argument);
    if (strcmp(command, "open") == 0) sc_session_opened(player->session, player->now_us);
    if (strcmp(command, "close") == 0) sc_session_closed(player->session, NULL, player->now_us);
    if (strcmp(command, "pongs") == 0) player->answers_pings = number;
    if (strcmp(command, "frozen") == 0) player->frozen = number;
    if (strcmp(command, "load") == 0) player->assets = SC_ASSET_HELD;
    if (strcmp(command, "touch") == 0) sc_session_touch(player->session, number, &(sc_finger){0, 0.5, 0.5}, 1);
    if (strcmp(command, "report") == 0) report(player);
    poll_session(player);
}

int main(void) {
    trace_player player = {.reader = sc_reader_create(), .pongs = sc_buffer_create(0), .answers_pings = true};
    player.session = sc_session_create(&(sc_session_desc){.hooks = {.context = &player, .asset = asset_state}});
    player.showing = sc_session_advance(player.session, 0);
    poll_session(&player);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        char *argument = strchr(line, ' ');
        *argument++ = 0;
        run_command(&player, line, argument);
    }
    free(line);
    sc_session_destroy(player.session);
    sc_reader_destroy(player.reader);
    sc_buffer_release(player.pongs);
    return 0;
}
