#include "server/content/graphemes.h"

#include <pango/pango.h>

#include "shared/memory.h"

size_t sc_graphemes_prefix(const char *text, size_t size, size_t max, size_t *count) {
    size_t length = (size_t)g_utf8_strlen(text, (gssize)size);
    PangoLogAttr *breaks = sc_alloc(length + 1, sizeof *breaks);
    pango_default_break(text, (int)size, NULL, breaks, (int)length + 1);
    size_t end = 0;
    *count = 0;
    while (end < length && *count < max) *count += breaks[++end].is_cursor_position;
    free(breaks);
    return (size_t)(g_utf8_offset_to_pointer(text, (glong)end) - text);
}
