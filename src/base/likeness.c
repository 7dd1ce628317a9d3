#include "base/likeness.h"

enum { LONGEST = 2048, BUCKETS = 256, FEWEST_FOR_POPULAR = 200 };

struct word {
    uint32_t *codes;
    size_t size;
};

struct matcher {
    struct word a, b;
    /* b's places in ascending chains, by their characters' buckets. They count from 1, and 0 ends a chain. */
    uint32_t first[BUCKETS], *next;
    uint32_t *lengths[2], *rows[2]; /* for each place in b: the length of the match that ends there, and at which row */
    uint32_t row;
};

struct span {
    size_t a_from, a_to, b_from, b_to;
};

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* A character's code is its UTF-8 bytes: only equality matters. The first byte, which likeness_bound counts by, stays
 * the lowest however many follow it in text that is not valid. */
static uint32_t extend_code(uint32_t code, char byte)
{
    return (code & 0xff) | ((code & ~0xffU) | (uint8_t)byte) << 8;
}

static struct word split_characters(struct arena *arena, const struct text *text)
{
    struct word word = {ARENA_ARRAY(arena, uint32_t, MIN_OF((size_t)text->size, (size_t)LONGEST))};
    for (size_t i = 0; i < text->size; i++) {
        if (word.size && continues_character(text->chars[i]))
            word.codes[word.size - 1] = extend_code(word.codes[word.size - 1], text->chars[i]);
        else if (word.size < LONGEST)
            word.codes[word.size++] = (uint8_t)text->chars[i];
        else
            break;
    }
    return word;
}

/* In a long b, difflib starts no match on a character that makes up over 1% of it. */
static void index_places(struct matcher *matcher)
{
    struct word b = matcher->b;
    for (size_t j = b.size; j--;) {
        size_t count = 0;
        for (size_t other = 0; b.size >= FEWEST_FOR_POPULAR && other < b.size; other++)
            count += b.codes[other] == b.codes[j];
        if (count > b.size / 100 + 1)
            continue;
        matcher->next[j + 1] = matcher->first[b.codes[j] % BUCKETS];
        matcher->first[b.codes[j] % BUCKETS] = (uint32_t)j + 1;
    }
}

/* Of the longest, the earliest in a, and then in b. */
static struct span longest_match(struct matcher *matcher, struct span within)
{
    const uint32_t *a = matcher->a.codes, *b = matcher->b.codes;
    struct span best = {within.a_from, within.a_from, within.b_from, within.b_from};
    matcher->row++;
    for (size_t i = within.a_from; i < within.a_to; i++) {
        uint32_t row = ++matcher->row, now = row % 2;
        for (size_t end = matcher->first[a[i] % BUCKETS]; end && end <= within.b_to; end = matcher->next[end]) {
            if (end <= within.b_from || b[end - 1] != a[i])
                continue;
            uint32_t length = 1 + (matcher->rows[!now][end - 1] == row - 1 ? matcher->lengths[!now][end - 1] : 0);
            matcher->rows[now][end] = row;
            matcher->lengths[now][end] = length;
            if (length > best.a_to - best.a_from)
                best = (struct span){i + 1 - length, i + 1, end - length, end};
        }
    }
    for (; best.a_from > within.a_from && best.b_from > within.b_from && a[best.a_from - 1] == b[best.b_from - 1];)
        best.a_from--, best.b_from--;
    for (; best.a_to < within.a_to && best.b_to < within.b_to && a[best.a_to] == b[best.b_to];)
        best.a_to++, best.b_to++;
    return best;
}

static size_t count_matches(struct matcher *matcher, struct span within)
{
    struct span match = longest_match(matcher, within);
    if (match.a_to == match.a_from)
        return 0;
    return match.a_to - match.a_from +
           count_matches(matcher, (struct span){within.a_from, match.a_from, within.b_from, match.b_from}) +
           count_matches(matcher, (struct span){match.a_to, within.a_to, match.b_to, within.b_to});
}

double likeness(struct arena *arena, const struct text *a, const struct text *b)
{
    struct arena_mark mark = arena_mark(arena);
    struct matcher matcher = {split_characters(arena, a), split_characters(arena, b)};
    matcher.next = ARENA_ZEROS(arena, uint32_t, matcher.b.size + 1);
    for (size_t i = 0; i < 2; i++) {
        matcher.lengths[i] = ARENA_ZEROS(arena, uint32_t, matcher.b.size + 1);
        matcher.rows[i] = ARENA_ZEROS(arena, uint32_t, matcher.b.size + 1);
    }
    index_places(&matcher);
    size_t matches = count_matches(&matcher, (struct span){0, matcher.a.size, 0, matcher.b.size});
    size_t total = matcher.a.size + matcher.b.size;
    arena_rewind(arena, mark);
    return total ? 2.0 * (double)matches / (double)total : 1;
}

double likeness_bound(const struct text *a, const struct text *b)
{
    const struct text *texts[] = {a, b};
    uint16_t counts[2][BUCKETS] = {{0}};
    size_t sizes[2] = {0}, common = 0;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < texts[side]->size && sizes[side] < LONGEST; i++) {
            if (!i || !continues_character(texts[side]->chars[i])) {
                counts[side][(uint8_t)texts[side]->chars[i]]++;
                sizes[side]++;
            }
        }
    }
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        common += MIN_OF(counts[0][bucket], counts[1][bucket]);
    return sizes[0] + sizes[1] ? 2.0 * (double)common / (double)(sizes[0] + sizes[1]) : 1;
}
