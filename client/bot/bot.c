#include "client/bot/bot.h"

#include <string.h>

#include "shared/clock.h"

enum {
    JOIN_PATIENCE_US = 30000000,
    LONGEST_DROPOUT_US = 1000000,
    MAX_TIMED_TOUCHES = 4096,
    /* A slow link holds this much before it stops reading, as a router's queue would. */
    LINK_QUEUE_US = 250000,
    LINK_QUEUE_BYTES = 4 * 1024 * 1024,
    HELD_TICKS = 8,
    HELD_BYTES = 16 * 1024,
};

static void pump(sc_bot *bot, int64_t now_us, bool news);

/* ---- The socket, and the link that may lie between it and the session. */

static void on_opened(void *context) {
    sc_bot *bot = context;
    int64_t now_us = sc_clock_monotonic_us();
    bot->venue->reached = true;
    bot->opened = true;
    bot->shut_out = false;
    sc_session_opened(bot->session, now_us);
    pump(bot, now_us, false);
}

/* Among a thousand mirrors each is out of the cache by its next frame, and fetching it costs more than decoding. So a
 * bot that waits for nothing decodes several frames at once, taking turns with the others. It catches up before it
 * acts. */
static bool hold(sc_bot *bot, sc_bytes message) {
    sc_msg_frame frame;
    if (!bot->present || bot->curious || bot->impaired || bot->touches.count || bot->venue->closing) return false;
    if (bot->held->size + message.size > HELD_BYTES || sc_frame_peek(message, &frame) != SC_MSG_DELTA) return false;
    if ((frame.tick + bot->index) % HELD_TICKS == 0) return false;
    sc_buffer_append(bot->held, message.data, message.size);
    return true;
}

static void catch_up(sc_bot *bot, int64_t now_us) {
    sc_bytes held = sc_buffer_bytes(bot->held);
    bot->held->size = 0;
    if (held.size) sc_session_receive(bot->session, held, now_us);
}

static void on_received(void *context, sc_bytes message) {
    sc_bot *bot = context;
    sc_venue *venue = bot->venue;
    int64_t now_us = sc_clock_monotonic_us();
    if (now_us >= venue->overdue_us) venue->overdue(venue->fleet, now_us);
    if (venue->stopped || hold(bot, message)) return;
    catch_up(bot, now_us);
    if (message.size && (bot->down.first || sc_impairment_delays(&bot->impairment)))
        sc_lane_push(&bot->down, &bot->impairment, &bot->random, message, now_us);
    else
        sc_session_receive(bot->session, message, now_us);
    if (message.size) pump(bot, now_us, true);
}

static void on_closed(void *context, const char *reason) {
    sc_bot *bot = context;
    sc_venue *venue = bot->venue;
    if (!venue->reached) {
        sc_error_set(&venue->unreached, "%s", reason);
        if (bot->address == venue->address) venue->address = (venue->address + 1) % venue->addresses.count;
    }
    bot->shut_out = !bot->opened;
    free(bot->closed_because);
    bot->closed_because = sc_copy_text(reason);
    pump(bot, sc_clock_monotonic_us(), true);
}

static void hang_up(sc_bot *bot) {
    sc_client_socket_close(&bot->socket);
    sc_lane_clear(&bot->up);
    sc_lane_clear(&bot->down);
    free(bot->closed_because);
    bot->closed_because = NULL;
}

static void send_output(sc_bot *bot, int64_t now_us) {
    sc_bytes output = sc_session_take_output(bot->session);
    if (output.size && (bot->up.first || sc_impairment_delays(&bot->impairment)))
        sc_lane_push(&bot->up, &bot->impairment, &bot->random, output, now_us);
    else if (output.size)
        sc_client_socket_send(&bot->socket, output);
}

/* True if the session has heard something. */
static bool work_link(sc_bot *bot, int64_t now_us) {
    bool news = false;
    for (sc_buffer *message; (message = sc_lane_pop(&bot->up, now_us)); sc_buffer_release(message))
        sc_client_socket_send(&bot->socket, sc_buffer_bytes(message));
    for (sc_buffer *message; (message = sc_lane_pop(&bot->down, now_us)); sc_buffer_release(message)) {
        sc_session_receive(bot->session, sc_buffer_bytes(message), now_us);
        news = true;
    }
    if (bot->down.first) sc_session_receive(bot->session, (sc_bytes){0}, now_us); /* it is trickling in */
    if (bot->closed_because && !bot->down.first) {
        sc_session_closed(bot->session, bot->closed_because, now_us);
        hang_up(bot);
        news = true;
    }
    return news;
}

