#include "server/app/pace.h"

int64_t sc_pace_due_us(const sc_pace *pace) { return pace->origin_us + (int64_t)pace->steps * 1000000 / pace->hz; }

sc_scheduled_tick sc_pace_take(sc_pace *pace, int64_t now_us) {
    if (!pace->started) pace->origin_us = now_us;
    pace->started = true;
    int64_t late_us = now_us - sc_pace_due_us(pace);
    uint64_t dropped = late_us > SC_MAX_CATCH_UP_US ? (uint64_t)(late_us * pace->hz / 1000000) : 0;
    pace->steps += dropped;
    sc_scheduled_tick scheduled = {sc_pace_due_us(pace), dropped};
    pace->steps++;
    return scheduled;
}
