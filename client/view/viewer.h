/* The viewer decides what is on the display: the scene, the offline image or a notice. It knows no window, so a
 * screenshot is made by the same code. */
#pragma once

#include "client/core/client.h"
#include "client/view/captions.h"
#include "client/view/media/media.h"
#include "client/view/offline_player.h"
#include "client/view/settings.h"
#include "client/view/shown.h"
#include "client/view/stats.h"

typedef struct {
    const sc_view_settings *settings;
    sc_net_client *client;
    sc_canvas *canvas;
    sc_view_media *media;
    sc_offline_image offline;
    sc_offline_player player;
    sc_captions captions;
    sc_view_stats stats;
    sc_shown_tracker shown_stage, shown_overlay;
    void (*wake)(void *context);
    void *wake_context;
    int64_t swept_us;
    double density; /* The window has this many pixels to a point. It is 0 without a window. */

    /* The last advance set the following fields. */
    const sc_showing *showing;
    sc_session_info session;
    sc_display display;
    bool shows_offline_image;
    bool dirty;      /* The display does not show the present state yet. */
    int64_t next_us; /* The viewer must advance again by this time. */
} sc_viewer;

typedef struct {
    const sc_view_settings *settings;
    sc_device *device;           /* The settings and the device outlive the viewer. */
    int width, height;           /* This is the display's size, or 0 if it is not known. */
    void (*wake)(void *context); /* Any thread may call this hook when there is reason to advance. */
    void *wake_context;
} sc_viewer_desc;

sc_viewer *sc_viewer_create(const sc_viewer_desc *desc, sc_error *err);
void sc_viewer_destroy(sc_viewer *viewer);

/* Plays the scene up to now, for a display of that size. With 0 x 0, the picture is the watched rectangle at one pixel
 * a unit. */
void sc_viewer_advance(sc_viewer *viewer, int width, int height, bool hidden, int64_t now_us);
/* A client that is only a pad has an overlay and no stage. */
static inline bool sc_viewer_has_picture(const sc_viewer *viewer) {
    return viewer->showing->stage.mirror || viewer->showing->overlay.mirror;
}
/* `keep_alpha` leaves a transparent view transparent, and not black. */
void sc_viewer_paint(sc_viewer *viewer, bool keep_alpha);
/* Tells the server of the watched nodes that the last paint began to show. Call it once that paint is on the display.
 * If some reports must wait, the viewer is left dirty, so that they follow the next paint. */
void sc_viewer_report_shown(sc_viewer *viewer);