static bool link_full(const sc_bot *bot, int64_t now_us) {
    return bot->down.busy_until_us - now_us > LINK_QUEUE_US || bot->down.bytes > LINK_QUEUE_BYTES;
}

static void obey_session(sc_bot *bot, int64_t now_us) {
    sc_venue *venue = bot->venue;
    for (sc_session_order order; (order = sc_session_poll(bot->session, now_us)) != SC_SESSION_CARRY_ON;) {
        hang_up(bot);
        if (order != SC_SESSION_DIAL) continue;
        bot->address = venue->address;
        bot->opened = false;
        sc_client_socket_open(&bot->socket, venue->network, venue->url, venue->addresses.items[bot->address]);
    }
    send_output(bot, now_us);
}

/* ---- Comings and goings. */

static void time_touch(const sc_bot *bot, size_t index, int64_t now_us) {
    sc_tally *tally = bot->venue->tally;
    sc_histogram_add(bot->impaired ? &tally->impaired_touch : &tally->touch,
                     now_us - bot->touches.items[index].sent_us);
}

static void on_touched(void *context, uint32_t sequence) {
    sc_bot *bot = context;
    int64_t now_us = sc_clock_monotonic_us();
    size_t done = 0;
    for (; done < bot->touches.count && bot->touches.items[done].sequence <= sequence; done++)
        time_touch(bot, done, now_us);
    bot->touches.count -= done;
    if (done) memmove(bot->touches.items, bot->touches.items + done, bot->touches.count * sizeof(sc_timed_touch));
    bot->answered = sequence;
}

static void note_offline(sc_bot *bot, int64_t now_us) {
    bot->online_us += now_us - bot->online_since_us;
    bot->venue->online--;
    bot->venue->tally->touches_lost += bot->touches.count;
    bot->touches.count = 0;
    bot->present = false;
    bot->absent_since_us = now_us;
    bot->churn_us = SC_NEVER;
}

static void note_online(sc_bot *bot, int64_t now_us) {
    sc_venue *venue = bot->venue;
    bot->online_since_us = now_us;
    venue->online++;
    venue->tally->peak_online = SC_MAX(venue->tally->peak_online, venue->online);
    venue->tally->resumed += bot->info->resumed;
    if (venue->churn_us)
        bot->churn_us = now_us + (int64_t)((double)venue->churn_us * sc_random_between(&bot->random, 0.5, 1.5));
}

static void note_phase(sc_bot *bot, int64_t now_us) {
    if (bot->phase == SC_SESSION_ONLINE && bot->info->phase != SC_SESSION_ONLINE) note_offline(bot, now_us);
    if (bot->phase != SC_SESSION_ONLINE && bot->info->phase == SC_SESSION_ONLINE) note_online(bot, now_us);
    bot->phase = bot->info->phase;
    if (bot->phase == SC_SESSION_ENDED) bot->absent_since_us = SC_NEVER;
}

static void leave(sc_bot *bot, int64_t now_us) {
    sc_session_disconnect(bot->session, now_us);
    note_phase(bot, now_us);
    bot->return_us = SC_NEVER;
}

static void give_up(sc_bot *bot, const char *what, int64_t now_us) {
    const char *reason = bot->info->reason[0] ? bot->info->reason : "no picture came";
    sc_tally_error(bot->venue->tally, bot->index, "%s: %s", what, reason);
    leave(bot, now_us);
    bot->given_up = true;
}

/* A kick is the scene's own doing, and a bad link may well break. Any other loss fails the test. */
static void judge_losses(sc_bot *bot, int64_t now_us) {
    const sc_session_info *info = bot->info;
    bool dropped = info->drops != bot->drops, failed = info->failures != bot->failures;
    bot->drops = info->drops;
    bot->failures = info->failures;
    if ((dropped || failed) && info->phase == SC_SESSION_ENDED) {
        bot->venue->tally->kicked++;
        bot->given_up = true;
    } else if (dropped && !bot->impaired) {
        sc_tally_error(bot->venue->tally, bot->index, "lost the connection: %s", info->reason);
    } else if (failed && info->refused) {
        give_up(bot, "refused by the server", now_us);
    }
}

