/* Decides what is on the display: the scene, the offline image or a notice. It knows no window, so a screenshot is made
 * the same way. */
#pragma once

#include "client/core/client.h"
#include "client/view/captions.h"
#include "client/view/placard.h"
#include "client/view/settings.h"
#include "client/view/stats.h"

typedef struct {
    const sc_view_settings *settings;
    sc_net_client *client;
    sc_canvas *canvas;
    sc_placard placard;
    sc_captions captions;
    sc_view_stats stats;
    void (*wake)(void *context);
    void *wake_context;
    int64_t swept_us;

    /* As of the last advance. */
    const sc_showing *showing;
    sc_session_info session;
    sc_display display;
    bool on_placard;
    bool dirty;      /* the display does not show this yet */
    int64_t next_us; /* when to advance again, unless woken */
} sc_viewer;

typedef struct {
    const sc_view_settings *settings;
    sc_device *device;           /* both outlive the viewer */
    int width, height;           /* of the display; 0: not known */
    void (*wake)(void *context); /* from any thread: there is reason to advance */
    void *wake_context;
} sc_viewer_desc;

sc_viewer *sc_viewer_create(const sc_viewer_desc *desc, sc_error *err);
void sc_viewer_destroy(sc_viewer *viewer);

/* Plays up to now, for a display of that size. With 0 x 0 the picture is the watched rectangle, at a pixel a unit. */
void sc_viewer_advance(sc_viewer *viewer, int width, int height, bool hidden, int64_t now_us);
/* A client that is only a pad has an overlay and no stage. */
static inline bool sc_viewer_has_picture(const sc_viewer *viewer) {
    return viewer->showing->stage.mirror || viewer->showing->overlay.mirror;
}
/* `keep_alpha` leaves a transparent view transparent, and not black. */
void sc_viewer_paint(sc_viewer *viewer, bool keep_alpha);
