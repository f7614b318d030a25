/* These macros mark the plain loops that the compiler should vectorise. None of them changes a result. */
#pragma once

#include <stdint.h> /* This defines __GLIBC__. */

#ifdef __clang__
/* A sanitiser's checks keep a loop scalar, which should not be a warning. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define SC_VECTORISED
#define SC_ARRAYS_APART _Pragma("clang loop vectorize(assume_safety)")
#else
/* At -O2, GCC otherwise leaves alone a loop whose length it does not know. */
#define SC_VECTORISED __attribute__((optimize("tree-vectorize", "vect-cost-model=cheap")))
#define SC_ARRAYS_APART _Pragma("GCC ivdep")
#endif

/* SC_PASS marks a function with such loops. On x86-64 it is also built for AVX2 and AVX-512, and the loader picks
 * one. It must be static, because compilers disagree on how another file would call it. ThreadSanitizer would crash in
 * the code that picks, which runs before it has started. */
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define SC_THREAD_SANITIZER
#endif
#endif
#if defined(__SANITIZE_THREAD__) || defined(SC_THREAD_SANITIZER)
#define SC_PASS SC_VECTORISED static
#elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define SC_PASS SC_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) static
#elif defined(__x86_64__) && defined(__GLIBC__)
#define SC_PASS SC_VECTORISED __attribute__((target_clones("avx2", "default"))) static
#else
#define SC_PASS SC_VECTORISED static
#endif

/* SC_IN_PASS marks a helper that must be inlined into each build of such a function. */
#define SC_IN_PASS __attribute__((always_inline)) static inline

/* Arrays are padded to a multiple of this, so that no entries are left over for a slow loop. */
enum { SC_PASS_LANES = 8 };

static inline uint32_t sc_pass_padded(uint32_t count) { return (count + SC_PASS_LANES - 1) & -(uint32_t)SC_PASS_LANES; }