/* True if anything that a script may be waiting for has changed. */
static bool follow_session(sc_bot *bot, int64_t now_us) {
    if (bot->present && bot->info->phase == SC_SESSION_ONLINE) return false;
    bool was_present = bot->present, had_given_up = bot->given_up;
    note_phase(bot, now_us);
    judge_losses(bot, now_us);
    if (bot->phase == SC_SESSION_ONLINE && sc_session_advance(bot->session, now_us)->ready) {
        if (!bot->impaired) sc_histogram_add(&bot->venue->tally->join, now_us - bot->absent_since_us);
        bot->present = bot->joined = true;
        bot->absent_since_us = SC_NEVER;
    } else if (bot->absent_since_us <= now_us - JOIN_PATIENCE_US) {
        give_up(bot, "could not join in 30 s", now_us);
    }
    return bot->present != was_present || bot->given_up != had_given_up;
}

/* A bot does not drop out while a touch is unanswered, so that its script always knows whether a tap counted. */
static void churn(sc_bot *bot, int64_t now_us) {
    if (now_us >= bot->return_us) sc_bot_connect(bot, false);
    if (now_us < bot->churn_us || bot->touches.count || !bot->present) return;
    bot->churn_us = SC_NEVER;
    if (bot->venue->closing) return;
    leave(bot, now_us);
    bot->return_us = now_us + sc_random_below(&bot->random, LONGEST_DROPOUT_US);
}

/* ---- The one place where a bot acts. */

static void on_timer(uv_timer_t *timer) {
    sc_bot *bot = timer->data;
    bot->timer_us = SC_NEVER;
    pump(bot, sc_clock_monotonic_us(), false);
}

/* A timer that is set too early is left: it costs less to wake for nothing than to move it at every frame. */
static void set_timer(sc_bot *bot, int64_t now_us) {
    int64_t due_us = sc_session_deadline(bot->session);
    const int64_t others_us[] = {
        bot->wake_us,          bot->return_us,          bot->churn_us > now_us ? bot->churn_us : SC_NEVER,
        sc_lane_due(&bot->up), sc_lane_due(&bot->down), bot->closed_because && !bot->down.first ? now_us : SC_NEVER};
    for (size_t i = 0; i < SC_COUNT(others_us); i++) due_us = SC_MIN(due_us, others_us[i]);
    if (due_us >= bot->timer_us) return;
    bot->timer_us = due_us;
    uv_timer_start(&bot->timer, on_timer, (uint64_t)SC_MAX(due_us - now_us, 0) / 1000 + 1, 0);
}

/* Whether its script is resumed when it comes or goes. That of a bot that has given up ends, whatever it waits for. */
static bool heeds(const sc_bot *bot) { return bot->curious || bot->given_up; }

static void pump(sc_bot *bot, int64_t now_us, bool news) {
    if (bot->pumping) return; /* a dial that fails at once calls back */
    bot->pumping = true;
    catch_up(bot, now_us);
    if (bot->impaired || bot->closed_because) news |= work_link(bot, now_us);
    bool moved = follow_session(bot, now_us);
    if (now_us >= bot->wake_us || (moved && heeds(bot)) || (news && bot->curious)) {
        bot->venue->resume(bot->venue->script, bot);
        now_us = sc_clock_monotonic_us();
    }
    churn(bot, now_us);
    obey_session(bot, now_us);
    if (follow_session(bot, now_us) && heeds(bot)) bot->wake_us = now_us;
    if (bot->impaired)
        sc_client_socket_pause(&bot->socket, (bot->impairment.stalled && bot->present) || link_full(bot, now_us));
    set_timer(bot, now_us);
    bot->pumping = false;
}

void sc_bot_start(sc_bot *bot, sc_venue *venue, uint32_t index, uint64_t seed, void *actor) {
    static const sc_client_socket_hooks hooks = {on_opened, on_received, on_closed};
    int64_t now_us = sc_clock_monotonic_us();
    *bot = (sc_bot){.venue = venue,
                    .socket = {.hooks = &hooks, .context = bot},
                    .held = sc_buffer_create(0),
                    .timer_us = SC_NEVER,
                    .wake_us = now_us,
                    .actor = actor,
                    .index = index,
                    .random.state = seed,
                    .absent_since_us = now_us,
                    .churn_us = SC_NEVER,
                    .return_us = SC_NEVER};
    bot->session = sc_session_create(&(sc_session_desc){.key = venue->key,
                                                        .device = "bot",
                                                        .params = &venue->url->params,
                                                        .seed = sc_random_next(&bot->random),
                                                        .immediate = true,
                                                        .hooks = {.context = bot, .touched = on_touched}});
    bot->info = sc_session_about(bot->session);
    uv_timer_init(&venue->loop, &bot->timer);
    bot->timer.data = bot;
    pump(bot, now_us, false);
}

