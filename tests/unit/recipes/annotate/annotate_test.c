#include <regex.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "recipes/annotate/dualpipev.h"
#include "recipes/annotate/transfer_ids.h"
#include "support/check.h"

static void transfer_names_are_those_of_the_pattern(void **state)
{
    static const char *const STARTS[] = {"hcom_send_", "hcom_Recv_", "hcom_receive_", "hcom_sent_", "hcom_", "x", ""};
    static const char *const PIECES[] = {"_1", "_23", "_007", "_", "4", "a"};
    regex_t pattern;
    assert_int_equal(regcomp(&pattern, "^hcom_([Ss]end|[Rr]ecv|[Rr]eceive)_(_[0-9]+){3}$", REG_EXTENDED | REG_NOSUB),
                     0);
    size_t matched = 0;
    for (uint64_t seed = 0, i = 0; i < 5000; i++) {
        struct buffer name = {.arena = *state};
        buffer_puts(&name, STARTS[random_below(&seed, COUNT_OF(STARTS))]);
        for (uint64_t left = random_below(&seed, 6); left; left--)
            buffer_puts(&name, PIECES[random_below(&seed, COUNT_OF(PIECES))]);
        bool expected = !regexec(&pattern, buffer_string(&name), 0, NULL, 0);
        assert_int_equal(is_transfer_name(text_of(*state, buffer_string(&name)), NULL), expected);
        matched += expected;
    }
    regfree(&pattern);
    assert_true(matched > 50);
}

static void check_stage(struct arena *arena, int64_t stage, int64_t stages, int64_t microbatches)
{
    const struct table *blocks = dualpipev_schedule(arena, stage, stages, microbatches);
    int *passes = ARENA_ZEROS(arena, int, (size_t)(2 * microbatches));
    int64_t losses = 0;
    for (size_t row = 0; row < blocks->row_count; row++) {
        const char *name = table_texts(blocks, "name")[row]->chars;
        losses += *name == 'l';
        for (char *end; *name && *name != 'l'; name = end + strspn(end, "FBbw+")) {
            long microbatch = strtol(name, &end, 10);
            assert_in_range(microbatch, 0, 2 * microbatches - 1);
            if (*end != 'w')
                assert_int_equal(passes[microbatch]++, *end == 'B' || *end == 'b');
        }
    }
    for (int64_t microbatch = 0; microbatch < 2 * microbatches; microbatch++)
        assert_int_equal(passes[microbatch], 2);
    assert_int_equal(losses, stage ? 0 : microbatches);
}

static void every_microbatch_goes_forward_and_then_backward_once(void **state)
{
    for (int64_t stages = 1; stages <= 8; stages++)
        for (int64_t microbatches = 2 * stages; microbatches < 2 * stages + 3; microbatches++)
            for (int64_t stage = 0; stage < stages; stage++)
                check_stage(*state, stage, stages, microbatches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(transfer_names_are_those_of_the_pattern),
                                       ARENA_TEST(every_microbatch_goes_forward_and_then_backward_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
