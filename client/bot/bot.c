#include "client/bot/bot.h"

#include <assert.h>
#include <string.h>

#include "shared/clock.h"

enum {
    JOIN_TIMEOUT_US = 30000000,
    LONGEST_DROPOUT_US = 1000000,
    MAX_TIMED_TOUCHES = 4096,
    /* A slow connection queues this much before it stops reading, as a router would. */
    SLOW_QUEUE_US = 250000,
    SLOW_QUEUE_BYTES = 4 * 1024 * 1024,
    DEFERRED_TICKS = 8,
    DEFERRED_BYTES = 16 * 1024,
};

static void pump(sc_bot *bot, int64_t now_us, bool received);

/* ---- The socket, and the delay queues between it and the session. */

static void on_opened(void *context) {
    sc_bot *bot = context;
    int64_t now_us = sc_clock_monotonic_us();
    bot->shared->reached = bot->shared->targets.items[bot->target].reached = true;
    bot->opened = true;
    bot->dial_failed = false;
    sc_session_opened(bot->session, now_us);
    pump(bot, now_us, false);
}

/* With a thousand mirrors, each has left the CPU cache by its next frame, and fetching it costs more than decoding. So
 * a bot that waits for nothing defers frames and decodes several at once, on other ticks than its neighbours. It
 * catches up before it acts. */
static bool defer_frame(sc_bot *bot, sc_bytes message) {
    sc_msg_frame frame;
    if (!bot->present || bot->wake_on_message || bot->impaired || bot->touches.count || bot->shared->closing)
        return false;
    if (bot->deferred->size + message.size > DEFERRED_BYTES || sc_frame_peek(message, &frame) != SC_MSG_DELTA)
        return false;
    if ((frame.tick + bot->index) % DEFERRED_TICKS == 0) return false;
    sc_buffer_append(bot->deferred, message.data, message.size);
    return true;
}

static void catch_up(sc_bot *bot, int64_t now_us) {
    sc_bytes deferred = sc_buffer_bytes(bot->deferred);
    bot->deferred->size = 0;
    if (deferred.size) sc_session_receive(bot->session, deferred, now_us);
}

static void on_received(void *context, sc_bytes message) {
    sc_bot *bot = context;
    sc_bot_context *shared = bot->shared;
    int64_t now_us = sc_clock_monotonic_us();
    if (now_us >= shared->overdue_us) shared->overdue(shared->fleet, now_us);
    if (shared->stopped || defer_frame(bot, message)) return;
    catch_up(bot, now_us);
    if (message.size && (bot->down.first || sc_impairment_delays(&bot->impairment)))
        sc_delay_queue_push(&bot->down, &bot->impairment, &bot->random, message, now_us);
    else
        sc_session_receive(bot->session, message, now_us);
    if (message.size) pump(bot, now_us, true);
}

static void on_closed(void *context, const char *reason) {
    sc_bot *bot = context;
    sc_bot_context *shared = bot->shared;
    sc_bot_target *target = &shared->targets.items[bot->target];
    if (!shared->reached) sc_error_set(&shared->unreached, "%s", reason);
    if (!target->reached && bot->address == target->address)
        target->address = (target->address + 1) % target->addresses.count;
    bot->dial_failed = !bot->opened;
    free(bot->closed_because);
    bot->closed_because = sc_copy_text(reason);
    pump(bot, sc_clock_monotonic_us(), true);
}

static void hang_up(sc_bot *bot) {
    sc_client_socket_close(&bot->socket);
    sc_delay_queue_clear(&bot->up);
    sc_delay_queue_clear(&bot->down);
    free(bot->closed_because);
    bot->closed_because = NULL;
}

static void send_output(sc_bot *bot, int64_t now_us) {
    sc_bytes output = sc_session_take_output(bot->session);
    if (output.size && (bot->up.first || sc_impairment_delays(&bot->impairment)))
        sc_delay_queue_push(&bot->up, &bot->impairment, &bot->random, output, now_us);
    else if (output.size)
        sc_client_socket_send(&bot->socket, output);
}

