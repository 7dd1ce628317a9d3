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

/* On hosts that guard against speculative store bypass, as clouds and sandboxes do, a load waits for the address of
 * every earlier store. A loop that stores where it has just looked up then runs at a third of its speed, unless it
 * does a batch of lookups first. LOADS_FIRST keeps the compiler from interleaving them again. */
enum { LOAD_BATCH = 8 };
#define FOR_BATCH(i) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < LOAD_BATCH; (i)++)
#define LOADS_FIRST() __asm__ volatile("" ::: "memory")

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8, "needs a 64-bit little-endian CPU");
