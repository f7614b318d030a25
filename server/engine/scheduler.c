/* Timers wait in a heap, and tick callbacks in a sorted list, so a tick visits only those that it calls. */
#include "server/engine/scheduler.h"

#include <assert.h>
#include <math.h>

#include "server/engine/node.h"
#include "server/engine/slack.h"
#include "shared/log.h"

enum { FREE_FIRINGS = 4 };

/* A moment is the sum of two doubles, so that the difference of two moments is as exact after years as on the first
 * day. */
typedef struct {
    double high, low;
} moment;

typedef enum {
    FREE,
    HELD,    /* The timer's node is paused or detached. */
    JOINING, /* The timer is in `joining` or `joining_tickers`. */
    WAITING, /* The timer is in the heap, or the tick callback is in the list. */
    DUE,     /* The timer is in `due`. */
} timer_state;

typedef struct {
    sc_timer_callback callback;
    sc_node_id node;
    uint32_t generation;
    uint32_t next, prev; /* These link the node's timers. `next` also links the free ones. */
    uint32_t place;      /* This is the timer's position in the heap. */
    uint32_t stamp;      /* This counts changes of state. An entry in a list is valid only while its stamp matches. */
    timer_state state;
    bool ticker;  /* The timer is a tick callback. */
    bool fresh;   /* The timer's first tick is still to come. */
    bool delayed; /* The timer is waiting for `delay`, not `interval`. */
    bool calling, done;
    uint64_t serial, times;
    double priority, interval, delay;
    double waited; /* A HELD or JOINING timer has waited this long. */
    moment since;  /* Any other timer began its wait at this moment. */
} timer;

typedef struct {
    double key; /* The key is the rough due time in the heap, and the priority in a list. */
    uint64_t serial;
    uint32_t index, stamp;
} timer_entry;

typedef SC_ARRAY(timer_entry) timer_entry_list;

struct sc_scheduler {
    sc_engine *engine;
    SC_ARRAY(timer) timers;
    uint32_t first_free;
    size_t count;
    uint64_t serial;
    moment now;
    timer_entry_list heap, joining, due;
    timer_entry_list tickers, joining_tickers;
    double lateness;
    size_t extra_firings;
    bool reported;
};

typedef struct sc_scheduler scheduler;

static moment later(moment from, double seconds) {
    double sum = from.high + seconds, part = sum - from.high;
    double low = from.low + ((from.high - (sum - part)) + (seconds - part)), high = sum + low;
    return (moment){high, low - (high - sum)};
}

static double since(const scheduler *self, moment then) {
    return (self->now.high - then.high) + (self->now.low - then.low);
}

static timer *at(const scheduler *self, uint32_t index) { return &self->timers.items[index]; }
static double period_of(const timer *t) { return t->delayed ? t->delay : t->interval; }

/* Returns NULL if the timer is done. */
static timer *find(const scheduler *self, sc_timer_id id) {
    if (!id.index || id.index >= self->timers.count) return NULL;
    timer *t = at(self, id.index);
    return t->generation == id.generation && t->state != FREE && !t->done ? t : NULL;
}

/* ---- The heap. */

static void heap_put(scheduler *self, size_t place, timer_entry item) {
    self->heap.items[place] = item;
    at(self, item.index)->place = (uint32_t)place;
}

/* Fills the hole at `place` with the item, moving it up or down as it needs. */
static void heap_settle(scheduler *self, size_t place, timer_entry item) {
    const timer_entry *items = self->heap.items;
    for (; place && item.key < items[(place - 1) / 2].key; place = (place - 1) / 2)
        heap_put(self, place, items[(place - 1) / 2]);
    for (size_t child = 2 * place + 1; child < self->heap.count; place = child, child = 2 * place + 1) {
        if (child + 1 < self->heap.count && items[child + 1].key < items[child].key) child++;
        if (items[child].key >= item.key) break;
        heap_put(self, place, items[child]);
    }
    heap_put(self, place, item);
}

static void heap_remove(scheduler *self, size_t place) {
    timer_entry last = self->heap.items[--self->heap.count];
    if (place < self->heap.count) heap_settle(self, place, last);
}

/* ---- Changes of state. */

static timer_entry set_state(scheduler *self, uint32_t index, timer_state new_state) {
    timer *t = at(self, index);
    if (t->state == WAITING && !t->ticker) heap_remove(self, t->place);
    t->state = new_state;
    return (timer_entry){t->priority, t->serial, index, ++t->stamp};
}

static bool is_valid(const scheduler *self, timer_entry item) { return at(self, item.index)->stamp == item.stamp; }

static void wait_in_heap(scheduler *self, uint32_t index) {
    timer_entry item = set_state(self, index, WAITING);
    item.key = at(self, index)->since.high + period_of(at(self, index));
    SC_PUSH(self->heap, item);
    heap_settle(self, self->heap.count - 1, item);
}

static void drop_stale(const scheduler *self, timer_entry_list *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (is_valid(self, list->items[i])) list->items[count++] = list->items[i];
    list->count = count;
}

