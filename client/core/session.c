#include "client/core/session.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "client/core/input_state.h"
#include "client/core/playout.h"
#include "shared/limits.h"
#include "shared/random.h"
#include "shared/version.h"

/* A ping plan says how many pings go quickly after a welcome, and how far apart the rest are. */
typedef struct {
    uint32_t burst;
    int64_t interval_us;
} ping_plan;
static const ping_plan wall_pings = {SC_WALL_PING_BURST, SC_WALL_PING_PERIOD_US},
                       viewer_pings = {SC_VIEWER_PING_BURST, SC_VIEWER_PING_PERIOD_US},
                       immediate_pings = {0, SC_BOT_PING_PERIOD_US};

struct sc_session {
    sc_session_info info;
    sc_session_hooks hooks;
    sc_reader *reader;
    sc_buffer *output, *offline_list;
    bool output_taken;
    sc_playout playout;
    sc_input_state input;
    sc_random random;

    sc_feature_set features;
    char *screen, *key, *device, *token, *run, *secret, *lang;
    sc_url_params params;
    sc_display_status display;

    bool started, open, must_hang_up, patient;
    unsigned retries;
    int64_t dial_us; /* This is when to dial while offline, and when the dial began while connecting. */
    int64_t welcomed_us, heard_us, pinged_us, acked_us, status_us;
    uint32_t pings, sequence;
    uint64_t acked_tick;
    sc_msg_status status;      /* This is the status that was last sent. */
    SC_ARRAY(int64_t) fingers; /* These are the ids of the fingers that are down on this connection. */
};

sc_session *sc_session_create(const sc_session_desc *desc) {
    sc_session *session = SC_NEW(sc_session);
    session->hooks = desc->hooks;
    session->reader = sc_reader_create();
    session->output = sc_buffer_create(0);
    session->random.state = desc->seed;
    session->key = sc_copy_text(desc->key);
    session->features = SC_ALL_FEATURES & ~desc->lacking;
    session->device = sc_copy_text(desc->device);
    session->secret = sc_copy_text(desc->secret);
    session->lang = sc_copy_text(desc->lang);
    session->display = (sc_display_status){.width = desc->width, .height = desc->height};
    session->dial_us = INT64_MIN;
    sc_session_introduce(session, desc->screen, desc->params);
    sc_playout_init(&session->playout, desc->immediate, &session->hooks, session->reader, &session->info);
    session->playout.mirrors.max_nodes = desc->max_nodes;
    return session;
}

void sc_session_destroy(sc_session *session) {
    if (!session) return;
    sc_playout_finish(&session->playout);
    sc_reader_destroy(session->reader);
    sc_buffer_release(session->output);
    sc_buffer_release(session->offline_list);
    sc_url_params_finish(&session->params);
    free(session->screen);
    free(session->key);
    free(session->device);
    free(session->token);
    free(session->run);
    free(session->secret);
    free(session->lang);
    sc_input_state_finish(&session->input);
    free(session->fingers.items);
    free(session);
}

const sc_session_info *sc_session_about(const sc_session *session) { return &session->info; }

static void set_text(char **field, const char *text) {
    char *copy = sc_copy_text(text);
    free(*field);
    *field = copy;
}

void sc_session_introduce(sc_session *session, const char *screen, const sc_url_params *params) {
    if (screen) set_text(&session->screen, screen);
    if (!params) return;
    sc_url_params_finish(&session->params);
    for (size_t i = 0; i < params->count; i++)
        sc_url_params_set(&session->params, params->items[i].name, params->items[i].value);
}

void sc_session_set_key(sc_session *session, const char *key) { set_text(&session->key, key); }
void sc_session_set_secret(sc_session *session, const char *secret) { set_text(&session->secret, secret); }

/* ---- Sending. */

static void send_message(sc_session *session, const sc_message *message) {
    assert(session->open);
    if (session->output_taken) session->output->size = 0;
    session->output_taken = false;
    sc_message_write(session->output, message);
}

