#include "recipes/custom/sql_file.h"

#include <stdlib.h>

#include "recipes/custom/finder.h"
#include "recipes/custom/sql_recipe.h"
#include "support/check.h"

static const char RECIPE[] = "\xef\xbb\xbf-- a comment\r\n"
                             "-- @recipe 1\r\n"
                             "--@help  Why? \n"
                             "-- @flag n int -3 How many\n"
                             "-- @flag s text 'it''s so'  Which one\n"
                             "-- @flag k a|b NULL\n"
                             "-- @flag all switch Everything\n"
                             "-- @map m\n"
                             "SELECT :n AS a\n"
                             "-- @reduce T About it.\n"
                             "-- @chart line a b\n"
                             "SELECT a, :s AS b FROM m; -- done";

static void reads_every_directive(void **state)
{
    struct error error;
    const struct recipe *recipe = sql_file_parse(*state, "r", RECIPE, strlen(RECIPE), &error);
    assert_non_null(recipe);
    assert_string_equal(recipe->question, "Why?");
    const struct flag *flags = recipe->flags;
    assert_true(flags[0].kind == FLAG_INT && flags[2].kind == FLAG_CHOICE && flags[3].kind == FLAG_SWITCH);
    assert_string_equal(flags[0].fallback, "-3");
    assert_string_equal(flags[1].fallback, "it's so");
    assert_string_equal(flags[1].help, "Which one");
    assert_null(flags[2].fallback);
    assert_string_equal(flags[3].help, "Everything");
    assert_string_equal(recipe->results[0]->about, "About it.");
    assert_true(recipe->results[0]->chart.kind == CHART_LINE && !recipe->results[0]->chart.series);
    const struct sql_recipe *sql = recipe->data;
    assert_string_equal(sql->reduces->query.sql, "\n\nSELECT a, :s AS b FROM m; -- done\n");
    assert_int_equal(sql->reduces->query.first_line, 10);
}

static void is_rebuilt_only_with_its_digest(void **state)
{
    struct error error;
    const struct recipe *recipe = sql_file_parse(*state, "r", RECIPE, strlen(RECIPE), &error);
    const struct recipe *again = recipe_rebuild(*state, "r", recipe->source, recipe->digest, NULL, &error);
    assert_string_equal(again->results[0]->table, "T");
    assert_null(recipe_rebuild(*state, "r", arena_printf(*state, "%s ", RECIPE), recipe->digest, NULL, &error));
    assert_non_null(strstr(error.message, "digest"));
    assert_null(recipe_rebuild(*state, "no_such_object", NULL, recipe->digest, NULL, &error));
    assert_non_null(strstr(error.message, "no_such_object.so is not on this machine's recipe path"));
}

static void another_shared_object_is_never_loaded(void **state)
{
    struct error error;
    const char *folder = temporary_folder(*state);
    assert_true(file_write(path_join(*state, folder, "r.so"), "new", 3, &error));
    assert_null(recipe_rebuild(*state, "r", NULL, digest_of(*state, "old", 3), folder, &error));
    assert_non_null(strstr(error.message, "r.so: its hash is"));
    assert_null(recipe_rebuild(*state, "r", NULL, digest_of(*state, "new", 3), folder, &error));
    assert_non_null(strstr(error.message, "r.so: it cannot be loaded"));
    assert_null(recipe_rebuild(*state, "./r", NULL, digest_of(*state, "new", 3), folder, &error));
    assert_non_null(strstr(error.message, "is not on this machine's recipe path"));
}

/* Whatever is done to the text, it is a recipe or the error names one of its lines. */
static void damage_is_located(void **state)
{
    static const char PIECES[] = "\n\n-@ '|;:\0a1";
    uint64_t seed = 5;
    size_t refused = 0, tries = 2000;
    for (size_t i = 0; i < tries; i++, arena_reset(*state)) {
        size_t size = strlen(RECIPE) - (i % 4 ? 0 : random_below(&seed, strlen(RECIPE))), lines = 1;
        char *text = arena_copy(*state, RECIPE, size, 1);
        for (size_t edit = 0; edit < 1 + i % 3; edit++)
            text[random_below(&seed, size)] = PIECES[random_below(&seed, sizeof PIECES - 1)];
        for (size_t at = 0; at < size; at++)
            lines += text[at] == '\n';
        struct error error;
        if (sql_file_parse(*state, "r", text, size, &error))
            continue;
        refused++;
        assert_int_equal(error.kind, ERROR_USAGE);
        assert_memory_equal(error.message, "r.sql:", 6);
        assert_in_range(strtoul(error.message + 6, NULL, 10), 1, lines + 1);
    }
    assert_in_range(refused, tries / 4, tries - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(reads_every_directive), ARENA_TEST(is_rebuilt_only_with_its_digest),
                                       ARENA_TEST(another_shared_object_is_never_loaded),
                                       ARENA_TEST(damage_is_located)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