static void join(scheduler *self, uint32_t index) {
    timer_entry_list *list = at(self, index)->ticker ? &self->joining_tickers : &self->joining;
    if (list->count >= 2 * SC_MAX_TIMERS) drop_stale(self, list);
    timer_entry item = set_state(self, index, JOINING);
    SC_PUSH(*list, item);
}

static bool is_held(const scheduler *self, sc_node_id id) {
    const sc_node *node = sc_engine_node(self->engine, id);
    return node && ((node->flags & SC_NODE_PAUSED) || !sc_node_staged(self->engine, node));
}

static void set_held(scheduler *self, uint32_t index, bool held) {
    timer *t = at(self, index);
    if (held == (t->state == HELD)) return;
    if (held) {
        if (t->state != JOINING) t->waited = since(self, t->since);
        set_state(self, index, HELD);
    } else if (t->ticker || t->fresh) {
        join(self, index);
    } else {
        t->since = later(self->now, -t->waited);
        wait_in_heap(self, index);
    }
}

static void release(scheduler *self, uint32_t index) {
    timer *t = at(self, index);
    t->state = FREE;
    t->generation++;
    t->next = self->first_free;
    self->first_free = index;
    if (t->callback.release) t->callback.release(t->callback.context);
}

static void retire(scheduler *self, uint32_t index) {
    timer *t = at(self, index);
    assert(t->state != FREE && !t->done);
    set_state(self, index, HELD);
    t->done = true;
    self->count--;
    if (t->next) at(self, t->next)->prev = t->prev;
    if (t->prev)
        at(self, t->prev)->next = t->next;
    else if (t->node.index)
        sc_engine_node(self->engine, t->node)->timers = t->next;
    if (!t->calling) release(self, index);
}

static sc_timer_id add(scheduler *self, timer fresh, sc_error *err) {
    if (self->count >= SC_MAX_TIMERS) {
        sc_error_set(err, "a scene has at most %d timers and tick callbacks at once", SC_MAX_TIMERS);
        return (sc_timer_id){0, 0};
    }
    uint32_t index = self->first_free;
    if (index) {
        self->first_free = at(self, index)->next;
    } else {
        index = (uint32_t)self->timers.count;
        SC_PUSH(self->timers, (timer){0});
        SC_RESERVE(self->heap, self->timers.count); /* Reserving here means that firing allocates nothing. */
        SC_RESERVE(self->due, self->timers.count);
    }
    timer *t = at(self, index);
    fresh.generation = t->generation;
    fresh.stamp = t->stamp;
    fresh.serial = ++self->serial;
    fresh.state = HELD;
    *t = fresh;
    self->count++;
    sc_node *node = sc_engine_node(self->engine, t->node);
    if (node) {
        t->next = node->timers;
        if (t->next) at(self, t->next)->prev = index;
        node->timers = index;
    }
    set_held(self, index, is_held(self, t->node));
    return (sc_timer_id){index, t->generation};
}

/* ---- The step. */