sc_bytes sc_session_take_output(sc_session *session) {
    if (session->output_taken) session->output->size = 0;
    session->output_taken = true;
    return sc_buffer_bytes(session->output);
}

static uint32_t picture_side(uint32_t pixels) { return SC_MIN(pixels, (uint32_t)SC_MAX_PICTURE_SIDE); }

static void send_hello(sc_session *session) {
    sc_param *params = sc_alloc(session->params.count + 1, sizeof *params);
    size_t count = 0;
    for (size_t i = 0; i < session->params.count; i++) {
        const sc_url_param *param = &session->params.items[i];
        /* The key is a secret between the client and the server, which the scene has no use for. */
        if (strcmp(param->name, "key") != 0) params[count++] = (sc_param){param->name, param->value};
    }
    sc_msg_hello hello = {.screen = session->screen ? session->screen : sc_url_params_get(&session->params, "screen"),
                          .key = session->key ? session->key : sc_url_params_get(&session->params, "key"),
                          .token = session->token,
                          .device = session->device,
                          .version = SC_VERSION,
                          .secret = session->secret,
                          .lang = session->lang,
                          .density = session->display.density,
                          .features = session->features,
                          .width = picture_side(session->display.width),
                          .height = picture_side(session->display.height),
                          .params = params,
                          .param_count = count};
    send_message(session, &(sc_message){SC_MSG_HELLO, .hello = hello});
    session->status = (sc_msg_status){.width = hello.width, .height = hello.height, .density = hello.density};
    free(params);
}

static sc_msg_status current_status(const sc_session *session) {
    sc_msg_status status = {.width = picture_side(session->display.width),
                            .height = picture_side(session->display.height),
                            .fps = session->display.fps,
                            .rtt = (double)session->info.rtt_us / 1e6,
                            .asset_errors = session->info.asset_errors,
                            .desyncs = (uint32_t)session->info.desyncs,
                            .hidden = session->display.hidden,
                            .density = session->display.density};
    status.has_ready_tick = sc_playout_ready_tick(&session->playout, &status.ready_tick);
    return status;
}

static bool status_changed(const sc_session *session) {
    const sc_msg_status *sent = &session->status;
    if (picture_side(session->display.width) != sent->width || picture_side(session->display.height) != sent->height ||
        session->display.hidden != sent->hidden || session->display.density != sent->density ||
        session->info.asset_errors != sent->asset_errors || (uint32_t)session->info.desyncs != sent->desyncs)
        return true;
    uint64_t needed = SC_MAX(session->playout.tracker.newest_tick, session->playout.media.newest_tick), ready;
    if (sent->has_ready_tick && sent->ready_tick >= needed) return false;
    return sc_playout_ready_tick(&session->playout, &ready) && ready >= needed;
}

/* A status that says nothing new is sent only beside a ping, so it has no time of its own. */
static int64_t status_due(const sc_session *session) {
    return status_changed(session) ? session->status_us + SC_STATUS_GAP_US : SC_NEVER;
}

/* A client that the server writes to less often writes back less often too. */
static int64_t slowed(const sc_session *session, int64_t period_us, int64_t longest_us) {
    return SC_MIN(period_us * SC_MAX(session->playout.playhead.ticks_per_write, 1U), longest_us);
}

static int64_t ping_due(const sc_session *session) {
    const sc_playout *playout = &session->playout;
    const ping_plan *plan = playout->immediate        ? &immediate_pings
                            : playout->playhead.fixed ? &wall_pings
                                                      : &viewer_pings;
    if (session->pings < plan->burst) return session->pinged_us + SC_BURST_PING_PERIOD_US;
    return session->pinged_us + slowed(session, plan->interval_us, SC_LONGEST_PING_PERIOD_US);
}

static int64_t ack_period(const sc_session *session) {
    return slowed(session, SC_ACK_PERIOD_US, SC_LONGEST_ACK_PERIOD_US);
}

