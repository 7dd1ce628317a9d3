#include "profile/group_hash.h"

uint64_t group_hash(const struct text *name)
{
    uint32_t high = 0, low = 0;
    for (const unsigned char *at = (const unsigned char *)text_chars(name); *at;) {
        uint32_t code = *at++;
        if (code >= 0xc0)
            for (code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f; (*at & 0xc0) == 0x80; at++)
                code = code << 6 | (*at & 0x3f);
        high = high * 29 + code;
        low = low * 131 + code;
    }
    return (uint64_t)high << 32 | low;
}
