#include "server/engine/actions/run_order.h"

#include <assert.h>

enum { MIN_GAPS = 64 };

void sc_run_order_init(sc_run_order *order, sc_engine *engine) {
    *order = (sc_run_order){.engine = engine};
    SC_PUSH(order->nodes, (sc_node_runs){0});
    SC_PUSH(order->active, 0);
    SC_PUSH(order->runs, (sc_run_entry){NULL});
}

void sc_run_order_finish(sc_run_order *order) {
    free(order->nodes.items);
    free(order->active.items);
    free(order->runs.items);
}

void sc_run_order_update(sc_run_order *order, const sc_node *node) {
    if (!node->runs) return;
    if (!(node->flags & SC_NODE_PAUSED) && sc_node_staged(order->engine, node))
        sc_bits_add(order->active.items, node->runs);
    else
        sc_bits_remove(order->active.items, node->runs);
}

void sc_run_order_add(sc_run_order *order, uint32_t index) {
    sc_node *node = &order->engine->nodes.items[index];
    assert(!node->runs);
    node->runs = (uint32_t)order->nodes.count;
    SC_PUSH(order->nodes, (sc_node_runs){.node = index});
    if (order->active.count < sc_bits_words(order->nodes.count)) SC_PUSH(order->active, 0);
    sc_run_order_update(order, node);
}

void sc_run_order_remove(sc_run_order *order, uint32_t place) {
    sc_node_runs *left = &order->nodes.items[place];
    if (!left->node) return;
    order->engine->nodes.items[left->node].runs = 0;
    left->node = 0;
    sc_bits_remove(order->active.items, place);
    order->gaps++;
}

void sc_run_order_compact(sc_run_order *order) {
    if (order->gaps < MIN_GAPS || 2 * order->gaps < order->nodes.count) return;
    uint32_t count = 1;
    for (size_t i = 0; i < order->active.count; i++) order->active.items[i] = 0;
    for (size_t i = 1; i < order->nodes.count; i++) {
        if (!order->nodes.items[i].node) continue;
        sc_node *node = &order->engine->nodes.items[order->nodes.items[i].node];
        order->nodes.items[count] = order->nodes.items[i];
        node->runs = count++;
        sc_run_order_update(order, node);
    }
    order->nodes.count = count;
    order->gaps = 0;
}

void sc_run_order_link(sc_run_order *order, sc_node_runs *runs, sc_run *run) {
    if (order->first_free) {
        run->index = order->first_free;
        order->first_free = (uint32_t)(order->runs.items[run->index].link / 2);
    } else {
        run->index = (uint32_t)order->runs.count;
        SC_PUSH(order->runs, (sc_run_entry){NULL});
    }
    order->runs.items[run->index].run = run;
    run->serial = ++order->serial;
    if (runs->first) {
        run->prev = runs->first->prev;
        order->runs.items[run->prev].run->next = run->index;
    } else {
        runs->first = run;
    }
    runs->first->prev = run->index;
}

void sc_run_order_unlink(sc_run_order *order, sc_node_runs *runs, const sc_run *run) {
    sc_run *next = sc_run_order_next_run(order, run);
    (next ? next : runs->first)->prev = run->prev;
    if (runs->first == run)
        runs->first = next;
    else
        order->runs.items[run->prev].run->next = run->next;
    order->runs.items[run->index].link = 2 * order->first_free + 1;
    order->first_free = run->index;
}