/* An acknowledgement of nothing but heartbeats waits to share another message's write, so it has no time of its own. */
static int64_t ack_due(const sc_session *session) {
    const sc_playout *playout = &session->playout;
    bool frames_wait = playout->complete_tick != session->acked_tick && playout->frame_tick > session->acked_tick;
    return frames_wait ? session->acked_us + ack_period(session) : SC_NEVER;
}

static void ping(sc_session *session, int64_t now_us) {
    send_message(session, &(sc_message){SC_MSG_PING, .ping.client_time = (double)now_us});
    session->pings += session->pings < UINT32_MAX;
    session->pinged_us = now_us;
}

static void acknowledge(sc_session *session, int64_t now_us) {
    session->acked_tick = session->playout.complete_tick;
    session->acked_us = now_us;
    send_message(session, &(sc_message){SC_MSG_ACK, .ack.tick = session->acked_tick});
}

static void send_due_messages(sc_session *session, int64_t now_us) {
    bool pinging = now_us >= ping_due(session);
    if (pinging) ping(session, now_us);
    if (now_us >= status_due(session) || (pinging && now_us >= session->status_us + SC_STATUS_PERIOD_US)) {
        session->status = current_status(session);
        session->status_us = now_us;
        send_message(session, &(sc_message){SC_MSG_STATUS, .status = session->status});
    }
    for (uint32_t stream; (stream = sc_mirrors_take_resync(&session->playout.mirrors, now_us));)
        send_message(session, &(sc_message){SC_MSG_RESYNC, .resync.stream = stream});
    /* An acknowledgement that is nearly due is sent early if it can share a write. */
    bool going = session->output->size && !session->output_taken;
    bool early = going && session->playout.complete_tick != session->acked_tick &&
                 now_us >= session->acked_us + ack_period(session) / 2;
    if (early || now_us >= ack_due(session)) acknowledge(session, now_us);
}

/* ---- The connection's life. */

static bool connected(const sc_session *session) {
    return session->info.phase == SC_SESSION_CONNECTING || session->info.phase == SC_SESSION_ONLINE;
}

static void drop(sc_session *session, sc_session_phase phase, int64_t now_us) {
    if (session->info.phase == SC_SESSION_ONLINE) {
        session->info.offline_since_us = session->heard_us;
        if (now_us - session->welcomed_us >= SC_STEADY_CONNECTION_US) session->retries = 0;
    }
    session->must_hang_up |= connected(session);
    session->info.phase = phase;
    session->open = false;
    session->output->size = 0;
    session->fingers.count = 0;
}

/* Copies as much of the text as fits, without cutting inside a UTF-8 character. */
static void copy_cut(char *to, size_t capacity, const char *text) {
    size_t size = strnlen(text, capacity - 1);
    while (size && ((unsigned char)text[size] & 0xc0) == 0x80) size--;
    snprintf(to, capacity, "%.*s", (int)size, text);
}

static void fail(sc_session *session, sc_retry retry, const char *reason, int64_t now_us) {
    sc_session_info *info = &session->info;
    ++*(info->phase == SC_SESSION_ONLINE ? &info->drops : &info->failures);
    info->refused = false;
    copy_cut(info->reason, sizeof info->reason, reason);
    drop(session, retry == SC_RETRY_NEVER ? SC_SESSION_ENDED : SC_SESSION_OFFLINE, now_us);

    int64_t wait_us = sc_backoff_us(SC_FIRST_RECONNECT_US, SC_LONGEST_RECONNECT_US, session->retries);
    if (retry == SC_RETRY_SLOWLY) wait_us = SC_SLOW_RECONNECT_US;
    session->retries++;
    session->dial_us = now_us + (int64_t)((double)wait_us * sc_random_between(&session->random, 0.5, 1.5));
}

