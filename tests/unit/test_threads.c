/* The hand-over of batches, and the limit on the threads that work at once. */
#include "formats/util/cores.h"
#include "formats/util/worker.h"
#include "tests/support/unit.h"

enum {
	CORES = 2,
	FAILING_NUMBER = 1000,
};

struct log {
	GString *numbers;
	int *busy_count;
	int most_busy;
};

static bool write_number(void *batch, void *context, GError **error)
{
	struct log *log = context;
	int busy_count = g_atomic_int_add(log->busy_count, 1) + 1;

	log->most_busy = MAX(log->most_busy, busy_count);
	g_usleep(500);
	g_string_append_printf(log->numbers, "%d ", *(int *)batch);
	g_atomic_int_add(log->busy_count, -1);
	return *(int *)batch != FAILING_NUMBER || fail(error, ERROR_IO, "refused");
}

static void keep(void *batch G_GNUC_UNUSED)
{
}

static struct worker *start(struct log *log, bool threaded)
{
	return worker_create((struct worker_plan){ write_number, keep, log, sizeof(int), 3, threaded });
}

static bool submit(struct worker *worker, int number)
{
	*(int *)worker_batch(worker) = number;
	return worker_submit(worker, NULL);
}

static void a_failure_stops_the_work_and_is_reported(void **state G_GNUC_UNUSED)
{
	for (int threaded = 0; threaded <= 1; threaded++) {
		g_autoptr(GString) numbers = g_string_new(NULL);
		g_autoptr(GError) error = NULL;
		struct log log = { numbers, &(int){ 0 } };
		struct worker *worker = start(&log, threaded);

		assert_true(submit(worker, 1) && submit(worker, 2) && worker_wait(worker, NULL));
		submit(worker, FAILING_NUMBER);
		submit(worker, 3);
		assert_false(worker_wait(worker, &error));
		assert_string_equal(error->message, "refused");
		assert_false(submit(worker, 4));
		worker_destroy(worker);
		assert_string_equal(numbers->str, "1 2 1000 ");
	}
}

static void many_workers_share_the_cores(void **state G_GNUC_UNUSED)
{
	struct worker *workers[6];
	struct log logs[G_N_ELEMENTS(workers)];
	int busy_count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(workers); i++) {
		logs[i] = (struct log){ g_string_new(NULL), &busy_count };
		workers[i] = start(&logs[i], true);
	}
	for (int number = 1; number <= 9; number++)
		for (size_t i = 0; i < G_N_ELEMENTS(workers); i++)
			assert_true(submit(workers[i], number));
	for (size_t i = 0; i < G_N_ELEMENTS(workers); i++) {
		worker_destroy(workers[i]);
		assert_string_equal(logs[i].numbers->str, "1 2 3 4 5 6 7 8 9 ");
		assert_in_range(logs[i].most_busy, 1, CORES);
		g_string_free(logs[i].numbers, true);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_failure_stops_the_work_and_is_reported),
		cmocka_unit_test(many_workers_share_the_cores),
	};

	cores_limit(CORES);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
