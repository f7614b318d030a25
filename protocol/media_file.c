#include "protocol/media_file.h"

#include "protocol/wire.h"

enum { HAS_VIDEO = 1, HAS_AUDIO = 2 };

void sc_put_media_file(sc_buffer *out, const sc_media_file *file) {
    sc_put_array(out, 4);
    sc_put_bin(out, file->asset.bytes, SC_ASSET_ID_BYTES);
    sc_put_integer(out, file->format);
    sc_put_number(out, file->duration);
    sc_put_integer(out, (file->has_video ? HAS_VIDEO : 0) | (file->has_audio ? HAS_AUDIO : 0));
}

void sc_media_file_set_tracks(sc_media_file *file, int64_t tracks) {
    file->has_video = tracks & HAS_VIDEO;
    file->has_audio = tracks & HAS_AUDIO;
}
