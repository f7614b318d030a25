#include "shared/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "shared/fetch.h"
#include "shared/log.h"

static void *checked(void *memory) {
    if (memory) return memory;
    sc_log_error("out of memory");
    abort();
}

void *sc_alloc(size_t count, size_t size) { return checked(calloc(count ? count : 1, size ? size : 1)); }

void *sc_alloc_lines(size_t count, size_t size) {
    size_t bytes;
    void *memory = NULL;
    bool given =
        !__builtin_mul_overflow(count, size, &bytes) && !posix_memalign(&memory, SC_CACHE_LINE, SC_MAX(bytes, 1));
    return checked(given ? memory : NULL);
}

/* This uses mmap because malloc would keep the whole mapping from which it cut an aligned block. */
void *sc_huge_page_create(void) {
    char *mapping = mmap(NULL, (size_t)2 * SC_HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    checked(mapping == MAP_FAILED ? NULL : mapping);
    size_t before = -(uintptr_t)mapping % SC_HUGE_PAGE;
    char *page = mapping + before;
    if (before) munmap(mapping, before);
    munmap(page + SC_HUGE_PAGE, SC_HUGE_PAGE - before);
    madvise(page, SC_HUGE_PAGE, MADV_HUGEPAGE);
    return page;
}

void sc_huge_page_destroy(void *page) { munmap(page, SC_HUGE_PAGE); }

void *sc_resize(void *items, size_t count, size_t size) {
    return checked(reallocarray(items, count ? count : 1, size ? size : 1));
}

void *sc_extend(void *items, size_t old_count, size_t count, size_t size) {
    char *bytes = sc_resize(items, count, size);
    if (count > old_count) memset(bytes + old_count * size, 0, (count - old_count) * size);
    return bytes;
}

void *sc_copy(const void *bytes, size_t size) {
    char *copy = sc_resize(NULL, size + 1, 1);
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *sc_copy_text(const char *text) { return text ? sc_copy(text, strlen(text)) : NULL; }

char *sc_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *sc_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t step = *capacity < 256 ? *capacity + 2 : *capacity / 8;
    *capacity = SC_MAX(needed, *capacity + step);
    return sc_resize(items, *capacity, size);
}
