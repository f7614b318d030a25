#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "tests/bench/bench.h"

double bench_cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static size_t huge_page_bytes(void) {
    FILE *maps = fopen("/proc/self/smaps", "r");
    size_t kilobytes = 0, total = 0;
    for (char line[512]; maps && fgets(line, sizeof line, maps);) {
        if (!strncmp(line, "Size:", 5)) kilobytes = strtoul(line + 5, NULL, 10);
        if (!strncmp(line, "VmFlags:", 8) && strstr(line, " hg")) total += 1024 * kilobytes;
    }
    if (maps) fclose(maps);
    return total;
}

size_t bench_heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd + huge_page_bytes();
}

void bench_print(bench_row row) {
    printf("{\"name\": \"%s\", \"value\": %.6g, \"unit\": \"%s\"", row.name, row.value, row.unit);
    if (row.reference_name)
        printf(", \"reference\": %.6g, \"reference_name\": \"%s\", \"ratio\": %.6g", row.reference, row.reference_name,
               row.value / row.reference);
    if (row.at_most != 0 || signbit(row.at_most)) printf(", \"at_most\": %.6g", fabs(row.at_most));
    if (row.at_least != 0) printf(", \"at_least\": %.6g", row.at_least);
    printf("}\n");
    fflush(stdout);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}