static int64_t give_up_due(const sc_session *session) {
    if (session->info.phase == SC_SESSION_CONNECTING)
        return (session->open ? session->heard_us : session->dial_us) + SC_CONNECT_TIMEOUT_US;
    return session->patient ? SC_NEVER : session->heard_us + SC_SILENCE_TIMEOUT_US;
}

sc_session_order sc_session_poll(sc_session *session, int64_t now_us) {
    if (!session->started) session->info.offline_since_us = now_us;
    session->started = true;
    if (connected(session) && now_us >= give_up_due(session)) {
        bool online = session->info.phase == SC_SESSION_ONLINE;
        fail(session, SC_RETRY_SOON, online ? "the server fell silent" : "the server did not answer in time", now_us);
    }
    if (session->must_hang_up) {
        session->must_hang_up = false;
        return SC_SESSION_HANG_UP;
    }
    if (session->info.phase == SC_SESSION_OFFLINE && now_us >= session->dial_us) {
        session->info.phase = SC_SESSION_CONNECTING;
        session->dial_us = now_us;
        return SC_SESSION_DIAL;
    }
    if (session->info.phase == SC_SESSION_ONLINE) send_due_messages(session, now_us);
    return SC_SESSION_CARRY_ON;
}

int64_t sc_session_deadline(const sc_session *session) {
    if (session->must_hang_up) return 0;
    int64_t due_us = SC_NEVER;
    if (session->info.phase == SC_SESSION_OFFLINE) due_us = session->dial_us;
    if (connected(session)) due_us = give_up_due(session);
    if (session->info.phase == SC_SESSION_ONLINE) {
        const int64_t duties_us[] = {ping_due(session), ack_due(session), status_due(session),
                                     sc_mirrors_resync_due(&session->playout.mirrors)};
        for (size_t i = 0; i < SC_COUNT(duties_us); i++) due_us = SC_MIN(due_us, duties_us[i]);
    }
    return SC_MAX(due_us, 0); /* The result is not negative, so subtracting the time from it cannot overflow. */
}

void sc_session_dialled(sc_session *session, int64_t now_us) {
    if (session->info.phase == SC_SESSION_CONNECTING) session->dial_us = now_us;
}

void sc_session_opened(sc_session *session, int64_t now_us) {
    if (session->info.phase != SC_SESSION_CONNECTING || session->open) return;
    session->open = true;
    session->heard_us = now_us;
    send_hello(session);
}

void sc_session_closed(sc_session *session, const char *reason, int64_t now_us) {
    if (connected(session)) fail(session, SC_RETRY_SOON, reason ? reason : "the connection was closed", now_us);
    session->must_hang_up = false;
}

void sc_session_disconnect(sc_session *session, int64_t now_us) { drop(session, SC_SESSION_ENDED, now_us); }

void sc_session_connect(sc_session *session, bool fresh, int64_t now_us) {
    drop(session, SC_SESSION_OFFLINE, now_us);
    if (fresh) set_text(&session->token, NULL);
    session->dial_us = now_us;
    session->retries = 0;
    if (!session->started) session->info.offline_since_us = now_us;
}

void sc_session_set_patient(sc_session *session, bool patient, int64_t now_us) {
    if (session->patient && !patient) session->heard_us = now_us;
    session->patient = patient;
}

/* ---- Receiving. */

static void note_input_state(sc_session *session) {
    session->info.listening = session->input.listening;
    session->info.asked = session->input.question.id != 0;
}

static void send_last_answer(sc_session *session) {
    send_message(session, &(sc_message){SC_MSG_ANSWER, .answer = session->input.last_answer});
}

static void take_page(sc_session *session, const sc_msg_page *page) {
    sc_session_info *info = &session->info;
    copy_cut(info->title, sizeof info->title, page->title);
    info->reconnecting[0] = '\0';
    for (size_t i = 0; i < page->message_count; i++)
        if (!strcmp(page->messages[i].name, "reconnecting"))
            copy_cut(info->reconnecting, sizeof info->reconnecting, page->messages[i].value);
}

