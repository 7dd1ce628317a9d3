#include "profile/raw/clock.h"

#include <ctype.h>

bool raw_clock_set_mhz(struct raw_clock *clock, const char *mhz)
{
    const uint64_t one = 1000000000; /* nine decimals are kept */
    uint64_t whole = 0, fraction = 0;
    for (; isdigit((unsigned char)*mhz) && whole <= 1000000; mhz++)
        whole = whole * 10 + (uint64_t)(*mhz - '0');
    if (*mhz == '.')
        for (uint64_t place = one / 10; isdigit((unsigned char)*++mhz); place /= 10)
            fraction += place * (uint64_t)(*mhz - '0');
    uint64_t counts = whole * one + fraction, ns = 1000 * one, divisor = ns;
    if (*mhz || counts < one / 1000 || counts > 1000000 * one)
        return false;
    for (uint64_t rest = counts; rest;) {
        uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    clock->ns = ns / divisor;
    clock->counts = counts / divisor;
    return true;
}

int64_t raw_clock_ns(const struct raw_clock *clock, uint64_t count)
{
    bool is_after = count >= clock->reference_count;
    unsigned __int128 distance = is_after ? count - clock->reference_count : clock->reference_count - count;
    distance = distance * clock->ns + (is_after ? 0 : clock->counts - 1);
    if (clock->counts != 1)
        distance = distance >> 64 ? distance / clock->counts : (uint64_t)distance / clock->counts;
    __int128 ns = is_after ? clock->reference_ns + (__int128)distance : clock->reference_ns - (__int128)distance;
    return ns < 0 ? 0 : ns > LATEST_NS ? LATEST_NS : (int64_t)ns;
}

double raw_clock_span_ns(const struct raw_clock *clock, uint64_t first, uint64_t last)
{
    double span_ns = (double)(last - first) * (double)clock->ns / (double)clock->counts;
    return span_ns < 0x1p61 ? span_ns : 0x1p61; /* so that it can be added to any time */
}