/* Delivers the delayed messages that are due. Returns true if the session received something. */
static bool deliver_delayed(sc_bot *bot, int64_t now_us) {
    bool received = false;
    for (sc_buffer *message; (message = sc_delay_queue_pop(&bot->up, now_us)); sc_buffer_release(message))
        sc_client_socket_send(&bot->socket, sc_buffer_bytes(message));
    for (sc_buffer *message; (message = sc_delay_queue_pop(&bot->down, now_us)); sc_buffer_release(message)) {
        sc_session_receive(bot->session, sc_buffer_bytes(message), now_us);
        received = true;
    }
    /* Data on its way counts against silence. */
    if (bot->down.first) sc_session_receive(bot->session, (sc_bytes){0}, now_us);
    if (bot->closed_because && !bot->down.first) {
        sc_session_closed(bot->session, bot->closed_because, now_us);
        hang_up(bot);
        received = true;
    }
    return received;
}

static bool delay_queue_full(const sc_bot *bot, int64_t now_us) {
    return bot->down.busy_until_us - now_us > SLOW_QUEUE_US || bot->down.bytes > SLOW_QUEUE_BYTES;
}

/* After a failure or a lost connection a bot tries another target, as it would behind a load balancer. */
static void dial(sc_bot *bot) {
    sc_bot_context *shared = bot->shared;
    uint32_t count = (uint32_t)shared->targets.count;
    uint64_t faults = bot->info->drops + bot->info->failures;
    if (faults != bot->faults_at_dial && count > 1)
        bot->target = (bot->target + 1 + sc_random_below(&bot->random, count - 1)) % count;
    const sc_bot_target *target = &shared->targets.items[bot->target];
    bot->faults_at_dial = faults;
    bot->address = target->address;
    bot->opened = false;
    sc_client_socket_open(&bot->socket, shared->network, target->url, target->addresses.items[bot->address]);
}

static void drive_session(sc_bot *bot, int64_t now_us) {
    for (sc_session_order order; (order = sc_session_poll(bot->session, now_us)) != SC_SESSION_CARRY_ON;) {
        hang_up(bot);
        if (order == SC_SESSION_DIAL) dial(bot);
    }
    send_output(bot, now_us);
}

/* ---- Joining and leaving. */