static void take_welcome(sc_session *session, const sc_msg_welcome *welcome, int64_t now_us) {
    bool new_run = !session->run || strcmp(session->run, welcome->run) != 0;
    set_text(&session->run, welcome->run);
    set_text(&session->token, welcome->token);
    sc_session_info *info = &session->info;
    info->phase = SC_SESSION_ONLINE;
    info->client_id = welcome->id;
    info->hz = (int)SC_MAX(1U, SC_MIN(welcome->hz, (uint32_t)SC_MAX_HZ));
    info->resumed = welcome->resumed;
    info->welcomes++;
    sc_input_state_welcome(&session->input, welcome->resumed);
    if (new_run) take_page(session, &(sc_msg_page){.title = ""});
    note_input_state(session);
    sc_playout_welcome(&session->playout, info->hz, new_run);
    session->welcomed_us = now_us;
    session->status_us = now_us - SC_STATUS_GAP_US;
    /* The first acknowledgement goes at once, because it retires the old token. */
    session->acked_us = now_us - SC_LONGEST_ACK_PERIOD_US;
    session->acked_tick = session->playout.complete_tick;
    session->pings = 0;
    ping(session, now_us);
}

static void take_pong(sc_session *session, double client_time, int64_t server_us, int64_t now_us) {
    /* The pong answers no ping of this connection. */
    if (client_time < (double)session->welcomed_us || client_time > (double)now_us) return;
    int64_t sent_us = (int64_t)client_time;
    session->info.rtt_us = now_us - sent_us;
    if (!session->playout.immediate)
        sc_server_clock_sample(&session->playout.playhead.clock, sent_us, server_us, now_us);
}

static void take(sc_session *session, const sc_message *message, sc_bytes bytes, int64_t now_us) {
    if (message->type == SC_MSG_BYE) {
        const char *reason = message->bye.reason[0] ? message->bye.reason : "the server said goodbye";
        fail(session, sc_bye_retry(message->bye.code), reason, now_us);
        session->info.refused = true;
    } else if (session->info.phase != SC_SESSION_ONLINE) {
        if (message->type == SC_MSG_WELCOME) take_welcome(session, &message->welcome, now_us);
    } else if (message->type == SC_MSG_LISTEN) {
        sc_input_state_listen(&session->input, message->listen);
        note_input_state(session);
    } else if (message->type == SC_MSG_ASK) {
        if (sc_input_state_ask(&session->input, &message->ask)) send_last_answer(session);
        note_input_state(session);
    } else if (message->type == SC_MSG_CAPTURE) {
        session->info.capture_requests++;
        session->info.capture_id = message->capture.id;
    } else if (message->type == SC_MSG_OFFLINE) {
        session->info.offline_lists++;
        sc_buffer_append(sc_buffer_reuse(&session->offline_list), bytes.data, bytes.size);
    } else if (message->type == SC_MSG_PAGE) {
        take_page(session, &message->page);
    } else if (message->type == SC_MSG_PONG) {
        take_pong(session, message->pong.client_time, message->pong.server_us, now_us);
    } else {
        sc_playout_take(&session->playout, message, bytes, now_us);
    }
}

void sc_session_receive(sc_session *session, sc_bytes bytes, int64_t now_us) {
    if (!session->open) return;
    session->heard_us = now_us;
    session->info.bytes += bytes.size;
    for (sc_bytes rest = bytes; rest.size && session->open;) {
        const uint8_t *start = rest.data;
        sc_message message;
        sc_error err;
        if (sc_read_from_server(session->reader, &rest, &message, &err) == SC_ACCEPTED) {
            take(session, &message, (sc_bytes){start, (size_t)(rest.data - start)}, now_us);
        } else {
            /* The messages after the bad one are lost too, and only a new connection is sure to replace them. */
            sc_error_prefix(&err, "the server sent a malformed message");
            session->info.desyncs++;
            fail(session, SC_RETRY_SOON, err.message, now_us);
        }
    }
}

