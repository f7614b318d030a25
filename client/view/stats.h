/* The frame rate that the server is told, and the figures that --stats shows. */
#pragma once

#include "client/core/session.h"
#include "client/view/draw/canvas.h"

typedef struct {
    double fps, bytes_per_s, paint_ms; /* These cover the last whole second. A still picture has no frames. */
    sc_draw_counts counts;             /* The counts are those of the last frame. */
    int64_t since_us, paint_us;
    uint64_t frames, bytes;
} sc_view_stats;

enum { SC_STATS_PERIOD_US = 1000000 };

void sc_view_stats_count_frame(sc_view_stats *stats, sc_draw_counts counts, int64_t paint_us);
/* Returns whether a period has ended, in which case the figures are new. */
bool sc_view_stats_update(sc_view_stats *stats, const sc_session_info *session, int64_t now_us);
void sc_view_stats_describe(const sc_view_stats *stats, const sc_session_info *session, uint32_t nodes,
                            size_t texture_bytes, char *text, size_t size);