static void time_touch(const sc_bot *bot, size_t index, int64_t now_us) {
    sc_bot_results *results = bot->shared->results;
    sc_histogram_add(bot->impaired ? &results->impaired_touch : &results->touch,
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
    assert(bot->shared->online > 0);
    bot->online_us += now_us - bot->online_since_us;
    bot->shared->online--;
    bot->shared->results->touches_lost += bot->touches.count;
    bot->touches.count = 0;
    bot->present = false;
    bot->absent_since_us = now_us;
    bot->churn_us = SC_NEVER;
}

static void note_online(sc_bot *bot, int64_t now_us) {
    sc_bot_context *shared = bot->shared;
    bot->online_since_us = now_us;
    shared->online++;
    shared->results->peak_online = SC_MAX(shared->results->peak_online, shared->online);
    shared->results->resumed += bot->info->resumed;
    if (shared->churn_us)
        bot->churn_us = now_us + (int64_t)((double)shared->churn_us * sc_random_between(&bot->random, 0.5, 1.5));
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
    sc_bot_results_error(bot->shared->results, bot->index, "%s: %s", what, reason);
    leave(bot, now_us);
    bot->given_up = true;
}

/* A kick is the scene's decision, and an impaired connection may break. Any other loss fails the run. */
static void report_losses(sc_bot *bot, int64_t now_us) {
    const sc_session_info *info = bot->info;
    bool dropped = info->drops != bot->drops, failed = info->failures != bot->failures;
    bot->drops = info->drops;
    bot->failures = info->failures;
    if ((dropped || failed) && info->phase == SC_SESSION_ENDED) {
        bot->shared->results->kicked++;
        bot->given_up = true;
    } else if (dropped && !bot->impaired && !bot->shared->allow_drops) {
        sc_bot_results_error(bot->shared->results, bot->index, "lost the connection: %s", info->reason);
    } else if (failed && info->refused) {
        give_up(bot, "refused by the server", now_us);
    }
}

/* Follows the session's phase. Returns true if the bot has joined, left or given up. */
static bool follow_session(sc_bot *bot, int64_t now_us) {
    if (bot->present && bot->info->phase == SC_SESSION_ONLINE) return false;
    bool was_present = bot->present, had_given_up = bot->given_up;
    note_phase(bot, now_us);
    report_losses(bot, now_us);
    if (bot->phase == SC_SESSION_ONLINE && sc_session_advance(bot->session, now_us)->ready) {
        if (!bot->impaired) sc_histogram_add(&bot->shared->results->join, now_us - bot->absent_since_us);
        bot->present = bot->joined = true;
        bot->absent_since_us = SC_NEVER;
    } else if (bot->absent_since_us <= now_us - JOIN_TIMEOUT_US) {
        give_up(bot, "could not join in 30 s", now_us);
    }
    return bot->present != was_present || bot->given_up != had_given_up;
}

/* A bot does not drop out while a touch is unanswered, so that its script always knows whether a tap counted. */
static void churn(sc_bot *bot, int64_t now_us) {
    if (now_us >= bot->return_us) sc_bot_connect(bot, false);
    if (now_us < bot->churn_us || bot->touches.count || !bot->present) return;
    bot->churn_us = SC_NEVER;
    if (bot->shared->closing) return;
    leave(bot, now_us);
    bot->return_us = now_us + sc_random_below(&bot->random, LONGEST_DROPOUT_US);
}

/* ---- The one place where a bot acts. */

static void on_timer(uv_timer_t *timer) {
    sc_bot *bot = timer->data;
    bot->timer_us = SC_NEVER;
    pump(bot, sc_clock_monotonic_us(), false);
}

/* A timer that is set too early is left alone, since an idle wake costs less than moving it at every frame. */
static void set_timer(sc_bot *bot, int64_t now_us) {
    int64_t due_us = sc_session_deadline(bot->session);
    const int64_t others_us[] = {bot->wake_us,
                                 bot->return_us,
                                 bot->churn_us > now_us ? bot->churn_us : SC_NEVER,
                                 sc_delay_queue_due(&bot->up),
                                 sc_delay_queue_due(&bot->down),
                                 bot->closed_because && !bot->down.first ? now_us : SC_NEVER};
    for (size_t i = 0; i < SC_COUNT(others_us); i++) due_us = SC_MIN(due_us, others_us[i]);
    if (due_us >= bot->timer_us) return;
    bot->timer_us = due_us;
    uv_timer_start(&bot->timer, on_timer, (uint64_t)SC_MAX(due_us - now_us, 0) / 1000 + 1, 0);
}

/* Returns whether the script is resumed when the bot joins or leaves. The script of a bot that has given up always is,
 * so that it ends. */
static bool wakes_on_presence(const sc_bot *bot) { return bot->wake_on_message || bot->given_up; }

static void pump(sc_bot *bot, int64_t now_us, bool received) {
    if (bot->pumping) return; /* A dial that fails at once calls back into this function. */
    bot->pumping = true;
    catch_up(bot, now_us);
    if (bot->impaired || bot->closed_because) received |= deliver_delayed(bot, now_us);
    bool moved = follow_session(bot, now_us);
    if (now_us >= bot->wake_us || (moved && wakes_on_presence(bot)) || (received && bot->wake_on_message)) {
        bot->shared->resume(bot->shared->script, bot);
        now_us = sc_clock_monotonic_us();
    }
    churn(bot, now_us);
    drive_session(bot, now_us);
    if (follow_session(bot, now_us) && wakes_on_presence(bot)) bot->wake_us = now_us;
    if (bot->impaired)
        sc_client_socket_pause(&bot->socket,
                               (bot->impairment.stalled && bot->present) || delay_queue_full(bot, now_us));
    set_timer(bot, now_us);
    bot->pumping = false;
}

void sc_bot_start(sc_bot *bot, sc_bot_context *shared, uint32_t index, uint64_t seed, void *task) {
    static const sc_client_socket_hooks hooks = {on_opened, on_received, on_closed};
    int64_t now_us = sc_clock_monotonic_us();
    *bot = (sc_bot){.shared = shared,
                    .socket = {.hooks = &hooks, .context = bot},
                    .deferred = sc_buffer_create(0),
                    .timer_us = SC_NEVER,
                    .wake_us = now_us,
                    .task = task,
                    .index = index,
                    .target = (index - 1) % shared->targets.count,
                    .random.state = seed,
                    .absent_since_us = now_us,
                    .churn_us = SC_NEVER,
                    .return_us = SC_NEVER};
    bot->session =
        sc_session_create(&(sc_session_desc){.key = shared->key,
                                             .device = "bot",
                                             .params = &shared->url->params,
                                             .seed = sc_random_next(&bot->random),
                                             .immediate = true,
                                             .lacking = SC_FEATURE_SHOWN | SC_FEATURE_CAPTURE | SC_FEATURE_OFFLINE,
                                             .hooks = {.context = bot, .touched = on_touched}});
    bot->info = sc_session_about(bot->session);
    uv_timer_init(&shared->loop, &bot->timer);
    bot->timer.data = bot;
    pump(bot, now_us, false);
}

void sc_bot_check_outcome(sc_bot *bot, int64_t answers_due_us) {
    sc_bot_results *results = bot->shared->results;
    const char *notice = bot->present ? sc_bot_showing(bot)->notice : NULL;
    if (notice) sc_bot_results_error(results, bot->index, "was shown a notice and no scene: %s", notice);
    /* An impaired connection may break, but its socket must still open. Other bots' losses are already counted. */
    bool may_drop = bot->impaired || (bot->shared->allow_drops && bot->joined);
    if (may_drop && bot->dial_failed && bot->phase != SC_SESSION_ENDED)
        sc_bot_results_error(results, bot->index, "could not come back: %s", bot->info->reason);
    if (!bot->impaired && bot->touches.count && bot->touches.items[0].sent_us < answers_due_us)
        sc_bot_results_error(results, bot->index, "the server had not answered a touch by the end");
}

void sc_bot_stop(sc_bot *bot) {
    int64_t now_us = sc_clock_monotonic_us();
    catch_up(bot, now_us);
    /* Unanswered touches are timed too, or the slowest would be missing from the percentiles. */
    for (size_t i = 0; i < bot->touches.count; i++) time_touch(bot, i, now_us);
    leave(bot, now_us);
    sc_client_socket_forget(&bot->socket);
    hang_up(bot);
    uv_close((uv_handle_t *)&bot->timer, NULL);
}

void sc_bot_finish(sc_bot *bot) {
    sc_session_destroy(bot->session);
    sc_buffer_release(bot->deferred);
    free(bot->touches.items);
}

void sc_bot_add_totals(const sc_bot *bot, sc_bot_totals *totals, int64_t now_us) {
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

/* ---- Functions for the bot's script. */

bool sc_bot_is_joining(const sc_bot *bot) {
    return !bot->present && (bot->info->phase != SC_SESSION_ENDED || bot->return_us != SC_NEVER);
}

const sc_showing *sc_bot_showing(sc_bot *bot) { return sc_session_advance(bot->session, sc_clock_monotonic_us()); }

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
    bot->shared->results->impaired += impaired && !bot->impaired;
    bot->impaired |= impaired;
    bot->impairment = impairment;
    sc_session_set_patient(bot->session, impairment.stalled, now_us);
}
