/* Allocation that cannot fail. Every size that input decides has a limit, so running out of memory is the machine's
 * fault: the process says so and aborts, for its supervisor to restart. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define SC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SC_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Returns zeroed memory. */
void *sc_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
#define SC_NEW(type) ((type *)sc_alloc(1, sizeof(type)))
/* Returns memory that starts on a cache line and is not zeroed. */
void *sc_alloc_lines(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
/* Resizes a block, without zeroing the added memory. */
void *sc_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Resizes a block, and zeroes the added memory. */
void *sc_extend(void *items, size_t old_count, size_t count, size_t size) __attribute__((returns_nonnull));
/* Returns a copy of the bytes, followed by a NUL. */
void *sc_copy(const void *bytes, size_t size) __attribute__((malloc, returns_nonnull));
/* Returns a copy of the text, or NULL if `text` is NULL. */
char *sc_copy_text(const char *text);
char *sc_format(const char *format, ...) __attribute__((format(printf, 1, 2), malloc, returns_nonnull));

/* sc_huge_page_create asks the kernel for this many bytes as one page, and may get ordinary pages. */
enum { SC_HUGE_PAGE = 2 * 1024 * 1024 };
void *sc_huge_page_create(void) __attribute__((returns_nonnull));
void sc_huge_page_destroy(void *page);

/* A growable array; all zeros is an empty one. utarray is untyped and copies through function pointers, which the
 * per-tick loops cannot afford. The macros evaluate `array` more than once. */
#define SC_ARRAY(type)                                                                                                 \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define SC_RESERVE(array, total)                                                                                       \
    ((void)((total) > (array).capacity &&                                                                              \
            ((array).items = sc_grow((array).items, &(array).capacity, (total), sizeof *(array).items))))
#define SC_PUSH(array, ...) (SC_RESERVE(array, (array).count + 1), (void)((array).items[(array).count++] = __VA_ARGS__))

/* Takes every item equal to `value` out, keeping the order of the rest. */
#define SC_DROP(array, value)                                                                                          \
    do {                                                                                                               \
        size_t sc_kept = 0;                                                                                            \
        for (size_t sc_at = 0; sc_at < (array).count; sc_at++)                                                         \
            if ((array).items[sc_at] != (value)) (array).items[sc_kept++] = (array).items[sc_at];                      \
        (array).count = sc_kept;                                                                                       \
    } while (0)

/* Raises *capacity to at least `needed`. Large arrays grow by an eighth, and so waste little. */
void *sc_grow(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));
