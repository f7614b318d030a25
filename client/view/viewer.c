#include "client/view/viewer.h"

#include <math.h>
#include <stdio.h>

#include "client/view/identity.h"
#include "shared/clock.h"
#include "shared/limits.h"
#include "shared/log.h"

/* An outage shorter than GRACE_US shows no banner, so that a wall does not flash. */
enum { GRACE_US = 1000000, SWEEP_US = 10000000, CROWDED_SWEEP_US = 200000 };

static void forward_wake(void *context) {
    sc_viewer *viewer = context;
    viewer->wake(viewer->wake_context);
}

static void *decode_image(sc_bytes file, int halvings, sc_error *err) { return sc_mipmaps_decode(file, halvings, err); }
static void release_image(void *image) { sc_mipmaps_destroy(image); }

static const sc_mipmaps *find_image(void *context, sc_asset_id asset) {
    sc_viewer *viewer = context;
    if (viewer->offline.image && sc_asset_id_equal(asset, viewer->offline.asset)) return viewer->offline.image;
    const sc_offline_image *item = &viewer->player.current.stage;
    if (item->image && sc_asset_id_equal(asset, item->asset)) return item->image;
    return sc_net_client_asset(viewer->client, asset);
}

static sc_media_status media_status(void *viewer, const sc_media_file *file) {
    return sc_view_media_status(((sc_viewer *)viewer)->media, file);
}

static bool has_pictures(void *context, const sc_node_table *table, uint32_t slot) {
    const sc_resource *video = sc_node_table_resource(table, slot, SC_ROLE_MEDIA);
    if (video) {
        sc_media_status status = media_status(context, &video->media.file);
        return status.held && !status.failed;
    }
    const sc_resource *content = sc_node_table_content(table, slot);
    if (!content || content->type != SC_RESOURCE_FRAME_LIST) return true;
    const sc_frame_list *frames = &content->frame_list;
    return find_image(context, frames->pictures[table->slots[slot].frame % frames->count].asset) != NULL;
}

static const sc_video_texture *find_video_frame(void *viewer, const sc_media *media) {
    return sc_video_pool_frame(sc_view_media_videos(((sc_viewer *)viewer)->media), media);
}

/* A screenshot neither plays the screen's offline list nor disturbs the files that the screen keeps. */
static void create_player(sc_viewer *viewer) {
    const sc_view_settings *settings = viewer->settings;
    if (settings->screenshot) return;
    sc_offline_player_init(&viewer->player, &(sc_offline_files_desc){&settings->url, viewer->media, settings->screen,
                                                                     settings->cache, forward_wake, viewer});
}

sc_viewer *sc_viewer_create(const sc_viewer_desc *desc, sc_error *err) {
    const sc_view_settings *settings = desc->settings;
    sc_viewer *viewer = SC_NEW(sc_viewer);
    *viewer = (sc_viewer){.settings = settings, .wake = desc->wake, .wake_context = desc->wake_context, .dirty = true};
    desc->device->max_texture = (int)SC_MIN(desc->device->max_texture, settings->max_texture);
    viewer->canvas = sc_canvas_create(desc->device, (sc_image_source){find_image, viewer, find_video_frame});
    viewer->media = sc_view_media_create(&(sc_view_media_desc){.url = &settings->url,
                                                               .device = desc->device,
                                                               .cache_folder = settings->cache,
                                                               .cache_bytes = (uint64_t)settings->media_cache_mb << 20,
                                                               .volume = settings->screenshot ? 0 : settings->volume,
                                                               .wake = forward_wake,
                                                               .context = viewer});
    create_player(viewer);
    sc_captions_init(&viewer->captions);
    viewer->shown_stage = viewer->shown_overlay = (sc_shown_tracker){has_pictures, .context = viewer};
    sc_display display = {desc->width, desc->height, settings->rotate};
    char *secret = sc_identity_secret(&settings->url), *lang = sc_identity_language();
    sc_net_client_desc client = {
        .url = &settings->url,
        .screen = settings->screen,
        .key = settings->key,
        .device = "sdl",
        .secret = secret,
        .lang = lang,
        .lacking = (SC_HAVE_FFMPEG ? 0 : SC_FEATURE_VIDEO | SC_FEATURE_SOUND) | SC_FEATURE_ASK,
        .width = sc_picture_width(display),
        .height = sc_picture_height(display),
        .cache_folder = settings->cache,
        .hooks = {viewer, forward_wake, sc_mipmaps_measure, decode_image, release_image, media_status}};
    if (settings->offline && !sc_offline_image_load(&viewer->offline, settings->offline, err))
        sc_error_prefix(err, "--offline");
    else
        viewer->client = sc_net_client_create(&client, err);
    free(secret);
    free(lang);
    if (viewer->client) return viewer;
    sc_viewer_destroy(viewer);
    return NULL;
}

