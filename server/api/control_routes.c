/* These routes list the scene's controls, and operate them. */
#include "server/api/routes.h"

#include <string.h>

static const sc_control *find_control(const sc_api_call *call) {
    const sc_control *control = sc_controls_find(sc_scene_io_controls(call->api->io), call->name);
    if (!control) sc_answer_error(call, 404, "the scene has no control named '%s'", call->name);
    return control;
}

static json_t *describe(const sc_scene_io *io, const sc_control *control) {
    json_t *description = json_copy(control->options);
    json_t *value = control->key ? sc_scene_io_control_value(io, control) : NULL;
    if (control->key) json_object_set_new(description, "value", value ? value : json_null());
    return description;
}

/* Takes over the reference to the value. */
static void answer_json(const sc_api_call *call, json_t *value) {
    sc_buffer *text = sc_json_print(value);
    sc_answer(call, &(sc_response){200, "application/json", .body = text});
    sc_buffer_release(text);
    json_decref(value);
}

void sc_route_controls(const sc_api_call *call) {
    const sc_controls *controls = sc_scene_io_controls(call->api->io);
    json_t *list = json_array();
    for (size_t i = 0; i < controls->list.count; i++)
        json_array_append_new(list, describe(call->api->io, &controls->list.items[i]));
    answer_json(call, json_pack("{s:o}", "controls", list));
}

static void download(const sc_api_call *call, const sc_control *control) {
    const char *file = json_string_value(json_object_get(control->options, "file"));
    char *headers = sc_attachment_headers(file ? file : control->name);
    sc_buffer *body = sc_buffer_create(0);
    if (sc_scene_io_run_control(call->api->io, call->name, body))
        sc_answer(call, &(sc_response){200, "application/octet-stream", .headers = headers, .body = body});
    else
        sc_answer_error(call, 422, "the scene raised an error while it made the file; the server's log has it");
    sc_buffer_release(body);
    free(headers);
}

void sc_route_control(const sc_api_call *call) {
    const sc_control *control = find_control(call);
    if (control && control->kind == SC_CONTROL_DOWNLOAD)
        download(call, control);
    else if (control)
        answer_json(call, describe(call->api->io, control));
}

static void press(const sc_api_call *call) {
    if (sc_scene_io_run_control(call->api->io, call->name, NULL))
        sc_answer_done(call);
    else
        sc_answer_error(call, 422, "the scene raised an error when the button was pressed; the server's log has it");
}

void sc_route_set_control(const sc_api_call *call) {
    const sc_control *control = find_control(call);
    if (!control) return;
    if (control->kind == SC_CONTROL_BUTTON)
        press(call);
    else if (!control->key)
        sc_answer_error(call, 400, "'%s' is a download, which has no value; GET it", call->name);
    else if (!call->body)
        sc_answer_error(call, 400, "the body is the control's new value as JSON, or null for its default");
    else
        sc_store_save(call, control->key, !json_is_null(call->body));
}
