#include "client/view/screenshot.h"

#include <SDL.h>
#include <cairo.h>
#include <errno.h>

#include "client/view/draw/raster.h"
#include "client/view/viewer.h"
#include "shared/clock.h"

enum { LOOK_EVERY_MS = 5, RESHAPE_US = 1000000 };

static void ignore_wake(void *context) { (void)context; }

/* The server reshapes an overlay once it hears that the scene has turned the picture. */
static bool overlay_fits(const sc_viewer *viewer) {
    if (!viewer->showing->overlay.mirror || !viewer->settings->width) return true;
    const sc_node_table *table = sc_mirror_table(viewer->showing->overlay.mirror);
    double shape = sc_node_table_get(table, SC_ROOT, SC_WIDTH) / sc_node_table_get(table, SC_ROOT, SC_HEIGHT);
    return fabs(shape * sc_picture_height(viewer->display) / sc_picture_width(viewer->display) - 1) < 0.01;
}

/* A client whose screen is not declared may still be given an overlay, which is not the picture that was asked for. */
static bool has_only_notice(const sc_viewer *viewer) {
    return viewer->showing->notice &&
           (viewer->settings->screen ? !viewer->showing->stage.mirror : !sc_viewer_has_picture(viewer));
}

static bool has_scene(const sc_viewer *viewer) {
    return !has_only_notice(viewer) && viewer->session.phase == SC_SESSION_ONLINE && viewer->showing->ready &&
           sc_viewer_has_picture(viewer) && !sc_view_media_is_loading(viewer->media, &viewer->showing->media);
}

static const char *why_not(const sc_viewer *viewer) {
    if (viewer->session.phase != SC_SESSION_ONLINE)
        return *viewer->session.reason ? viewer->session.reason : "no answer";
    if (viewer->showing->notice) return viewer->showing->notice;
    return viewer->showing->ready && !sc_viewer_has_picture(viewer) ? "it gives this client nothing to show"
                                                                    : "the scene or its assets have not arrived";
}

static bool wait_for_scene(sc_viewer *viewer, sc_error *err) {
    const sc_view_settings *settings = viewer->settings;
    int64_t deadline_us = sc_clock_monotonic_us() + (int64_t)(settings->timeout * 1e6);
    for (;; SDL_Delay(LOOK_EVERY_MS)) {
        int64_t now_us = sc_clock_monotonic_us();
        sc_viewer_advance(viewer, settings->width, settings->height, false, now_us);
        if (has_scene(viewer)) {
            deadline_us = SC_MIN(deadline_us, now_us + RESHAPE_US);
            if (overlay_fits(viewer) || now_us >= deadline_us) return true;
            continue;
        }
        if (SDL_QuitRequested()) return sc_fail(err, "interrupted before the screenshot was taken");
        bool answered = viewer->session.phase == SC_SESSION_ONLINE ? has_only_notice(viewer) : viewer->session.refused;
        if (answered) return sc_fail(err, "no scene from %s: %s", settings->url.authority, why_not(viewer));
        if (now_us >= deadline_us)
            return sc_fail(err, "no scene from %s within %g s: %s", settings->url.authority, settings->timeout,
                           why_not(viewer));
    }
}

static cairo_status_t write_bytes(void *file, const unsigned char *bytes, unsigned size) {
    return fwrite(bytes, 1, size, file) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static bool save_png(sc_bitmap bitmap, bool alpha, const char *path, sc_error *err) {
    FILE *file = fopen(path, "wb");
    if (!file) return sc_fail(err, "cannot write %s: %s", path, strerror(errno));
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)bitmap.pixels, alpha ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_RGB24, bitmap.width, bitmap.height,
        bitmap.width * (int)sizeof(uint32_t));
    cairo_status_t status = cairo_surface_write_to_png_stream(surface, write_bytes, file);
    cairo_surface_destroy(surface);
    if (fclose(file) != 0 || status == CAIRO_STATUS_WRITE_ERROR)
        return sc_fail(err, "cannot write %s: %s", path, strerror(errno));
    return status == CAIRO_STATUS_SUCCESS || sc_fail(err, "cannot write %s: %s", path, cairo_status_to_string(status));
}

/* A video's damage shows only while it is painted. One advance collects the decoders' faults, and the next counts
 * them. */
static uint32_t count_failed_files(sc_viewer *viewer) {
    uint32_t before = viewer->session.asset_errors;
    for (int i = 0; i < 2; i++)
        sc_viewer_advance(viewer, viewer->settings->width, viewer->settings->height, false, sc_clock_monotonic_us());
    return SC_MAX(before, viewer->session.asset_errors);
}

static bool capture(sc_viewer *viewer, sc_raster *raster, sc_error *err) {
    const char *path = viewer->settings->screenshot;
    sc_raster_resize(raster, viewer->display.width, viewer->display.height);
    /* The viewer is not advanced any more, so its clock stands still while the decoders reach their frames. */
    int64_t deadline_us = sc_clock_monotonic_us() + (int64_t)(viewer->settings->timeout * 1e6);
    for (;; SDL_Delay(LOOK_EVERY_MS)) {
        sc_viewer_paint(viewer, true);
        if (sc_video_pool_painted_exactly(sc_view_media_videos(viewer->media))) break;
        if (SDL_QuitRequested()) return sc_fail(err, "interrupted before the screenshot was taken");
        if (sc_clock_monotonic_us() >= deadline_us)
            return sc_fail(err, "a video's frame was not decoded within %g s", viewer->settings->timeout);
    }
    if (!save_png(raster->target, viewer->showing->transparent, path, err)) return false;
    uint32_t missing = count_failed_files(viewer);
    return !missing || sc_fail(err, "saved %s, but %u of the scene's files could not be loaded", path, missing);
}

bool sc_screenshot_take(const sc_view_settings *settings, sc_error *err) {
    if (SDL_Init(SDL_INIT_EVENTS) != 0) return sc_fail(err, "cannot start SDL: %s", SDL_GetError());
    sc_raster raster;
    sc_raster_init(&raster);
    sc_viewer *viewer = sc_viewer_create(
        &(sc_viewer_desc){settings, &raster.device, settings->width, settings->height, .wake = ignore_wake}, err);
    bool taken = viewer && wait_for_scene(viewer, err) && capture(viewer, &raster, err);
    sc_viewer_destroy(viewer);
    sc_raster_finish(&raster);
    return taken;
}
