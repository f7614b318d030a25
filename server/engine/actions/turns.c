#include "server/engine/actions/turns.h"

enum { MIN_GAPS = 64 };

void sc_turns_init(sc_turns *turns, sc_engine *engine) {
    *turns = (sc_turns){.engine = engine};
    SC_PUSH(turns->order, (sc_turn){0});
    SC_PUSH(turns->active, 0);
    SC_PUSH(turns->runs, (sc_run_entry){NULL});
}

void sc_turns_finish(sc_turns *turns) {
    free(turns->order.items);
    free(turns->active.items);
    free(turns->runs.items);
}

void sc_turns_update(sc_turns *turns, const sc_node *node) {
    if (!node->runs) return;
    if (!(node->flags & SC_NODE_PAUSED) && sc_node_staged(turns->engine, node))
        sc_bits_add(turns->active.items, node->runs);
    else
        sc_bits_remove(turns->active.items, node->runs);
}

void sc_turns_take(sc_turns *turns, uint32_t index) {
    sc_node *node = &turns->engine->nodes.items[index];
    node->runs = (uint32_t)turns->order.count;
    SC_PUSH(turns->order, (sc_turn){.node = index});
    if (turns->active.count < sc_bits_words(turns->order.count)) SC_PUSH(turns->active, 0);
    sc_turns_update(turns, node);
}

void sc_turns_give_up(sc_turns *turns, uint32_t place) {
    sc_turn *left = &turns->order.items[place];
    if (!left->node) return;
    turns->engine->nodes.items[left->node].runs = 0;
    left->node = 0;
    sc_bits_remove(turns->active.items, place);
    turns->gaps++;
}

void sc_turns_close_gaps(sc_turns *turns) {
    if (turns->gaps < MIN_GAPS || 2 * turns->gaps < turns->order.count) return;
    uint32_t count = 1;
    for (size_t i = 0; i < turns->active.count; i++) turns->active.items[i] = 0;
    for (size_t i = 1; i < turns->order.count; i++) {
        if (!turns->order.items[i].node) continue;
        sc_node *node = &turns->engine->nodes.items[turns->order.items[i].node];
        turns->order.items[count] = turns->order.items[i];
        node->runs = count++;
        sc_turns_update(turns, node);
    }
    turns->order.count = count;
    turns->gaps = 0;
}

void sc_turns_link(sc_turns *turns, sc_turn *of, sc_run *run) {
    if (turns->first_free) {
        run->index = turns->first_free;
        turns->first_free = (uint32_t)(turns->runs.items[run->index].link / 2);
    } else {
        run->index = (uint32_t)turns->runs.count;
        SC_PUSH(turns->runs, (sc_run_entry){NULL});
    }
    turns->runs.items[run->index].run = run;
    run->serial = ++turns->serial;
    if (of->first) {
        run->prev = of->first->prev;
        turns->runs.items[run->prev].run->next = run->index;
    } else {
        of->first = run;
    }
    of->first->prev = run->index;
}

void sc_turns_unlink(sc_turns *turns, sc_turn *of, const sc_run *run) {
    sc_run *next = sc_turns_next_run(turns, run);
    (next ? next : of->first)->prev = run->prev;
    if (of->first == run)
        of->first = next;
    else
        turns->runs.items[run->prev].run->next = run->next;
    turns->runs.items[run->index].link = 2 * turns->first_free + 1;
    turns->first_free = run->index;
}
