#include "server/osc/tuio.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/osc/osc.h"
#include "shared/text.h"

/* A frame further behind than this comes from a tracker that has started again. */
enum { MAX_LATE_FRAMES = 100 };

typedef struct {
    sc_tuio_frame *frame;
    const char *fault;
} frame_reader;

static bool is_whole(const sc_value *value) {
    return value->type == SC_VALUE_NUMBER && fabs(value->number) < 0x1p53 && value->number == trunc(value->number);
}

static size_t index_of(const sc_local_finger *fingers, size_t count, int64_t id) {
    size_t i = 0;
    while (i < count && fingers[i].finger != id) i++;
    return i;
}

/* Each read_ function takes the arguments after the command's name, and returns what is wrong with them, or NULL. */

static const char *read_source(sc_tuio_frame *frame, const sc_value *arguments, size_t count) {
    if (!count || arguments[0].type != SC_VALUE_STRING) return "source needs a name";
    size_t size = SC_MIN(arguments[0].size, sizeof frame->source - 1);
    memcpy(frame->source, arguments[0].text, size);
    frame->source[size] = '\0';
    sc_text_replace_invalid(frame->source, size);
    return NULL;
}

static const char *read_alive(sc_tuio_frame *frame, const sc_value *arguments, size_t count) {
    frame->has_alive = true;
    frame->alive_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_whole(&arguments[i])) return "alive takes whole numbers";
        if (frame->alive_count < SC_MAX_FINGERS) frame->alive[frame->alive_count++] = (int64_t)arguments[i].number;
    }
    return NULL;
}

static const char *read_set(sc_tuio_frame *frame, const sc_value *arguments, size_t count) {
    if (count < 3 || !is_whole(&arguments[0]) || arguments[1].type != SC_VALUE_NUMBER ||
        arguments[2].type != SC_VALUE_NUMBER)
        return "set needs a session id, x and y";
    if (!isfinite(arguments[1].number) || !isfinite(arguments[2].number)) return NULL;
    /* A calibrated camera reports a little beyond the edges. */
    sc_local_finger finger = {(int64_t)arguments[0].number, sc_clamp(arguments[1].number, 0, 1),
                              sc_clamp(arguments[2].number, 0, 1)};
    size_t index = index_of(frame->moved, frame->moved_count, finger.finger);
    if (index == SC_MAX_FINGERS) return NULL;
    frame->moved[index] = finger;
    frame->moved_count += index == frame->moved_count;
    return NULL;
}

static const char *read_fseq(sc_tuio_frame *frame, const sc_value *arguments, size_t count) {
    if (!count || !is_whole(&arguments[0])) return "fseq needs a whole number";
    frame->sequence = (int64_t)arguments[0].number;
    return NULL;
}

static void read_message(void *context, const sc_osc_message *message) {
    static const struct {
        const char *name;
        const char *(*read)(sc_tuio_frame *frame, const sc_value *arguments, size_t count);
    } commands[] = {{"set", read_set}, {"alive", read_alive}, {"fseq", read_fseq}, {"source", read_source}};
    frame_reader *r = context;
    if (r->fault) return;
    if (strcmp(message->address, "/tuio/2Dcur") != 0) {
        if (strncmp(message->address, "/tuio2/", 7) == 0)
            r->fault = "it is TUIO 2.0; set the tracker to send TUIO 1.1";
        else if (strncmp(message->address, "/tuio/", 6) != 0)
            r->fault = "its address does not begin with /tuio/";
        return;
    }
    r->frame->has_cursors = true;
    r->fault = "/tuio/2Dcur takes source, alive, set or fseq";
    if (!message->count || message->arguments[0].type != SC_VALUE_STRING) return;
    const sc_value *name = &message->arguments[0];
    for (size_t i = 0; i < SC_COUNT(commands); i++)
        if (name->size == strlen(commands[i].name) && memcmp(name->text, commands[i].name, name->size) == 0)
            r->fault = commands[i].read(r->frame, message->arguments + 1, message->count - 1);
}

bool sc_tuio_read(sc_bytes packet, sc_tuio_frame *frame, sc_error *err) {
    *frame = (sc_tuio_frame){0};
    frame_reader r = {frame, NULL};
    /* The reference library sends an infinite or NaN velocity when two updates have the same time. */
    return sc_osc_read_any_numbers(packet, read_message, &r, err) && (!r.fault || sc_fail(err, "%s", r.fault));
}

static bool is_alive(const sc_tuio_frame *frame, int64_t id) {
    for (size_t i = 0; i < frame->alive_count; i++)
        if (frame->alive[i] == id) return true;
    return !frame->has_alive;
}

static void add_change(sc_tuio_changes *changes, sc_phase phase, sc_local_finger finger) {
    changes->fingers[phase][changes->counts[phase]++] = finger;
}

/* Notes whether a frame shows that the tracker repeats its state. One that does not still sends an empty frame as it
 * starts and stops, the same number again for the rest of a long frame, and one `set` as each finger comes to rest. */
static void note_repeats(sc_tuio_cursors *cursors, const sc_tuio_frame *frame, const sc_tuio_changes *changes) {
    bool changed = changes->counts[SC_BEGAN] || changes->counts[SC_MOVED] || changes->counts[SC_ENDED];
    cursors->unchanged_frames = changed ? 0 : cursors->unchanged_frames + 1;
    bool only_alive = !changed && cursors->count && !frame->moved_count && frame->has_alive;
    if (only_alive || cursors->unchanged_frames > cursors->count + 2) cursors->repeats = true;
}

void sc_tuio_apply(sc_tuio_cursors *cursors, const sc_tuio_frame *frame, sc_tuio_changes *changes) {
    memset(changes->counts, 0, sizeof changes->counts);
    /* An equal number is the rest of a frame that did not fit in one packet. */
    bool continues = frame->sequence > 0 && frame->sequence == cursors->sequence;
    if (frame->sequence > 0) {
        if (frame->sequence < cursors->sequence && cursors->sequence - frame->sequence <= MAX_LATE_FRAMES) return;
        cursors->sequence = frame->sequence;
    }
    size_t kept = 0;
    for (size_t i = 0; i < cursors->count; i++) {
        if (is_alive(frame, cursors->fingers[i].finger))
            cursors->fingers[kept++] = cursors->fingers[i];
        else
            add_change(changes, SC_ENDED, cursors->fingers[i]);
    }
    cursors->count = kept;
    for (const sc_local_finger *moved = frame->moved; moved < frame->moved + frame->moved_count; moved++) {
        size_t index = index_of(cursors->fingers, cursors->count, moved->finger);
        if (index == SC_MAX_FINGERS || !is_alive(frame, moved->finger)) continue;
        sc_local_finger *known = &cursors->fingers[index];
        if (index == cursors->count) {
            cursors->count++;
            add_change(changes, SC_BEGAN, *moved);
        } else if (known->x != moved->x || known->y != moved->y) {
            add_change(changes, SC_MOVED, *moved);
        }
        *known = *moved;
    }
    if (!continues) note_repeats(cursors, frame, changes);
}
