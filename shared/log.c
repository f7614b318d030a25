#include "shared/log.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "shared/text.h"

void sc_log(sc_log_level level, const char *format, ...) {
    static const char *const labels[] = {"", "warning: ", "error: "};
    int saved_errno = errno;
    char message[PIPE_BUF], line[PIPE_BUF]; /* A write of this size is never interleaved with another thread's. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    size_t used = (size_t)snprintf(line, sizeof line, "%s", labels[level]), size = strlen(message);
    for (size_t at = 0; at < size && used + 8 < sizeof line;) {
        const unsigned char *next = (const unsigned char *)message + at;
        size_t length = sc_text_character_size(message + at, size - at);
        bool control = next[0] < ' ' || next[0] == 0x7f || (length == 2 && next[0] == 0xc2 && next[1] < 0xa0);
        if (next[0] == '\n') {
            used += (size_t)sprintf(line + used, "\n    ");
        } else if (next[0] == '\t') {
            used += (size_t)sprintf(line + used, "  ");
        } else if (!length || control) {
            used += (size_t)sprintf(line + used, "\\x%02x", next[0]);
            length = 1;
        } else {
            memcpy(line + used, next, length);
            used += length;
        }
        at += length;
    }
    line[used++] = '\n';
    while (write(STDERR_FILENO, line, used) < 0 && errno == EINTR) {
    }
    errno = saved_errno;
}
