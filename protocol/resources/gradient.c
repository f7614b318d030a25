#include "protocol/resources/class.h"

#include "shared/json.h"

static size_t write_gradient(const sc_resource *resource, const sc_resource_writer *writer) {
    const sc_gradient *gradient = &resource->gradient;
    sc_put_integer(writer->out, gradient->radial);
    sc_put_number(writer->out, gradient->angle);
    sc_put_array(writer->out, 2 * (size_t)gradient->count);
    for (uint32_t i = 0; i < gradient->count; i++) {
        sc_put_number(writer->out, gradient->stops[i].offset);
        sc_put_integer(writer->out, gradient->stops[i].color);
    }
    return 3;
}

static void read_gradient(sc_resource *resource, sc_resource_reader *reader) {
    sc_gradient *gradient = &resource->gradient;
    gradient->radial = sc_list_between(reader->fields, 0, UINT8_MAX) == 1;
    gradient->angle = sc_list_number_between(reader->fields, -360, 360);
    sc_list stops = sc_list_inner(reader->fields);
    if (stops.left % 2 || stops.left < 4 || stops.left > 2 * SC_MAX_GRADIENT_STOPS) sc_list_fail(&stops);
    gradient->stops = sc_resource_reader_alloc(reader, stops.left / 2, sizeof *gradient->stops);
    for (double offset = 0; sc_list_more(&stops);) {
        offset = sc_list_number_between(&stops, offset, 1);
        gradient->stops[gradient->count++] =
            (sc_gradient_stop){offset, (uint32_t)sc_list_between(&stops, 0, UINT32_MAX)};
    }
}

static void write_gradient_json(const sc_resource *resource, sc_buffer *out) {
    const sc_gradient *gradient = &resource->gradient;
    sc_json_put(out, "{");
    sc_json_bool(out, "radial", gradient->radial);
    sc_json_number(out, "angle", gradient->angle);
    sc_json_open(out, "stops", '[');
    for (uint32_t i = 0; i < gradient->count; i++) {
        sc_json_open(out, NULL, '[');
        sc_json_put_rounded(out, gradient->stops[i].offset);
        sc_json_put(out, ",");
        sc_json_put_rgba(out, gradient->stops[i].color);
        sc_json_put(out, "]");
    }
    sc_json_put(out, "]}");
}

static void free_gradient(sc_resource *resource) { free(resource->gradient.stops); }

static sc_feature_set gradient_features(const sc_resource *resource) {
    (void)resource;
    return SC_FEATURE_GRADIENTS;
}

const sc_resource_class sc_gradient_class = {
    .write = write_gradient,
    .read = read_gradient,
    .write_json = write_gradient_json,
    .free = free_gradient,
    .features = gradient_features,
};
