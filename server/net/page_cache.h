/* Keeps the tick's thread from waiting for a slow disk. A file is read there only once the kernel has that part of it
 * in memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A reader that has waited this long reads all the same, in case the file system never says that the bytes have
 * come. */
enum { SC_MAX_DISK_WAIT_US = 500000 };

/* Returns true if these bytes can be read at once, or if the file system cannot tell. Otherwise it has the kernel start
 * to read them and those that follow, and the caller should ask again soon. `size` is not 0. */
bool sc_page_cache_has(int file, uint64_t offset, size_t size);
