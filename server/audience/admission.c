#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>

#include "server/audience/state.h"
#include "shared/log.h"

enum { MAX_PREVIEWS = 256, TOKEN_SIZE = 2 * 17 + SC_ASSET_HEX_SIZE };

/* Compares digests, so that the time it takes says nothing about either, not even its length. */
static bool same_secret(const char *given, const char *wanted) {
    sc_asset_id a = sc_asset_id_of(given, strlen(given)), b = sc_asset_id_of(wanted, strlen(wanted));
    return !CRYPTO_memcmp(&a, &b, sizeof a);
}

/* ---- Resume tokens: "client-serial-proof". Deriving the proof means that no token has to be stored. */

static void write_token(const sc_audience *audience, sc_client_id id, uint64_t serial, char token[TOKEN_SIZE]) {
    struct {
        uint8_t secret[sizeof audience->desc.secret];
        uint64_t id, serial;
    } claim = {.id = id, .serial = serial};
    memcpy(claim.secret, audience->desc.secret, sizeof claim.secret);
    int size = snprintf(token, TOKEN_SIZE, "%" PRIx64 "-%" PRIx64 "-", id, serial);
    sc_asset_id_to_hex(sc_asset_id_of(&claim, sizeof claim), token + size);
}

static sc_guest *bearer_of(const sc_audience *audience, const char *token, uint64_t *serial) {
    char *end, expected[TOKEN_SIZE];
    sc_guest *guest = sc_guest_find(audience, strtoull(token, &end, 16));
    if (!guest || guest->leaving || guest->local || guest->papers->preview || *end != '-') return NULL;
    *serial = strtoull(end + 1, NULL, 16);
    if (*serial < guest->oldest_token || *serial > guest->newest_token) return NULL;
    write_token(audience, guest->id, *serial, expected);
    return same_secret(token, expected) ? guest : NULL;
}

/* ---- Keys. */

/* NULL if the key fits. A screen's own key stands in for the join key, since a hello has room for one. */
static const char *fault_of_key(const sc_audience *audience, const sc_papers *papers) {
    if (papers->preview) return NULL;
    const sc_screen *screen = sc_seating_screen(audience->seating, papers->screen);
    if (screen && screen->key) {
        if (same_secret(papers->key, screen->key)) return NULL;
        return *papers->key ? "wrong key for this screen" : "this screen needs a key";
    }
    if (!audience->desc.join_key || same_secret(papers->key, audience->desc.join_key)) return NULL;
    return *papers->key ? "wrong join key" : "this show needs a join key";
}

bool sc_admission_recheck(sc_audience *audience, sc_guest *guest) {
    const char *fault = guest->local || guest->seat.assigned ? NULL : fault_of_key(audience, guest->papers);
    if (!fault) return true;
    if (guest->line) sc_line_refuse(audience, guest->line, SC_CAUSE_WRONG_KEY, fault);
    sc_guest_expel(audience, guest, SC_BYE_WRONG_KEY, fault);
    return false;
}

/* ---- Letting in. */

static void welcome(sc_audience *audience, sc_line *line, sc_guest *guest, bool resumed) {
    line->papers = NULL;
    line->guest = guest;
    line->heard_tick = audience->tick;
    guest->line = line;
    guest->last_line = line->serial;
    guest->heard_us = line->heard_us;
    char token[TOKEN_SIZE];
    write_token(audience, guest->id, ++guest->newest_token, token);
    sc_msg_welcome message = {guest->id, token, audience->run, (uint32_t)audience->hz, resumed};
    sc_line_tell(audience, line, &(sc_message){SC_MSG_WELCOME, .welcome = message});
    sc_delivery_start(audience, line);
}

static void resume(sc_audience *audience, sc_line *line, sc_guest *guest, uint64_t serial) {
    /* A hello that was held up on a connection that its client has since given up must not unseat the new one. */
    if (line->serial < guest->last_line) {
        sc_line_close(audience, line, SC_BYE_REPLACED, "a newer connection has resumed this client");
        return;
    }
    sc_line *old = guest->line;
    if (old) {
        sc_line_close(audience, old, SC_BYE_REPLACED, "another connection has resumed this client");
        sc_line_detach(audience, old);
        sc_guest_go_away(audience, guest);
    }
    if (guest->leaving) {
        sc_line_close(audience, line, SC_BYE_KICKED, "the scene has let this client go");
        return;
    }
    sc_papers *papers = line->papers;
    if (strcmp(papers->screen, guest->papers->screen) != 0) guest->seat.assigned = guest->seat.directed = false;
    free(guest->papers);
    guest->papers = papers;
    guest->oldest_token = serial;
    welcome(audience, line, guest, true);
    sc_guest_come_back(audience, guest);
    sc_guest_resize(audience, guest, papers->width, papers->height);
}

static void admit(sc_audience *audience, sc_line *line) {
    sc_papers *papers = line->papers;
    const char *fault = fault_of_key(audience, papers);
    uint64_t serial = 0;
    sc_guest *guest = papers->preview ? NULL : bearer_of(audience, papers->token, &serial);
    if (fault) {
        sc_line_refuse(audience, line, SC_CAUSE_WRONG_KEY, fault);
    } else if (guest) {
        resume(audience, line, guest, serial);
    } else if (papers->preview ? audience->preview_count >= MAX_PREVIEWS : !sc_guests_make_room(audience)) {
        sc_line_refuse(audience, line, SC_CAUSE_FULL, "the server is full");
    } else {
        guest = sc_guest_create(audience, papers);
        welcome(audience, line, guest, false);
        sc_guest_join(audience, guest);
        const char *screen = guest->seat.directed || guest->seat.assigned ? NULL : sc_guest_screen(guest);
        if (screen && !sc_seating_screen(audience->seating, screen) && sc_audience_may_complain(audience))
            sc_log_warning("%s asks for the screen '%s', which the scene does not declare", line->peer, screen);
    }
    free(line->papers);
    line->papers = NULL;
}

/* A crowd is let in over several ticks. */
static void apply_hello(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_audience *audience = context;
    sc_line *line = sc_line_of_letter(audience, payload, apply);
    if (!line) return;
    if (!audience->admissions_left) {
        sc_line_post(audience, line, apply_hello);
        return;
    }
    audience->admissions_left--;
    admit(audience, line);
}

void sc_admission_receive(sc_audience *audience, sc_line *line, const sc_msg_hello *hello) {
    const sc_audience_desc *desc = &audience->desc;
    line->greeted = true;
    if (hello->previews && !(desc->is_control_token && desc->is_control_token(desc->context, hello->control))) {
        sc_line_refuse(audience, line, SC_CAUSE_WRONG_KEY, "a preview needs the control token");
        return;
    }
    line->papers = sc_papers_create(hello, line->peer);
    sc_line_post(audience, line, apply_hello);
}
