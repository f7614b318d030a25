/* In a build without FFmpeg no decoder opens, so videos show their posters and sounds are silent. */
#include "client/view/media/decoder.h"

#if !SC_HAVE_FFMPEG
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define REASON "this viewer was built without FFmpeg"

void sc_video_frame_destroy(sc_video_frame *frame) {}
sc_video_decoder *sc_video_decoder_open(int descriptor, bool keep_yuv, sc_error *err) {
    sc_error_set(err, REASON);
    return NULL;
}
void sc_video_decoder_close(sc_video_decoder *decoder) {}
void sc_video_decoder_seek(sc_video_decoder *decoder, double position) {}
double sc_video_decoder_key_frame(const sc_video_decoder *decoder, double position) { return position; }
sc_video_frame *sc_video_decoder_read(sc_video_decoder *decoder, bool *damaged) { return NULL; }
bool sc_video_decoder_prepare(sc_video_decoder *decoder, sc_video_frame *frame) { return false; }

sc_audio_decoder *sc_audio_decoder_open(int descriptor, sc_error *err) {
    sc_error_set(err, REASON);
    return NULL;
}
void sc_audio_decoder_close(sc_audio_decoder *decoder) {}
bool sc_audio_decoder_read(sc_audio_decoder *decoder, int64_t first, sc_sample *samples, size_t count) { return false; }
#endif
