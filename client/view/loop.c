#include "client/view/loop.h"

#include "client/view/capture.h"
#include "client/view/input.h"
#include "client/view/viewer.h"
#include "client/view/window.h"
#include "shared/clock.h"

enum {
    HIDDEN_PERIOD_US = 100000,
    STICK_PERIOD_US = 8000, /* A stick can report a thousand moves a second, so they are merged for this long. */
};

typedef struct {
    sc_window window;
    sc_viewer *viewer;
    sc_pointers pointers;
    sc_view_input input;
    sc_capture_sender capture;
    bool quit;
    int64_t due_us;      /* The viewer next has work at this time. An event brings it forward. */
    int64_t earliest_us; /* No frame starts before this time, in case presenting does not wait for the display. */
} loop;

static void send_touches(void *viewer, sc_touch_phase phase, const sc_finger *fingers, size_t count) {
    sc_net_client_touch(((sc_viewer *)viewer)->client, phase, fingers, count);
}

static void take_key(loop *l, const SDL_KeyboardEvent *key) {
    if (key->repeat) return;
    if (key->keysym.sym == SDLK_F11) sc_window_toggle_fullscreen(&l->window);
    if (key->keysym.sym == SDLK_q && key->keysym.mod & KMOD_CTRL) l->quit = true;
}

static void take_window_event(loop *l, Uint8 event) {
    if (event == SDL_WINDOWEVENT_HIDDEN || event == SDL_WINDOWEVENT_MINIMIZED) sc_pointers_cancel(&l->pointers);
    if (event == SDL_WINDOWEVENT_EXPOSED || event == SDL_WINDOWEVENT_SIZE_CHANGED) l->viewer->dirty = true;
    SDL_GetWindowSize(l->window.handle, &l->pointers.width, &l->pointers.height);
}

static void take_event(loop *l, const SDL_Event *event) {
    sc_view_input_take(&l->input, event);
    switch (event->type) {
    case SDL_QUIT: l->quit = true; break;
    case SDL_KEYDOWN: take_key(l, &event->key); break;
    case SDL_WINDOWEVENT: take_window_event(l, event->window.event); break;
    case SDL_RENDER_DEVICE_RESET:
        sc_atlas_empty(sc_canvas_atlas(l->viewer->canvas));
        sc_video_pool_forget_textures(sc_view_media_videos(l->viewer->media));
        l->viewer->dirty = true;
        break;
    case SDL_USEREVENT: break;
    case SDL_CONTROLLERAXISMOTION: l->due_us = SC_MIN(l->due_us, sc_clock_monotonic_us() + STICK_PERIOD_US); return;
    default: sc_pointers_take(&l->pointers, event); return;
    }
    l->due_us = 0;
}

static void show_frame(loop *l, int64_t now_us) {
    int width, height;
    sc_window_measure(&l->window, &width, &height);
    bool hidden = sc_window_hidden(&l->window);
    const sc_session_info *session = &l->viewer->session;
    l->viewer->density = (double)width / SC_MAX(l->pointers.width, 1);
    sc_viewer_advance(l->viewer, width, height, hidden, now_us);
    l->pointers.rotate = l->viewer->display.rotate;
    sc_view_input_follow(&l->input, &l->viewer->session, hidden);
    sc_window_set_title(&l->window, l->viewer->session.title);
    l->due_us = SC_MIN(l->viewer->next_us, sc_capture_send(&l->capture, l->viewer->client, session, now_us));
    l->earliest_us = now_us + (hidden ? HIDDEN_PERIOD_US : 1000);
    bool capturing = sc_capture_is_wanted(&l->capture, session);
    if (hidden || !(l->viewer->dirty || capturing)) return;
    sc_viewer_paint(l->viewer, false);
    sc_display display = l->viewer->display;
    if (capturing)
        sc_capture_start(&l->capture, session, sc_window_read_pixels(&l->window, display.width, display.height),
                         display);
    sc_window_present(&l->window);
    /* The next frame may start a little early, so that it is ready when the display asks for it. */
    l->earliest_us = now_us + sc_window_refresh_us(&l->window) * 7 / 8;
    sc_viewer_report_shown(l->viewer);
    if (l->viewer->dirty || capturing) l->due_us = 0;
}

static void run(loop *l) {
    l->pointers = (sc_pointers){.send = send_touches, .context = l->viewer};
    l->input = (sc_view_input){.client = l->viewer->client, .pointers = &l->pointers};
    SDL_GetWindowSize(l->window.handle, &l->pointers.width, &l->pointers.height);
    while (!l->quit) {
        int64_t now_us = sc_clock_monotonic_us(), next_us = SC_MAX(l->due_us, l->earliest_us);
        if (now_us >= next_us)
            show_frame(l, now_us);
        else
            sc_window_wait(&l->window, next_us - now_us);
        for (SDL_Event event; SDL_PollEvent(&event);) take_event(l, &event);
        sc_pointers_flush(&l->pointers);
    }
    sc_pointers_cancel(&l->pointers);
    sc_capture_sender_finish(&l->capture);
    sc_view_input_finish(&l->input);
}

bool sc_view_loop_run(const sc_view_settings *settings, sc_error *err) {
    loop l = {0};
    if (sc_window_open(&l.window, settings, err)) {
        sc_viewer_desc desc = {settings, l.window.device, .wake = sc_window_wake, .wake_context = &l.window};
        sc_window_measure(&l.window, &desc.width, &desc.height);
        l.viewer = sc_viewer_create(&desc, err);
    }
    if (l.viewer) run(&l);
    sc_viewer_destroy(l.viewer);
    sc_window_close(&l.window);
    return l.quit;
}