/* ---- The picture. */

const sc_showing *sc_session_advance(sc_session *session, int64_t now_us) {
    const sc_showing *showing = sc_playout_advance(&session->playout, now_us);
    session->info.asset_errors = session->playout.tracker.failed + session->playout.media.failed;
    if (session->info.hz && !session->playout.immediate)
        session->info.delay_us = sc_playhead_delay(&session->playout.playhead);
    return showing;
}

const sc_mirrors *sc_session_mirrors(const sc_session *session) { return &session->playout.mirrors; }

/* Updates the list of fingers that are down. Returns false if the server would not know this finger, or would refuse
 * it. */
static bool follow_finger(sc_session *session, sc_touch_phase phase, const sc_finger *finger) {
    size_t i = 0, count = session->fingers.count;
    while (i < count && session->fingers.items[i] != finger->id) i++;
    if (!isfinite(finger->x) || !isfinite(finger->y)) return false;
    if (i < count) {
        if (phase >= SC_TOUCH_ENDED) session->fingers.items[i] = session->fingers.items[--session->fingers.count];
        return true;
    }
    if (phase != SC_TOUCH_BEGAN || count == SC_MAX_FINGERS) return false;
    SC_PUSH(session->fingers, finger->id);
    return true;
}

uint32_t sc_session_touch(sc_session *session, sc_touch_phase phase, const sc_finger *fingers, size_t count) {
    if (session->info.phase != SC_SESSION_ONLINE) return 0;
    sc_finger known[SC_MAX_FINGERS];
    sc_message message = {SC_MSG_TOUCH, .touch = {.phase = phase, .fingers = known}};
    for (size_t i = 0; i < count && message.touch.count < SC_MAX_FINGERS; i++)
        if (follow_finger(session, phase, &fingers[i])) known[message.touch.count++] = fingers[i];
    if (!message.touch.count) return 0;
    session->sequence = session->sequence % UINT32_MAX + 1;
    message.touch.seq = session->sequence;
    sc_playout_describe_touch(&session->playout, &message.touch);
    send_message(session, &message);
    return session->sequence;
}

bool sc_session_send_input(sc_session *session, sc_message message) {
    if (session->info.phase != SC_SESSION_ONLINE || !sc_input_state_admit(&session->input, &message)) return false;
    if (message.type == SC_MSG_WHEEL) {
        sc_msg_touch shown = {0};
        sc_playout_describe_touch(&session->playout, &shown);
        message.wheel =
            (sc_msg_wheel){shown.tick, shown.stream, shown.overlay, shown.rect, message.wheel.at, message.wheel.delta};
    }
    send_message(session, &message);
    return true;
}

bool sc_session_send(sc_session *session, const sc_message *message) {
    /* All of the output goes as one WebSocket message, which the server limits in size. */
    bool crowded = !session->output_taken && session->output->size > SC_MAX_CLIENT_MESSAGE_BYTES / 8;
    if (session->info.phase != SC_SESSION_ONLINE || crowded) return false;
    send_message(session, message);
    return true;
}

sc_bytes sc_session_offline_list(const sc_session *session) {
    return session->offline_list ? sc_buffer_bytes(session->offline_list) : (sc_bytes){0};
}

const sc_msg_ask *sc_session_question(const sc_session *session) {
    return session->input.question.id ? &session->input.question : NULL;
}

bool sc_session_answer(sc_session *session, const char *text) {
    if (!sc_input_state_answer(&session->input, text)) return false;
    if (session->info.phase == SC_SESSION_ONLINE) send_last_answer(session);
    note_input_state(session);
    return true;
}

void sc_session_set_display(sc_session *session, sc_display_status display) {
    if (!isfinite(display.fps) || display.fps < 0) display.fps = 0;
    session->display = display;
}