void sc_viewer_destroy(sc_viewer *viewer) {
    if (!viewer) return;
    if (viewer->client) sc_net_client_destroy(viewer->client);
    sc_offline_player_finish(&viewer->player);
    sc_view_media_destroy(viewer->media);
    sc_canvas_destroy(viewer->canvas);
    sc_shown_tracker_finish(&viewer->shown_stage);
    sc_shown_tracker_finish(&viewer->shown_overlay);
    sc_captions_finish(&viewer->captions);
    sc_offline_image_finish(&viewer->offline);
    free(viewer);
}

/* Returns whether the moment has come. If it has not, the viewer is set to advance when it does. */
static bool has_come(sc_viewer *viewer, int64_t moment_us, int64_t now_us) {
    if (now_us < moment_us) viewer->next_us = SC_MIN(viewer->next_us, moment_us);
    return now_us >= moment_us;
}

static void describe_outage(sc_viewer *viewer, sc_caption_text *text, int64_t now_us) {
    const sc_session_info *session = &viewer->session;
    double after = viewer->settings->offline_after;
    bool timed_out = after >= 0 && has_come(viewer, session->offline_since_us + (int64_t)(after * 1e6), now_us);
    viewer->shows_offline_image = timed_out && viewer->offline.image;
    text->banner = sc_viewer_has_picture(viewer) && !timed_out;
    bool ended = session->phase == SC_SESSION_ENDED;
    bool quiet = viewer->player.has_files || viewer->player.list.message.quiet;
    if (viewer->shows_offline_image || (quiet && !ended)) return;
    if (text->banner && !session->refused && !has_come(viewer, session->offline_since_us + GRACE_US, now_us)) return;
    const char *headline = ended ? "Disconnected" : *session->reason ? "Not connected" : "Connecting";
    if (!ended && *session->reconnecting) headline = session->reconnecting;
    snprintf(text->headline, sizeof text->headline, "%s", headline);
    snprintf(text->detail, sizeof text->detail, "%.256s%s%s%s", viewer->settings->url.authority,
             *session->reason ? ": " : "", session->reason, *session->reason && !ended ? "\nTrying again" : "");
}

static void describe_view(const sc_viewer *viewer, sc_caption_text *text) {
    const sc_showing *showing = viewer->showing;
    if (!showing->notice) return;
    text->banner = sc_viewer_has_picture(viewer);
    snprintf(text->headline, sizeof text->headline, "%s", showing->notice);
    if (strcmp(text->headline, viewer->captions.shown.headline) != 0 && !viewer->settings->screenshot)
        sc_log_warning("the server says: %s", showing->notice);
    snprintf(text->detail, sizeof text->detail, "Connected to %s", viewer->settings->url.authority);
}

static void describe_stats(sc_viewer *viewer, sc_caption_text *text) {
    sc_mirror *mirror = viewer->showing->stage.mirror;
    sc_view_stats_describe(&viewer->stats, &viewer->session, mirror ? sc_mirror_table(mirror)->count - 1 : 0,
                           sc_atlas_bytes(sc_canvas_atlas(viewer->canvas)), text->stats, sizeof text->stats);
}

static void update_captions(sc_viewer *viewer, bool new_stats, int64_t now_us) {
    sc_caption_text text = {.width = sc_picture_width(viewer->display), .height = sc_picture_height(viewer->display)};
    bool was_offline = viewer->shows_offline_image;
    viewer->shows_offline_image = false;
    if (viewer->session.phase == SC_SESSION_ONLINE)
        describe_view(viewer, &text);
    else
        describe_outage(viewer, &text, now_us);
    if (viewer->showing->identify) snprintf(text.identify, sizeof text.identify, "%s", viewer->showing->identify);
    memcpy(text.stats, viewer->captions.shown.stats, sizeof text.stats);
    if (viewer->settings->stats && new_stats) describe_stats(viewer, &text);
    if (sc_captions_set(&viewer->captions, &text) || was_offline != viewer->shows_offline_image) viewer->dirty = true;
}

