#include "protocol/resources/class.h"

#include "shared/json.h"
#include "shared/limits.h"

static size_t write_string(const sc_resource *resource, const sc_resource_writer *writer) {
    sc_put_text(writer->out, resource->string.text);
    return 1;
}

static void read_string(sc_resource *resource, sc_resource_reader *reader) {
    resource->string.text = sc_resource_reader_copy(reader, sc_list_text(reader->fields, SC_MAX_TEXT_BYTES));
}

static void write_string_json(const sc_resource *resource, sc_buffer *out) {
    sc_json_put_text(out, resource->string.text, strlen(resource->string.text));
}

static void free_string(sc_resource *resource) { free(resource->string.text); }

const sc_resource_class sc_string_class = {
    .write = write_string,
    .read = read_string,
    .write_json = write_string_json,
    .free = free_string,
};
