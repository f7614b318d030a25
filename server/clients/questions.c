#include "server/clients/questions.h"

#include <assert.h>

#include "server/clients/state.h"
#include "server/content/graphemes.h"
#include "shared/text.h"

enum { MAX_REFUSALS = 8 };

static bool has_dialog(const sc_client *client) { return sc_client_has_feature(client, SC_FEATURE_ASK); }

/* A viewer that has a keyboard but no dialog is told of a drawn question too, so that it sends its keys meanwhile. */
static void send_question(sc_clients *clients, const sc_client *client) {
    const sc_question *question = client->question;
    if (!has_dialog(client) && !sc_client_has_feature(client, SC_FEATURE_KEYS)) return;
    sc_client_send(clients, client, &(sc_message){SC_MSG_ASK, .ask = question ? question->ask : (sc_msg_ask){0}});
}

static const char *append_text(char **end, const char *text) {
    char *start = *end;
    *end = stpcpy(start, text) + 1;
    return start;
}

/* A question is one allocation, with its text behind it. */
static sc_question *create_question(sc_clients *clients, const sc_msg_ask *ask) {
    sc_question *question =
        sc_alloc(1, sizeof *question + strlen(ask->label) + strlen(ask->value) + strlen(ask->kind) + 3);
    char *end = (char *)(question + 1);
    question->ask = (sc_msg_ask){.id = ++clients->last_question_id, .max = ask->max};
    question->ask.label = append_text(&end, ask->label);
    question->ask.value = append_text(&end, ask->value);
    question->ask.kind = append_text(&end, ask->kind);
    return question;
}

const sc_question *sc_question_open(sc_clients *clients, sc_client *client, const sc_msg_ask *ask, int64_t ref) {
    assert(!client->question && !client->leaving);
    client->question = create_question(clients, ask);
    client->question->drawn = !has_dialog(client);
    client->question->ref = ref;
    client->was_asked = true;
    send_question(clients, client);
    return client->question;
}

void sc_question_withdraw(sc_clients *clients, sc_client *client) {
    if (!client->question) return;
    free(client->question);
    client->question = NULL;
    send_question(clients, client);
}

static void finish(sc_clients *clients, sc_client *client, const char *text) {
    const sc_input_hooks *hooks = &clients->screen_table->input_hooks;
    int64_t ref = client->question->ref;
    sc_question_withdraw(clients, client);
    hooks->answer(hooks->context, ref, text);
}

void sc_question_dismiss(sc_clients *clients, sc_client *client) {
    if (client->question) finish(clients, client, NULL);
}

size_t sc_question_fitting_size(const char *text, size_t max, size_t *characters) {
    size_t size = strnlen(text, SC_MIN(max * SC_MAX_BYTES_PER_CHARACTER, (size_t)SC_MAX_TYPED_BYTES));
    while (size && ((unsigned char)text[size] & 0xc0) == 0x80) size--;
    return sc_graphemes_prefix(text, size, max, characters);
}

/* The question stays open under a new id, so that the viewer shows it again. A client that keeps sending what cannot be
 * accepted has dismissed it. */
static void refuse(sc_clients *clients, sc_client *client) {
    sc_clients_count_refusals(clients, SC_CAUSE_TYPED_TEXT, 1);
    if (++client->question->refusals == MAX_REFUSALS) {
        finish(clients, client, NULL);
        return;
    }
    client->question->ask.id = ++clients->last_question_id;
    send_question(clients, client);
}

void sc_question_answer(sc_clients *clients, sc_client *client, sc_msg_answer answer) {
    const sc_question *question = client->question;
    size_t characters;
    if (!question || question->ask.id != answer.id)
        sc_clients_count_refusals(clients, SC_CAUSE_STRAY_ANSWER, 1);
    else if (answer.text && (!sc_text_is_plain(answer.text) ||
                             answer.text[sc_question_fitting_size(answer.text, question->ask.max, &characters)]))
        refuse(clients, client);
    else
        finish(clients, client, answer.text);
}

void sc_question_resume(sc_clients *clients, sc_client *client) {
    /* A question cannot move between a dialog and the overlay, as it would have to if another viewer has resumed. */
    if (client->question && client->question->drawn == has_dialog(client))
        finish(clients, client, NULL);
    else if (client->was_asked)
        send_question(clients, client);
}