static sc_node_table *table_of(sc_layer layer) { return layer.mirror ? sc_mirror_table(layer.mirror) : NULL; }

static sc_pane overlay_pane(sc_node_table *table) {
    if (!table) return (sc_pane){0};
    return (sc_pane){table, sc_node_table_box(table, SC_ROOT), .stretch = true, .background = true};
}

/* Returns a display that shows the watched rectangle at one pixel a unit, or as near as the limits allow. */
static sc_display natural_display(sc_rect rect, int rotate) {
    double scale = fmin(SC_MAX_DISPLAY_SIDE / fmax(rect.width, rect.height),
                        sqrt(SC_MAX_IMAGE_PIXELS / (rect.width * rect.height)));
    scale = scale < 1 ? scale : 1;
    sc_display upright = {(int)fmax(round(rect.width * scale), 1), (int)fmax(round(rect.height * scale), 1), rotate};
    return (sc_display){sc_picture_width(upright), sc_picture_height(upright), rotate};
}

/* Textures and decoded images share --memory. Textures that take more than their part are swept much sooner. */
static void share_memory(sc_viewer *viewer, int64_t now_us) {
    sc_atlas *atlas = sc_canvas_atlas(viewer->canvas);
    uint64_t memory = (uint64_t)viewer->settings->memory_mb << 20, textures = sc_atlas_bytes(atlas);
    sc_atlas_limit_pages(atlas, memory / 2);
    sc_net_client_set_image_budget(viewer->client, memory - SC_MIN(textures, memory / 2));
    if (now_us - viewer->swept_us < (textures > memory / 3 ? CROWDED_SWEEP_US : SWEEP_US)) return;
    viewer->swept_us = now_us;
    sc_atlas_sweep(atlas);
}

/* What is on the display is reported again to a server that takes the viewer for a new client. */
static void follow_welcome(sc_viewer *viewer) {
    viewer->dirty = true;
    if (viewer->session.resumed) return;
    sc_shown_tracker_reset(&viewer->shown_stage);
    sc_shown_tracker_reset(&viewer->shown_overlay);
}

/* Once it has begun, the offline list plays until the show has a picture again. */
static bool wants_offline_list(sc_viewer *viewer, int64_t now_us) {
    const sc_session_info *session = &viewer->session;
    if (!viewer->player.has_files || session->phase == SC_SESSION_ENDED) return false;
    bool begun = sc_offline_player_is_showing(&viewer->player), blank = !sc_viewer_has_picture(viewer);
    if (session->phase == SC_SESSION_ONLINE) return begun && blank && !viewer->showing->notice;
    double after = viewer->settings->offline_after;
    int64_t wait_us = after >= 0 ? (int64_t)(after * 1e6) : SC_OFFLINE_LIST_AFTER_US;
    return begun || (blank && *session->reason) || has_come(viewer, session->offline_since_us + wait_us, now_us);
}

static void advance_player(sc_viewer *viewer, bool has_new_list, int64_t now_us) {
    sc_offline_player *player = &viewer->player;
    if (!player->files) return;
    sc_buffer *list = has_new_list ? sc_net_client_offline_list(viewer->client) : NULL;
    if (list) sc_offline_player_receive(player, sc_buffer_bytes(list));
    sc_buffer_release(list);
    sc_offline_player_keep_up(player, viewer->session.phase == SC_SESSION_ONLINE);
    viewer->dirty |= sc_offline_player_advance(player, wants_offline_list(viewer, now_us), now_us, &viewer->next_us);
}