void sc_bot_judge(sc_bot *bot, int64_t answers_due_us) {
    sc_tally *tally = bot->venue->tally;
    const char *notice = bot->present ? sc_bot_look(bot)->notice : NULL;
    if (notice) sc_tally_error(tally, bot->index, "was shown a notice and no scene: %s", notice);
    /* A bad link may break, but it does not stop a socket from opening. Other bots' losses have been counted. */
    if (bot->impaired && bot->shut_out && bot->phase != SC_SESSION_ENDED)
        sc_tally_error(tally, bot->index, "could not come back: %s", bot->info->reason);
    if (!bot->impaired && bot->touches.count && bot->touches.items[0].sent_us < answers_due_us)
        sc_tally_error(tally, bot->index, "the server had not answered a touch by the end");
}

void sc_bot_stop(sc_bot *bot) {
    int64_t now_us = sc_clock_monotonic_us();
    catch_up(bot, now_us);
    /* Leaving out the slowest touches of all would flatter the server. */
    for (size_t i = 0; i < bot->touches.count; i++) time_touch(bot, i, now_us);
    leave(bot, now_us);
    sc_client_socket_forget(&bot->socket);
    hang_up(bot);
    uv_close((uv_handle_t *)&bot->timer, NULL);
}

void sc_bot_finish(sc_bot *bot) {
    sc_session_destroy(bot->session);
    sc_buffer_release(bot->held);
    free(bot->touches.items);
}

void sc_bot_add_totals(const sc_bot *bot, sc_totals *totals, int64_t now_us) {
    const sc_session_info *info = bot->info;
    bool online = bot->phase == SC_SESSION_ONLINE;
    totals->joined += bot->joined;
    totals->online += online;
    totals->connections += info->welcomes;
    totals->drops += info->drops;
    totals->bytes += info->bytes;
    totals->frames += info->frames;
    totals->key_frames += info->key_frames;
    totals->hash_checks += info->hash_checks;
    totals->desyncs += info->desyncs;
    totals->client_seconds += (double)(bot->online_us + (online ? now_us - bot->online_since_us : 0)) / 1e6;
}

bool sc_bot_settled(const sc_bot *bot) {
    if (bot->phase == SC_SESSION_ENDED || (bot->impairment.stalled && bot->present)) return true;
    bool checked = bot->info->hash_checks > bot->checks_at_closing || bot->info->desyncs;
    return bot->present && !bot->touches.count && checked;
}

/* ---- For its script. */

bool sc_bot_on_its_way(const sc_bot *bot) {
    return !bot->present && (bot->info->phase != SC_SESSION_ENDED || bot->return_us != SC_NEVER);
}

const sc_showing *sc_bot_look(sc_bot *bot) { return sc_session_advance(bot->session, sc_clock_monotonic_us()); }

uint32_t sc_bot_touch(sc_bot *bot, sc_touch_phase phase, int64_t finger, sc_point position, bool timed) {
    uint32_t sequence = sc_session_touch(bot->session, phase, &(sc_finger){finger, position.x, position.y}, 1);
    if (!sequence || !timed) return sequence;
    int64_t now_us = sc_clock_monotonic_us();
    if (bot->touches.count < MAX_TIMED_TOUCHES) SC_PUSH(bot->touches, (sc_timed_touch){sequence, now_us});
    send_output(bot, now_us);
    return sequence;
}

void sc_bot_connect(sc_bot *bot, bool fresh) {
    int64_t now_us = sc_clock_monotonic_us();
    sc_session_connect(bot->session, fresh, now_us);
    note_phase(bot, now_us);
    bot->absent_since_us = now_us;
    bot->return_us = SC_NEVER;
    bot->given_up = false;
}

void sc_bot_disconnect(sc_bot *bot) { leave(bot, sc_clock_monotonic_us()); }

void sc_bot_impair(sc_bot *bot, sc_impairment impairment) {
    int64_t now_us = sc_clock_monotonic_us();
    bool impaired = impairment.stalled || sc_impairment_delays(&impairment);
    bot->venue->tally->impaired += impaired && !bot->impaired;
    bot->impaired |= impaired;
    bot->impairment = impairment;
    sc_session_set_patient(bot->session, impairment.stalled, now_us);
}
