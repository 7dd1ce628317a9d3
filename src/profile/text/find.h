/* The hot loop of the text readers: finding the next byte that means something, sixteen at a time. */
#pragma once

#include <stdint.h>

#include "base/cpu.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

/* The first of `a`, `b`, `c` or NUL. */
static inline char *find_byte_plainly(char *at, char a, char b, char c)
{
    while (*at && *at != a && *at != b && *at != c)
        at++;
    return at;
}

/* The same, where 15 bytes after the NUL may be read. Values are short, so wider vectors would gain nothing. */
static ALWAYS_INLINE char *find_byte(char *at, char a, char b, char c)
{
#if defined(__SSE2__) || defined(__ARM_NEON)
    typedef char bytes __attribute__((vector_size(16), aligned(1)));
    for (;; at += sizeof(bytes)) {
        bytes block = *(const bytes *)at;
        bytes hits = (bytes)((block == a) | (block == b) | (block == c) | (block == 0));
#if defined(__SSE2__)
        unsigned mask = (unsigned)_mm_movemask_epi8((__m128i)hits);
        if (mask)
            return at + __builtin_ctz(mask);
#else
        uint64_t mask = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)hits, 4)), 0);
        if (mask)
            return at + __builtin_ctzll(mask) / 4;
#endif
    }
#else
    return find_byte_plainly(at, a, b, c);
#endif
}
