#include "base/overlap.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

#include "support/check.h"

enum { TASKS = 400, MOST = 12 };

struct tally {
    size_t sleepers; /* the first tasks, which wait */
    atomic_int runs[TASKS], in_slot[MOST], clashes, slots_used;
};

static void count_task(void *context, size_t index, size_t thread)
{
    struct tally *tally = context;
    tally->clashes += atomic_fetch_add(&tally->in_slot[thread], 1);
    tally->slots_used |= 1 << thread;
    tally->runs[index]++;
    for (int i = 0; index < tally->sleepers && i < 2; i++)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    tally->in_slot[thread]--;
}

static int slots_used_by(size_t threads, size_t most, size_t sleepers)
{
    struct tally tally = {sleepers};
    overlap_for(threads, most, TASKS, count_task, &tally);
    for (size_t i = 0; i < TASKS; i++)
        assert_int_equal(tally.runs[i], 1);
    assert_int_equal(tally.clashes, 0);
    return tally.slots_used;
}

static void tasks_that_wait_get_more_threads_up_to_the_most(void **state)
{
    (void)state;
    assert_in_range(slots_used_by(2, MOST, TASKS), 1 << 2, (1 << MOST) - 1);
    assert_in_range(slots_used_by(1, 3, TASKS / 4), 1 << 1, (1 << 3) - 1);
    assert_int_equal(slots_used_by(4, 1, 4), 1);
}

static void tasks_that_compute_get_none(void **state)
{
    (void)state;
    assert_int_equal(slots_used_by(1, MOST, 0), 1);
}

static void a_low_limit_on_files_lowers_the_most(void **state)
{
    (void)state;
    struct rlimit given;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &given), 0);
    static const size_t CASES[][3] = {{1024, 2, 64}, {1024, 192, 192}, {256, 2, 56}, {256, 192, 56}, {20, 2, 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){CASES[i][0], given.rlim_max}), 0);
        assert_int_equal(overlap_most_threads(CASES[i][1]), CASES[i][2]);
    }
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &given), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tasks_that_wait_get_more_threads_up_to_the_most),
                                       cmocka_unit_test(tasks_that_compute_get_none),
                                       cmocka_unit_test(a_low_limit_on_files_lowers_the_most)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
