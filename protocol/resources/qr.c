#include "protocol/resources/class.h"

#include "shared/json.h"

static size_t write_qr(const sc_resource *resource, const sc_resource_writer *writer) {
    sc_put_integer(writer->out, resource->qr.side);
    sc_put_bin(writer->out, resource->qr.bits, sc_qr_byte_count(&resource->qr));
    return 2;
}

static void read_qr(sc_resource *resource, sc_resource_reader *reader) {
    sc_qr *qr = &resource->qr;
    qr->side = (uint32_t)sc_list_between(reader->fields, 1, SC_MAX_QR_SIDE);
    sc_bytes bits = sc_list_bin(reader->fields);
    if (bits.size != sc_qr_byte_count(qr)) sc_list_fail(reader->fields);
    qr->bits = sc_resource_reader_copy(reader, bits);
}

static void write_qr_json(const sc_resource *resource, sc_buffer *out) {
    const sc_qr *qr = &resource->qr;
    sc_json_put(out, "{\"rows\":[");
    for (uint32_t row = 0; row < qr->side; row++) {
        sc_json_put(out, row ? ",\"" : "\"");
        for (uint32_t column = 0; column < qr->side; column++)
            sc_json_put(out, sc_qr_is_dark(qr, column, row) ? "1" : "0");
        sc_json_put(out, "\"");
    }
    sc_json_put(out, "]}");
}

static void free_qr(sc_resource *resource) { free(resource->qr.bits); }

const sc_resource_class sc_qr_class = {
    .write = write_qr,
    .read = read_qr,
    .write_json = write_qr_json,
    .free = free_qr,
};
