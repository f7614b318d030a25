#include "client/view/stats.h"

#include <inttypes.h>
#include <stdio.h>

void sc_view_stats_count_frame(sc_view_stats *stats, sc_draw_counts counts, int64_t paint_us) {
    stats->counts = counts;
    stats->frames++;
    stats->paint_us += paint_us;
}

bool sc_view_stats_update(sc_view_stats *stats, const sc_session_info *session, int64_t now_us) {
    if (now_us - stats->since_us < SC_STATS_PERIOD_US) return false;
    double seconds = (double)(now_us - stats->since_us) / 1e6;
    stats->fps = (double)stats->frames / seconds;
    stats->bytes_per_s = (double)(session->bytes - stats->bytes) / seconds;
    if (stats->frames) stats->paint_ms = (double)stats->paint_us / 1e3 / (double)stats->frames;
    stats->since_us = now_us;
    stats->bytes = session->bytes;
    stats->frames = stats->paint_us = 0;
    return true;
}

void sc_view_stats_describe(const sc_view_stats *stats, const sc_session_info *session, uint32_t nodes,
                            size_t texture_bytes, char *text, size_t size) {
    snprintf(text, size,
             "%.0f fps, %.1f ms to paint\n"
             "round trip %.1f ms, delay %.0f ms\n"
             "%.1f KB/s, %" PRIu32 " nodes\n"
             "%zu draw calls, %zu triangles\n"
             "%zu MB of textures\n"
             "%" PRIu64 " drops, %" PRIu64 " desyncs, %" PRIu32 " asset errors",
             stats->fps, stats->paint_ms, (double)session->rtt_us / 1e3, (double)session->delay_us / 1e3,
             stats->bytes_per_s / 1e3, nodes, stats->counts.draw_calls, stats->counts.triangles, texture_bytes >> 20,
             session->drops, session->desyncs, session->asset_errors);
}
