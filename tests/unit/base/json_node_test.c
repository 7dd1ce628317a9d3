#include "base/json_node.h"

#include "base/buffer.h"
#include "support/check.h"

/* Writes random JSON, and notes the line of each value, or of its key, in the order of writing. */
struct writer {
    struct buffer text;
    uint64_t seed;
    size_t line, *lines, count;
};

static void put(struct writer *self, const char *token)
{
    static const char *const SPACES[] = {"", " ", "\n", "\r\n\t", "\n\n  "};
    const char *space = SPACES[random_below(&self->seed, COUNT_OF(SPACES))];
    buffer_printf(&self->text, "%s%s", space, token);
    for (; *space; space++)
        self->line += *space == '\n';
}

static void put_value(struct writer *self, const char *key, size_t depth)
{
    static const char *const OPENINGS[] = {
        "{", "[", "{", "[", "1", "-2.5e3", "true", "null", "\"\\\\\"", "\"]}\\\",:{[\\n\"", "\"名\""};
    size_t first = depth > 4 ? 4 : 0;
    const char *opening = OPENINGS[first + random_below(&self->seed, depth ? COUNT_OF(OPENINGS) - first : 2)];
    put(self, key ? key : opening);
    ARENA_PUSH(self->text.arena, self->lines, self->count, self->line);
    if (key) {
        put(self, ":");
        put(self, opening);
    }
    if (*opening != '{' && *opening != '[')
        return;
    for (size_t i = 0, count = random_below(&self->seed, 5); i < count; i++) {
        put(self, i ? "," : "");
        put_value(self, *opening == '{' ? arena_printf(self->text.arena, "\"\\\"%zu}\"", 9 - i) : NULL, depth + 1);
    }
    put(self, *opening == '{' ? "}" : "]");
}

static void check_lines(const struct json_node *node, const struct writer *writer, size_t *at)
{
    assert_true(*at < writer->count);
    assert_int_equal(node->line, writer->lines[(*at)++]);
    for (size_t i = 0; i < node->count; i++)
        check_lines(&node->items[i], writer, at);
}

static void every_value_knows_its_line(void **state)
{
    for (uint64_t seed = 1; seed <= 500; seed++) {
        struct writer writer = {{.arena = *state}, seed, 1};
        struct error error;
        buffer_puts(&writer.text, seed % 2 ? "\xef\xbb\xbf" : "");
        put_value(&writer, NULL, 0);
        const struct json_node *root = json_node_parse(*state, writer.text.bytes, writer.text.size, &error);
        assert_non_null(root);
        size_t at = 0;
        check_lines(root, &writer, &at);
        assert_int_equal(at, writer.count);
        assert_null(json_node_parse(*state, writer.text.bytes, random_below(&writer.seed, writer.text.size), &error));
        assert_int_equal(error.kind, ERROR_USAGE);
    }
}

static void a_mistake_names_its_key(void **state)
{
    static const char TEXT[] = "{\"a\": [0,\n{\"b\":\n1}]}";
    struct error error;
    const struct json_node *root = json_node_parse(*state, TEXT, strlen(TEXT), &error);
    json_node_fail(json_node_find(&json_node_find(root, "a")->items[1], "b"), &error, "is %d", 1);
    assert_string_equal(error.message, "line 2: a[1].b: is 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(every_value_knows_its_line), ARENA_TEST(a_mistake_names_its_key)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
