/* Marks a hot loop for the vector units. On x86-64 it is compiled twice, and the AVX2 form is chosen at load time
 * where the CPU has it. NEON is part of every aarch64, so there one form serves. */
#pragma once

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#if __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#endif
#else
#define VECTORISED
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8, "needs a 64-bit little-endian CPU");