static int by_priority(const void *left, const void *right) {
    const timer_entry *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void sift_down(timer_entry *items, size_t place, size_t count) {
    timer_entry item = items[place];
    for (size_t child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
        if (child + 1 < count && by_priority(&items[child + 1], &items[child]) > 0) child++;
        if (by_priority(&items[child], &item) <= 0) break;
        items[place] = items[child];
    }
    items[place] = item;
}

/* This is a heapsort, because glibc's qsort allocates. */
static void sort(timer_entry_list *list) {
    for (size_t i = list->count / 2; i-- > 0;) sift_down(list->items, i, list->count);
    for (size_t end = list->count; end-- > 1;) {
        timer_entry largest = list->items[0];
        list->items[0] = list->items[end];
        list->items[end] = largest;
        sift_down(list->items, 0, end);
    }
}

static void call(scheduler *self, uint32_t index, bool last) {
    timer *t = at(self, index);
    t->calling = true;
    if (last) retire(self, index);
    t->callback.call(t->callback.context);
    t = at(self, index);
    t->calling = false;
    if (t->done) release(self, index);
}

/* Past the tick's budget, a timer that counts its firings falls behind, and an endless timer drops them. */
static bool budget_allows_firing(scheduler *self, timer *t, double period) {
    if (self->extra_firings < SC_MAX_EXTRA_FIRINGS) {
        self->extra_firings++;
        return true;
    }
    if (!t->times) t->since = later(self->now, -fmod(since(self, t->since), period));
    if (!self->reported)
        sc_log_warning("timers fire too often for one tick, so firings are being put off or dropped; make their "
                       "intervals longer, or lower sc.time_scale");
    self->reported = true;
    return false;
}

static void fire(scheduler *self, timer_entry item) {
    for (size_t firings = 0; is_valid(self, item); firings++) {
        timer *t = at(self, item.index);
        double period = period_of(t), waited = since(self, t->since);
        bool each_tick = period < sc_slack(0);
        bool due = each_tick ? !firings : sc_reached(waited, period);
        if (!due || (firings >= FREE_FIRINGS && !budget_allows_firing(self, t, period))) {
            wait_in_heap(self, item.index);
            return;
        }
        /* A firing that falls on a tick also clears the accumulated rounding error. */
        bool on_time = (each_tick && !t->delayed) || waited - period <= sc_slack(period);
        self->lateness = on_time ? 0 : waited - period;
        t->since = on_time ? self->now : later(t->since, period);
        t->delayed = false;
        call(self, item.index, t->times && !--t->times);
    }
}

static void step_timers(scheduler *self) {
    self->now = later(self->now, self->engine->dt);
    self->extra_firings = 0;
    double horizon = self->now.high + 4 * sc_slack(self->now.high); /* `fire` makes the exact comparison. */
    while (self->heap.count && self->heap.items[0].key <= horizon) {
        timer_entry item = set_state(self, self->heap.items[0].index, DUE);
        SC_PUSH(self->due, item);
    }
    sort(&self->due);
    for (size_t i = 0; i < self->due.count; i++) fire(self, self->due.items[i]);
    self->due.count = 0;
    self->lateness = 0;

    /* This is the first tick of every timer made so far, and a first tick counts for no time. */
    for (size_t i = 0; i < self->joining.count; i++) {
        timer_entry item = self->joining.items[i];
        if (!is_valid(self, item)) continue;
        timer *t = at(self, item.index);
        t->fresh = false;
        t->since = later(self->now, -t->waited);
        wait_in_heap(self, item.index);
    }
    self->joining.count = 0;
}

/* Merges the new tick callbacks into the list, from its far end. */
static void admit_tickers(scheduler *self) {
    timer_entry_list *list = &self->tickers, *joining = &self->joining_tickers;
    drop_stale(self, list);
    drop_stale(self, joining);
    sort(joining);
    size_t old = list->count;
    SC_RESERVE(*list, old + joining->count);
    list->count += joining->count;
    for (size_t end = list->count; joining->count;) {
        if (old && by_priority(&list->items[old - 1], &joining->items[joining->count - 1]) > 0) {
            list->items[--end] = list->items[--old];
        } else {
            list->items[--end] = joining->items[--joining->count];
            at(self, list->items[end].index)->state = WAITING;
        }
    }
}

void sc_scheduler_step(scheduler *self) {
    step_timers(self);
    admit_tickers(self);
    for (size_t i = 0; i < self->tickers.count; i++)
        if (is_valid(self, self->tickers.items[i])) call(self, self->tickers.items[i].index, false);
}

/* ---- Creating and destroying the scheduler. */

static void on_removing(void *context, sc_node_id id) {
    scheduler *self = context;
    const sc_node *node = sc_engine_node(self->engine, id);
    while (node->timers) retire(self, node->timers);
}

static void on_paused(void *context, sc_node_id id) {
    scheduler *self = context;
    for (uint32_t index = sc_engine_node(self->engine, id)->timers; index; index = at(self, index)->next)
        set_held(self, index, is_held(self, id));
}

static void on_restaged(void *context, sc_node_id id, sc_stage *from) {
    (void)from;
    on_paused(context, id);
}

scheduler *sc_scheduler_create(sc_engine *engine) {
    scheduler *self = SC_NEW(scheduler);
    self->engine = engine;
    SC_PUSH(self->timers, (timer){0}); /* Index 0 means no timer. */
    sc_engine_observe(
        engine,
        (sc_node_observer){.context = self, .removing = on_removing, .restaged = on_restaged, .paused = on_paused});
    return self;
}

void sc_scheduler_destroy(scheduler *self) {
    if (!self) return;
    for (uint32_t index = 1; index < self->timers.count; index++)
        if (at(self, index)->state != FREE) release(self, index);
    free(self->timers.items);
    free(self->heap.items);
    free(self->joining.items);
    free(self->due.items);
    free(self->tickers.items);
    free(self->joining_tickers.items);
    free(self);
}

/* ---- Timers. */

sc_timer_id sc_timer_start(sc_engine *engine, const sc_timer_desc *desc, sc_error *err) {
    return add(engine->scheduler,
               (timer){.callback = desc->callback,
                       .node = desc->node,
                       .fresh = true,
                       .delayed = desc->delayed,
                       .times = desc->times,
                       .interval = desc->interval,
                       .delay = desc->delay,
                       .waited = desc->waited},
               err);
}

sc_timer_id sc_ticker_start(sc_engine *engine, sc_node_id node, double priority, sc_timer_callback callback,
                            sc_error *err) {
    return add(engine->scheduler, (timer){.callback = callback, .node = node, .ticker = true, .priority = priority},
               err);
}

void sc_timer_cancel(sc_engine *engine, sc_timer_id id) {
    if (find(engine->scheduler, id)) retire(engine->scheduler, id.index);
}

bool sc_timer_done(const sc_engine *engine, sc_timer_id id) { return !find(engine->scheduler, id); }

void sc_timer_set_interval(sc_engine *engine, sc_timer_id id, double interval) {
    timer *t = find(engine->scheduler, id);
    if (!t || t->ticker) return;
    t->interval = interval;
    if (t->state == WAITING) wait_in_heap(engine->scheduler, id.index);
}

double sc_timer_lateness(const sc_engine *engine) { return engine->scheduler->lateness; }
size_t sc_scheduler_count(const sc_engine *engine) { return engine->scheduler->count; }
