/* A puppet is a client that says exactly what a test tells it to, and keeps notes of what it hears. */
#pragma once

#include "protocol/messages.h"
#include "tests/sim/world.h"

enum { SIM_MAX_PUPPETS = 1200 };

typedef struct {
    sim_link *link;
    bool acks;     /* The puppet acknowledges each frame and heartbeat, so it does not time out. */
    bool discards; /* The puppet takes all that it is sent, and decodes none of it. */
    unsigned heard[SC_MSG_END];
    sc_message last[SC_MSG_END]; /* These lack their texts and lists. Three texts are kept below. */
    char token[128], notice[512], reason[256];
    uint64_t seq;
} sim_puppet;

/* A world at 60 Hz whose scene has `sc`, `A`, `note(...)` and `note_touches(stage, prefix)`, and notes each client
 * event as "join 1". */
typedef struct {
    sim_world world;
    char source[4096];
    sc_reader *reader;
    sim_puppet puppets[SIM_MAX_PUPPETS];
    size_t count;
} sim_fixture;

/* `desc.scene.text` may be NULL. */
sim_fixture *sim_fixture_create(sc_server_desc desc);
#define SIM_SCENE(source) sim_fixture_create((sc_server_desc){.scene.text = (source)})
void sim_fixture_destroy(sim_fixture *fixture);
/* Sets the scene that the next reload runs. */
void sim_fixture_rewrite(sim_fixture *fixture, const char *source);
void sim_run(sim_fixture *fixture, int ticks);
/* Requires these notes since the last call, joined by "; ". */
#define sim_expect(fixture, notes) sim_world_lua(&(fixture)->world, "expect([[" notes "]])")
#define sim_lua(fixture, source) sim_world_lua(&(fixture)->world, source)

/* Connects, and says nothing. */
sim_puppet *sim_connect(sim_fixture *fixture, bool json);
/* Connects, says hello and runs one tick. */
sim_puppet *sim_join(sim_fixture *fixture, sc_msg_hello hello);
void sim_say(sim_fixture *fixture, sim_puppet *puppet, sc_message message);
/* Returns a batch of one finger, aimed at the last view that the puppet heard. */
sc_message sim_touch_message(sim_puppet *puppet, sc_touch_phase phase, const sc_finger *finger);
void sim_touch(sim_fixture *fixture, sim_puppet *puppet, sc_touch_phase phase, double x, double y);

static inline uint64_t sim_refusals(const sim_fixture *fixture, sc_cause cause) {
    return sim_world_counters(&fixture->world)->fanout.refusals[cause];
}

static inline const sc_msg_view *sim_view(const sim_puppet *puppet) { return &puppet->last[SC_MSG_VIEW].view; }
static inline const sc_msg_welcome *sim_welcome(const sim_puppet *puppet) {
    return &puppet->last[SC_MSG_WELCOME].welcome;
}
