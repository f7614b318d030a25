/* A server's messages, in any order, into a whole session. The first byte says whether it is a viewer's or a bot's. */
#include "client/core/session.h"

enum { MAX_NODES = 256, STEP_US = 40000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static sc_asset_state state_of(void *context, sc_asset_id id) { return (void)context, id.bytes[0] % 3; }

static void drive(sc_session *session, int64_t now_us) {
    for (sc_session_order order; (order = sc_session_poll(session, now_us)) != SC_SESSION_CARRY_ON;)
        if (order == SC_SESSION_DIAL) sc_session_opened(session, now_us);
    sc_session_advance(session, now_us);
    sc_session_touch(session, SC_TOUCH_BEGAN, &(sc_finger){0}, 1);
    sc_session_take_output(session);
    if (sc_session_deadline(session) < 0) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return 0;
    sc_session *session = sc_session_create(
        &(sc_session_desc){.immediate = data[0] & 1, .max_nodes = MAX_NODES, .hooks.asset = state_of});
    int64_t now_us = 0;
    drive(session, now_us);
    for (sc_bytes rest = {data + 1, size - 1}, first; rest.size && !sc_message_split(&rest, &first, NULL);) {
        /* A lone byte is a pause, so that timeouts are reached too. */
        now_us += first.size == 1 ? STEP_US * first.data[0] : STEP_US;
        if (first.size > 1) sc_session_receive(session, first, now_us);
        drive(session, now_us);
    }
    sc_session_destroy(session);
    return 0;
}
