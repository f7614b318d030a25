#include "server/content/qr.h"

#include <assert.h>
#include <qrencode.h>
#include <string.h>

/* The box is the same for any text, so that a longer address does not push the layout about. */
enum { BOX_SIDE = 256, MAX_QR_BYTES = 2953 };

static QRcode *encode(const char *text, size_t size) {
    /* Medium correction survives glare on a screen; the weakest level holds more. */
    QRcode *code = QRcode_encodeString(text, 0, QR_ECLEVEL_M, QR_MODE_8, 1);
    return code ? code : QRcode_encodeData((int)size, (const unsigned char *)text, 0, QR_ECLEVEL_L);
}

sc_resource *sc_qr_create(const char *text, sc_error *err) {
    size_t size = strlen(text);
    QRcode *code = size && size <= MAX_QR_BYTES ? encode(text, size) : NULL;
    if (!code) {
        sc_error_set(err, "a QR code holds 1 to %d bytes of text, not %zu", MAX_QR_BYTES, size);
        return NULL;
    }
    sc_resource *resource = sc_resource_create(SC_RESOURCE_QR);
    size_t modules = (size_t)code->width * code->width;
    resource->qr = (sc_qr){(uint32_t)code->width, sc_alloc((modules + 7) / 8, 1)};
    for (size_t i = 0; i < modules; i++) resource->qr.bits[i / 8] |= (code->data[i] & 1) << (7 - i % 8);
    QRcode_free(code);
    resource->width = resource->height = BOX_SIDE;
    resource->attachment = sc_copy_text(text);
    resource->release_attachment = sc_setting_free_attachment;
    return resource;
}

sc_value sc_qr_get(const sc_resource *resource, sc_content_key key) {
    assert(key == SC_CONTENT_TEXT);
    return sc_value_string(resource ? resource->attachment : "");
}

bool sc_qr_build(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err) {
    (void)content;
    const char *before = sc_qr_get(old, SC_CONTENT_TEXT).text, *text = before;
    if (!sc_setting_text(given, SC_CONTENT_TEXT, MAX_QR_BYTES, "", &text, err)) return false;
    if (!strcmp(text, before))
        *out = sc_resource_retain((sc_resource *)old);
    else
        *out = *text ? sc_qr_create(text, err) : NULL;
    return *out || !*text;
}
