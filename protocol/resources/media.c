#include "protocol/resources/class.h"

#include "shared/json.h"

enum { LOOP = 1, ONCE = 2 };

static size_t write_media(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_media *media = &resource->media;
    sc_put_media_file(writer->out, &media->file);
    sc_put_integer(writer->out, media->take);
    sc_put_integer(writer->out, (int64_t)media->tick);
    sc_put_number(writer->out, media->position);
    sc_put_number(writer->out, media->rate);
    sc_put_number(writer->out, media->volume);
    sc_put_integer(writer->out, (media->loop ? LOOP : 0) | (media->once ? ONCE : 0));
    return 7;
}

static void read_file(sc_list list, sc_media_file *file) {
    sc_list_asset(&list, &file->asset);
    file->format = sc_media_format_of(sc_list_between(&list, 0, UINT8_MAX));
    file->duration = sc_list_number_between(&list, SC_MIN_MEDIA_SECONDS, SC_MAX_MEDIA_SECONDS);
    sc_media_file_set_tracks(file, sc_list_between(&list, 0, UINT8_MAX));
    sc_list_finish(&list);
}

static void read_media(sc_resource *resource, sc_resource_reader *reader) {
    sc_media *media = &resource->media;
    read_file(sc_list_inner(reader->fields), &media->file);
    media->take = (uint32_t)sc_list_between(reader->fields, 0, UINT32_MAX);
    media->tick = (uint64_t)sc_list_between(reader->fields, 0, SC_MAX_WIRE_INTEGER);
    media->position = sc_list_number_between(reader->fields, 0, media->file.duration);
    media->rate = sc_list_number_between(reader->fields, 0, SC_MAX_MEDIA_RATE);
    media->volume = sc_list_number_between(reader->fields, 0, 1);
    int64_t flags = sc_list_between(reader->fields, 0, UINT8_MAX);
    media->loop = flags & LOOP;
    media->once = flags & ONCE;
}

static void write_media_json(const sc_resource *resource, sc_buffer *out) {
    const sc_media *media = &resource->media;
    sc_json_put(out, "{\"asset\":");
    sc_json_put_asset(out, media->file.asset);
    sc_json_text(out, "format", sc_media_file_extension(&media->file));
    sc_json_number(out, "duration", media->file.duration);
    sc_json_bool(out, "has_video", media->file.has_video);
    sc_json_bool(out, "has_audio", media->file.has_audio);
    sc_json_number(out, "tick", (double)media->tick);
    sc_json_number(out, "position", media->position);
    sc_json_number(out, "rate", media->rate);
    sc_json_bool(out, "loop", media->loop);
    sc_json_bool(out, "once", media->once);
    sc_json_put(out, "}");
}

static void free_media(sc_resource *resource) { (void)resource; }

static sc_feature_set media_features(const sc_resource *resource) {
    return resource->media.file.has_audio ? SC_FEATURE_SOUND : 0;
}

const sc_resource_class sc_media_class = {
    .write = write_media,
    .read = read_media,
    .write_json = write_media_json,
    .free = free_media,
    .features = media_features,
};
