#include "tests/sim/puppet.h"

#include <stdio.h>

#include "tests/unit/unit.h"

static const char prelude[] =
    "sc = require 'scenecast'; A = sc.actions; local notes = {} "
    "function note(...) notes[#notes + 1] = table.concat({...}, ' ') end "
    "function expect(wanted) local got = table.concat(notes, '; '); notes = {} "
    "  assert(got == wanted, 'the notes are: ' .. got) end "
    "for _, event in ipairs { 'join', 'away', 'back', 'leave', 'resize' } do "
    "  sc.on(event, function(client) note(event, client.id) end) end "
    "function note_touches(stage, name) local handler = { swallow = false } "
    "  for _, phase in ipairs { 'began', 'moved', 'ended', 'cancelled' } do handler[phase] = function(touch) "
    "    note(name .. phase, ('%g,%g'):format(touch.x, touch.y)); return true end end "
    "  stage:add_touch_handler(handler) end ";

void sim_fixture_rewrite(sim_fixture *fixture, const char *source) {
    snprintf(fixture->source, sizeof fixture->source, "%s%s", prelude, source ? source : "");
}

sim_fixture *sim_fixture_create(sc_server_desc desc) {
    sim_fixture *fixture = SC_NEW(sim_fixture);
    fixture->reader = sc_reader_create();
    sim_fixture_rewrite(fixture, desc.scene.text);
    desc.scene.text = fixture->source;
    sim_world_init(&fixture->world, desc, 1000000);
    return fixture;
}

void sim_fixture_destroy(sim_fixture *fixture) {
    assert_int_equal(sim_world_counters(&fixture->world)->script_errors, 0);
    sim_world_finish(&fixture->world);
    sc_reader_destroy(fixture->reader);
    free(fixture);
}

static void hear(sim_fixture *fixture, sim_puppet *puppet, const sc_message *message) {
    puppet->heard[message->type]++;
    puppet->last[message->type] = *message;
    if (message->type == SC_MSG_WELCOME) snprintf(puppet->token, sizeof puppet->token, "%s", message->welcome.token);
    if (message->type == SC_MSG_VIEW) snprintf(puppet->notice, sizeof puppet->notice, "%s", message->view.notice);
    if (message->type == SC_MSG_BYE) snprintf(puppet->reason, sizeof puppet->reason, "%s", message->bye.reason);
    if (puppet->acks && message->type == SC_MSG_DELTA)
        sim_say(fixture, puppet, (sc_message){SC_MSG_ACK, .ack.tick = message->frame.tick});
    if (puppet->acks && message->type == SC_MSG_HEARTBEAT)
        sim_say(fixture, puppet, (sc_message){SC_MSG_ACK, .ack.tick = message->heartbeat.tick});
}

static void listen_to_server(sim_fixture *fixture, sim_puppet *puppet) {
    for (sc_bytes rest; sim_receive(&fixture->world, puppet->link, &rest);) {
        if (puppet->discards) continue;
        sc_message message;
        sc_error err;
        if ((puppet->link->json ? sc_read_json_from_server : sc_read_from_server)(fixture->reader, &rest, &message,
                                                                                  &err))
            fail_msg("the server said something malformed: %s", err.message);
        hear(fixture, puppet, &message);
    }
}

void sim_run(sim_fixture *fixture, int ticks) {
    while (ticks--) {
        sim_world_step(&fixture->world);
        for (size_t i = 0; i < fixture->count; i++) listen_to_server(fixture, &fixture->puppets[i]);
    }
}

sim_puppet *sim_connect(sim_fixture *fixture, bool json) {
    assert_true(fixture->count < SIM_MAX_PUPPETS);
    sim_puppet *puppet = &fixture->puppets[fixture->count++];
    puppet->link = sim_dial(&fixture->world, json);
    puppet->acks = !json;
    return puppet;
}

sim_puppet *sim_join(sim_fixture *fixture, sc_msg_hello hello) {
    sim_puppet *puppet = sim_connect(fixture, false);
    sim_say(fixture, puppet, (sc_message){SC_MSG_HELLO, .hello = hello});
    sim_run(fixture, 1);
    return puppet;
}

void sim_say(sim_fixture *fixture, sim_puppet *puppet, sc_message message) {
    sc_buffer *bytes = sc_buffer_create(0);
    (puppet->link->json ? sc_message_write_json : sc_message_write)(bytes, &message);
    sim_send(&fixture->world, puppet->link, sc_buffer_bytes(bytes));
    sc_buffer_release(bytes);
}

sc_message sim_touch_message(sim_puppet *puppet, sc_touch_phase phase, const sc_finger *finger) {
    const sc_msg_view *view = sim_view(puppet);
    return (sc_message){
        SC_MSG_TOUCH, .touch = {++puppet->seq, phase, view->tick, view->stream, view->overlay, view->rect, finger, 1}};
}

void sim_touch(sim_fixture *fixture, sim_puppet *puppet, sc_touch_phase phase, double x, double y) {
    sim_say(fixture, puppet, sim_touch_message(puppet, phase, &(sc_finger){0, x, y}));
}
