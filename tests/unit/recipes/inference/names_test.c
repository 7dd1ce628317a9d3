/* What the bottleneck analysis reads out of names and shapes. */
#include "recipes/inference/matmul.h"
#include "recipes/inference/phase.h"
#include "support/check.h"

static void products_have_two_operations_a_term(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        int b = 1 + (int)random_below(&seed, 8), m = 1 + (int)random_below(&seed, 4096);
        int k = 1 + (int)random_below(&seed, 4096), n = 1 + (int)random_below(&seed, 4096);
        bool is_transposed = random_below(&seed, 2);
        const char *inputs =
            arena_printf(*state, "\"%d,%d,%d;%d,%d;\"", b, is_transposed ? k : m, is_transposed ? m : k, n, k);
        assert_true(matmul_flops(inputs, arena_printf(*state, "%d,%d,%d", b, m, n)) == 2.0 * b * m * k * n);
    }
    const char *const wrong[] = {"", "N/A", ";4,4", "-1,4", "4,", "4x4", "99999999999,99999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_true(isnan(matmul_flops(wrong[i], "4,4")) && isnan(matmul_flops("4,4", wrong[i])));
}

static void only_clear_names_give_a_phase(void **state)
{
    (void)state;
    assert_int_equal(phase_of_label("execute_context_0(0)_generation_8(8)"), PHASE_DECODE);
    assert_int_equal(phase_of_label("execute_context_10(900)_generation_8(8)"), PHASE_PREFILL);
    assert_int_equal(phase_of_label("Prefill step"), PHASE_PREFILL);
    assert_int_equal(phase_of_label("Qwen2DecoderLayer"), PHASE_ANY);
    assert_int_equal(phase_of_label("prefill_and_decode"), PHASE_ANY);
    assert_int_equal(phase_of_kernel("IncreFlashAttention"), PHASE_DECODE);
    assert_int_equal(phase_of_kernel("FusedInferAttentionScore"), PHASE_ANY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(products_have_two_operations_a_term),
                                       ARENA_TEST(only_clear_names_give_a_phase)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
