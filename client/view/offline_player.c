#include "client/view/offline_player.h"

/* The player's media are timed in ticks of a millisecond, on the monotonic clock. */
enum { HZ = 1000, TICK_US = 1000000 / HZ };

static void set_list(sc_offline_playlist *list, const sc_msg_offline *message) {
    for (size_t i = 0; i < message->count; i++) list->items[i] = message->items[i];
    list->message = *message;
    list->message.items = list->items;
}

static bool read_list(sc_offline_playlist *list, sc_bytes bytes) {
    sc_reader *reader = sc_reader_create();
    sc_message message;
    bool read = bytes.size && sc_read_from_server(reader, &bytes, &message, NULL) == SC_ACCEPTED &&
                message.type == SC_MSG_OFFLINE;
    if (read) set_list(list, &message.offline);
    sc_reader_destroy(reader);
    return read;
}

void sc_offline_player_init(sc_offline_player *player, const sc_offline_files_desc *desc) {
    *player = (sc_offline_player){.files = sc_offline_files_create(desc)};
    sc_buffer *saved = sc_offline_files_read_list(player->files);
    if (saved) read_list(&player->list, sc_buffer_bytes(saved));
    sc_buffer_release(saved);
}

static void end_slide(sc_offline_slide *slide) {
    if (slide->has_stage) sc_node_table_finish(&slide->stage.table);
    sc_mipmaps_destroy(slide->stage.image);
    *slide = (sc_offline_slide){0};
}

void sc_offline_player_finish(sc_offline_player *player) {
    end_slide(&player->current);
    end_slide(&player->next);
    sc_offline_files_destroy(player->files);
}

void sc_offline_player_receive(sc_offline_player *player, sc_bytes message) {
    player->has_incoming |= read_list(&player->incoming, message);
}

/* Asks for every file of the list, and returns whether any is here. */
static bool hold_files(sc_offline_player *player, const sc_offline_playlist *list) {
    bool any = false;
    for (size_t i = 0; i < list->message.count; i++) any |= sc_offline_files_hold(player->files, &list->items[i]);
    return any;
}

void sc_offline_player_keep_up(sc_offline_player *player, bool online) {
    sc_offline_files_set_online(player->files, online);
    player->has_files = hold_files(player, &player->list);
    if (!player->has_incoming) return;
    bool any = hold_files(player, &player->incoming);
    if (!any && player->has_files && player->incoming.message.count) return;
    set_list(&player->list, &player->incoming.message);
    player->has_incoming = false;
    player->has_files = any;
    sc_offline_files_keep_only(player->files, &player->list.message);
    end_slide(&player->next);
}

/* ---- Playing. */

static void choose_next(sc_offline_player *player) {
    size_t count = player->list.message.count, first = player->current.chosen ? player->current.index + 1 : 0;
    for (size_t step = 0; step < count && !player->next.chosen; step++) {
        size_t index = (first + step) % count;
        if (sc_offline_files_hold(player->files, &player->list.items[index]))
            player->next = (sc_offline_slide){true, index, .item = player->list.items[index]};
    }
}

static void prepare_next(sc_offline_player *player) {
    sc_offline_slide *next = &player->next;
    if (next->chosen && !sc_offline_files_hold(player->files, &next->item)) end_slide(next);
    choose_next(player);
    if (!next->chosen || next->has_stage) return;
    if (!next->item.is_clip && !(next->stage.image = sc_offline_files_decode(player->files, &next->item))) return;
    next->has_stage = true;
    next->stage.asset = next->item.picture;
    const sc_mipmaps *image = next->stage.image;
    if (image)
        sc_offline_image_build(&next->stage, SC_KIND_SPRITE, image->levels[0].width, image->levels[0].height);
    else
        sc_offline_image_build(&next->stage, SC_KIND_VIDEO, next->item.width, next->item.height);
    next->media = (sc_media){next->item.clip, ++player->last_take, .rate = 1, .volume = 1,
                             .loop = next->item.seconds > next->item.clip.duration};
}

static void start_next(sc_offline_player *player, int64_t now_us) {
    /* A slide that is on time starts exactly at the end of the last, where its clip was prepared to. */
    int64_t start_us = player->current.chosen && now_us - player->ends_us < 100 * TICK_US ? player->ends_us : now_us;
    end_slide(&player->current);
    sc_offline_slide *slide = memcpy(&player->current, &player->next, sizeof *slide);
    player->next = (sc_offline_slide){0};
    player->ends_us = start_us + (int64_t)(slide->item.seconds * 1e6);
    if (!slide->item.is_clip) return;
    slide->media.tick = (uint64_t)start_us / TICK_US;
    sc_resource *media = sc_resource_create(SC_RESOURCE_MEDIA);
    media->media = slide->media;
    sc_node_table_set_resource(&slide->stage.table, slide->stage.table.slots[SC_ROOT].first_child, SC_ROLE_MEDIA,
                               media);
    sc_resource_release(media);
}

bool sc_offline_player_advance(sc_offline_player *player, bool playing, int64_t now_us, int64_t *next_us) {
    bool was_showing = sc_offline_player_is_showing(player);
    if (!playing) {
        end_slide(&player->current);
        end_slide(&player->next);
        return was_showing;
    }
    prepare_next(player);
    bool starts = player->next.has_stage && (!was_showing || now_us >= player->ends_us);
    if (starts) {
        start_next(player, now_us);
        prepare_next(player);
    }
    if (sc_offline_player_is_showing(player) && now_us < player->ends_us) *next_us = SC_MIN(*next_us, player->ends_us);
    return starts;
}

sc_pane sc_offline_player_pane(sc_offline_player *player) { return sc_offline_image_pane(&player->current.stage); }

sc_media_scene sc_offline_player_media(sc_offline_player *player, int64_t now_us) {
    size_t count = 0;
    if (player->current.item.is_clip)
        player->media[count++] = (sc_listed_media){player->current.media, SC_MEDIA_ON_STAGE, .volume = 1};
    if (player->next.has_stage && player->next.item.is_clip) {
        player->next.media.tick = (uint64_t)player->ends_us / TICK_US;
        player->media[count++] = (sc_listed_media){player->next.media, SC_MEDIA_UPCOMING, .volume = 1};
    }
    double time = (double)now_us / 1e6;
    return (sc_media_scene){player->media, count, true, HZ, time, time, .volume = player->list.message.volume};
}