void sc_viewer_advance(sc_viewer *viewer, int width, int height, bool hidden, int64_t now_us) {
    share_memory(viewer, now_us);
    const sc_showing *showing = viewer->showing = sc_net_client_advance(viewer->client, now_us);
    uint64_t welcomes = viewer->session.welcomes, offline_lists = viewer->session.offline_lists;
    viewer->session = sc_net_client_about(viewer->client);
    if (viewer->session.welcomes != welcomes) follow_welcome(viewer);
    viewer->next_us = showing->next_change_us;
    advance_player(viewer, viewer->session.offline_lists != offline_lists, now_us);
    bool plays_list = sc_offline_player_is_showing(&viewer->player);
    sc_media_scene scene = plays_list ? sc_offline_player_media(&viewer->player, now_us) : showing->media;
    sc_media_progress media = sc_view_media_advance(viewer->media, &scene, hidden, now_us);
    viewer->dirty |= media.changed;
    viewer->next_us = SC_MIN(viewer->next_us, media.next_us);

    int rotate = plays_list ? (int)viewer->player.list.message.rotate : showing->rotate;
    sc_display given = {width, height, (viewer->settings->rotate + rotate) % 360};
    sc_rect watched = showing->stage.mirror ? showing->rect : overlay_pane(table_of(showing->overlay)).watched;
    sc_display display = width ? given : natural_display(watched, given.rotate);
    if (showing->changed || memcmp(&display, &viewer->display, sizeof display) != 0) viewer->dirty = true;
    viewer->display = display;

    bool new_stats = sc_view_stats_update(&viewer->stats, &viewer->session, now_us);
    viewer->next_us = SC_MIN(viewer->next_us, viewer->stats.since_us + SC_STATS_PERIOD_US);
    update_captions(viewer, new_stats, now_us);
    sc_net_client_set_display(viewer->client, (sc_display_status){sc_picture_width(given), sc_picture_height(given),
                                                                  round(viewer->stats.fps), hidden, viewer->density});
}

void sc_viewer_paint(sc_viewer *viewer, bool keep_alpha) {
    int64_t start_us = sc_clock_monotonic_us();
    const sc_showing *showing = viewer->showing;
    const sc_caption_text *text = &viewer->captions.shown;
    enum { STAGE, OVERLAY, CAPTIONS, PANES };
    sc_pane panes[PANES] = {[CAPTIONS] = {&viewer->captions.table, {0, 0, text->width, text->height}, .stretch = true}};
    if (sc_offline_player_is_showing(&viewer->player)) {
        panes[STAGE] = sc_offline_player_pane(&viewer->player);
    } else if (viewer->shows_offline_image) {
        panes[STAGE] = sc_offline_image_pane(&viewer->offline);
    } else {
        panes[STAGE] = (sc_pane){table_of(showing->stage), showing->rect, .background = !showing->transparent};
        panes[OVERLAY] = overlay_pane(table_of(showing->overlay));
        /* Only the server can reshape an overlay for a resized window, so without it the overlay keeps its shape. */
        panes[OVERLAY].stretch = viewer->session.phase == SC_SESSION_ONLINE;
    }
    panes[STAGE].drawn = &viewer->shown_stage.drawn;
    panes[OVERLAY].drawn = &viewer->shown_overlay.drawn;
    sc_video_pool_begin_paint(sc_view_media_videos(viewer->media));
    sc_frame_report frame =
        sc_canvas_paint(viewer->canvas, viewer->display, keep_alpha && showing->transparent, panes, PANES);
    sc_shown_tracker_update(&viewer->shown_stage, panes[STAGE].table, showing->stage.stream);
    sc_shown_tracker_update(&viewer->shown_overlay, panes[OVERLAY].table, showing->overlay.stream);
    viewer->dirty = !frame.settled;
    /* Only the next advance can tell when a video that this paint has started needs its next frame. */
    if (sc_video_pool_has_started(sc_view_media_videos(viewer->media))) viewer->dirty = true;
    sc_view_stats_count_frame(&viewer->stats, frame.counts, sc_clock_monotonic_us() - start_us);
}

void sc_viewer_report_shown(sc_viewer *viewer) {
    if (viewer->session.phase != SC_SESSION_ONLINE) return;
    sc_shown_tracker_send(&viewer->shown_stage, viewer->client);
    sc_shown_tracker_send(&viewer->shown_overlay, viewer->client);
    viewer->dirty |= viewer->shown_stage.has_unsent || viewer->shown_overlay.has_unsent;
}
