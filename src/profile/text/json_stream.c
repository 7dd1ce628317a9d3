#include "profile/text/json_stream.h"

#include "base/number.h"
#include "base/table.h"
#include "profile/text/decimal.h"
#include "profile/text/find.h"
#include "profile/text/json_escapes.h"

static const struct scalar NOTHING = {"", 0, SCALAR_NONE};

struct json_stream *json_stream_open(struct reading *reading, const char *path, struct error *error)
{
    struct json_stream json = {input_open(reading, path, error)};
    return json.input ? arena_copy(reading->arena, &json, 1, sizeof json) : NULL;
}

struct json_stream *json_stream_of_text(struct reading *reading, const char *name, const char *chars, size_t size)
{
    struct json_stream json = {input_of_text(reading, name, chars, size)};
    return arena_copy(reading->arena, &json, 1, sizeof json);
}

/* A machine that went down while writing leaves zeros in place of the rest. */
static bool has_only_zeros_left(struct input *input)
{
    do {
        while (input->at < input->end && !*input->at)
            input->at++;
    } while (input->at == input->end && input_more(input));
    return input->at == input->end && !input->failure;
}

bool json_unexpected(struct json_stream *json, const char *expected)
{
    struct input *input = json->input;
    unsigned long long position = input_position(input);
    if (!input->failure && has_only_zeros_left(input)) {
        json->is_cut_short = true;
        input_fail(input, position ? "it ends too soon, at byte %llu (was it cut short?)" : "it has %llu bytes of JSON",
                   position);
    }
    input_fail(input, "it is not JSON at byte %llu: expected %s", position, expected);
    input_close(input);
    return false;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static char peek_slowly(struct input *input)
{
    do {
        while (is_space(*input->at))
            input->at++;
    } while (input->at == input->end && input_more(input));
    return *input->at;
}

static ALWAYS_INLINE char peek(struct input *input)
{
    input->at += *input->at == ' ';
    return LIKELY((unsigned char)*input->at > ' ') ? *input->at : peek_slowly(input);
}

static ALWAYS_INLINE char peek_value(struct json_stream *json)
{
    if (json->is_after_key) {
        json->is_after_key = false;
        if (UNLIKELY(peek(json->input) != ':'))
            return (char)json_unexpected(json, "a colon");
        json->input->at++;
    }
    return peek(json->input);
}

char json_peek(struct json_stream *json)
{
    json->is_unread |= json->is_after_key;
    return peek_value(json);
}

static struct scalar read_string_slowly(struct json_stream *json, bool is_wanted)
{
    struct input *input = json->input;
    char *stop = input->at + 1;
    for (;;) {
        stop = find_byte(stop, '"', '\\', '"');
        if (*stop == '"')
            break;
        if (*stop && stop[1]) {
            stop += 2;
            continue;
        }
        size_t scanned = (size_t)(stop - input->at);
        bool is_at_end = stop + (*stop != 0) == input->end;
        if (!is_at_end || !input_more(input)) {
            input->at += scanned + (input->at[scanned] != 0);
            json_unexpected(json, "the rest of a string");
            return NOTHING;
        }
        stop = input->at + scanned;
    }
    char *first = input->at + 1;
    size_t size = (size_t)(stop - first);
    if (is_wanted && !json_unescape(first, &size)) {
        json_unexpected(json, "a string with valid escapes");
        return NOTHING;
    }
    input->at = stop + 1;
    return (struct scalar){first, (uint32_t)size, SCALAR_STRING};
}

static ALWAYS_INLINE struct scalar read_string(struct json_stream *json, bool is_wanted)
{
    char *first = json->input->at + 1, *stop = find_byte(first, '"', '\\', '"');
    if (UNLIKELY(*stop != '"'))
        return read_string_slowly(json, is_wanted);
    json->input->at = stop + 1;
    return (struct scalar){first, (uint32_t)(stop - first), SCALAR_STRING};
}

static const bool IN_WORD[256] = {
    ['0' ... '9'] = true, ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['+'] = true, ['-'] = true, ['.'] = true};

static ALWAYS_INLINE struct scalar read_word(struct json_stream *json)
{
    struct input *input = json->input;
    size_t size = 0;
    do {
        while (IN_WORD[(unsigned char)input->at[size]])
            size++;
    } while (UNLIKELY(input->at + size == input->end) && input_more(input));
    struct scalar word = {input->at, (uint32_t)size, SCALAR_WORD};
    input->at += size;
    if (LIKELY(size && *word.chars <= '9') || scalar_is(word, "true") || scalar_is(word, "false") ||
        scalar_is(word, "NaN") || scalar_is(word, "Infinity"))
        return word;
    if (!scalar_is(word, "null"))
        json_unexpected(json, "a value");
    return NOTHING;
}

static void skip_container(struct json_stream *json)
{
    struct input *input = json->input;
    size_t depth = 0;
    do {
        char c = peek(input);
        if (c == '"') {
            read_string(json, false);
        } else if (c) {
            depth += (size_t)(((c | 0x20) == '{') - ((c | 0x20) == '}'));
            input->at++;
        } else {
            json_unexpected(json, "a closing bracket");
            return;
        }
    } while (depth);
}

static ALWAYS_INLINE struct scalar read_value(struct json_stream *json, bool is_wanted)
{
    char c = peek_value(json);
    json->is_unread = false;
    if (c == '"')
        return read_string(json, is_wanted);
    if (c != '{' && c != '[')
        return read_word(json);
    skip_container(json);
    return NOTHING;
}

struct scalar json_scalar(struct json_stream *json)
{
    return read_value(json, true);
}

struct scalar json_verbatim(struct json_stream *json)
{
    json_peek(json);
    const char *start = json->input->at;
    read_value(json, false);
    return json->input->failure ? NOTHING : (struct scalar){start, (uint32_t)(json->input->at - start), SCALAR_WORD};
}

bool json_enter(struct json_stream *json, char bracket)
{
    if (json_peek(json) != bracket)
        return false;
    json->is_unread = false;
    json->input->at++;
    json->is_first = true;
    return true;
}

/* Passes the comma, or the closing bracket. A comma just before that bracket is forgiven. */
static ALWAYS_INLINE bool has_next(struct json_stream *json, char closing)
{
    struct input *input = json->input;
    char c = peek(input);
    if (c == ',' && !json->is_first) {
        input->at++;
        c = peek(input);
    } else if (UNLIKELY(c != closing && !json->is_first)) {
        return json_unexpected(json, closing == '}' ? "a comma or }" : "a comma or ]");
    }
    json->is_first = false;
    input->at += c == closing;
    return c != closing && (c || json_unexpected(json, "a value"));
}

bool json_key(struct json_stream *json, struct scalar *key)
{
    if (json->is_after_key || json->is_unread)
        read_value(json, false);
    if (!has_next(json, '}'))
        return false;
    if (UNLIKELY(*json->input->at != '"'))
        return json_unexpected(json, "a key in double quotes");
    *key = read_string(json, true);
    json->is_after_key = true;
    return key->kind == SCALAR_STRING;
}

bool json_item(struct json_stream *json)
{
    return has_next(json, ']');
}

bool json_stream_finish(struct json_stream *json, struct error *error)
{
    struct input *input = json->input;
    if (peek(input) || input->at < input->end)
        json_unexpected(json, "the end of the file");
    input_close(input);
    if (input->failure)
        *error = *input->failure;
    return !input->failure;
}

int64_t scalar_int(struct scalar scalar)
{
    int64_t value;
    return decimal_parse(scalar.chars, scalar.size, 0, &value) ? value : NULL_INT;
}

int64_t scalar_ns(struct scalar scalar)
{
    int64_t value;
    return decimal_parse(scalar.chars, scalar.size, 3, &value) ? value : NULL_INT;
}

double scalar_real(struct scalar scalar)
{
    double value;
    return number_parse_real(scalar.chars, scalar.size, &value) ? value : NULL_REAL;
}

const struct text *scalar_text(struct text_pool *pool, struct scalar scalar)
{
    return scalar.kind == SCALAR_NONE ? NULL : text_intern(pool, scalar.chars, scalar.size);
}
