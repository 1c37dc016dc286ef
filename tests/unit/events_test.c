#include "support/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <perfmon/pfmlib.h>

#include "events/child.h"
#include "events/counter.h"

static struct diag diag;

static void force_pmu(const char *model)
{
	pfm_terminate();
	assert_int_equal(
		model ? setenv("LIBPFM_FORCE_PMU", model, 1) : unsetenv("LIBPFM_FORCE_PMU"), 0);
}

static struct perf_event_attr encoded(const char *name)
{
	struct event event;

	assert_ok(event_encode(&event, name, &diag));
	return event.attr;
}

TEST(takes_the_spellings_of_perf)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
	} rows[] = {
		{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
		{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
		{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
		{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
		{ "L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000 },
		{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
		{ "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
		{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
		{ "r01c2", PERF_TYPE_RAW, 0x1c2 },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct perf_event_attr attr = encoded(rows[i].name);

		assert_int_equal(attr.type, rows[i].type);
		assert_int_equal(attr.config, rows[i].config);
		assert_false(attr.exclude_user || attr.exclude_kernel);
	}
}

TEST(applies_modifiers)
{
	assert_true(encoded("cycles:u").exclude_kernel && !encoded("cycles:u").exclude_user);
	assert_true(encoded("cycles:k").exclude_user && !encoded("cycles:k").exclude_kernel);
	assert_false(encoded("cycles:uk").exclude_user || encoded("cycles:u:k").exclude_kernel);
	assert_int_equal(encoded("cycles:upp").precise_ip, 2);
}

TEST(refuses_bad_names)
{
	struct event event;

	assert_fault(event_encode(&event, "cylces", &diag), "unknown event 'cylces'");
	assert_fault(event_encode(&event, "", &diag), "unknown event");
	assert_fault(event_encode(&event, "cycles:zz", &diag), "cycles:zz");
	assert_fault(event_encode(&event, "cycles,faults", &diag), "comma");
}

/* The low bits are the event number and the unit mask of the makers' manuals. */
TEST(encodes_for_real_cpu_models)
{
	static const struct {
		const char *model, *name;
		uint64_t code;
	} rows[] = {
#ifdef __x86_64__
		{ "skl", "BR_MISP_RETIRED:NEAR_CALL", 0x02c5 },
		{ "hsw", "mem_load_uops_retired.l1_miss", 0x08d1 },
		{ "icx", "L2_RQSTS:CODE_RD_MISS:u", 0x2424 },
		{ "amd64_fam17h_zen2", "RETIRED_INSTRUCTIONS", 0x00c0 },
		{ "amd64_fam19h_zen3", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", 0x00c3 },
#else
		{ "arm_n1", "INST_RETIRED", 0x08 },
		{ "arm_ac57", "L1D_CACHE_REFILL:u", 0x03 },
#endif
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		force_pmu(rows[i].model);
		struct perf_event_attr attr = encoded(rows[i].name);

		assert_int_equal(attr.config & 0xffff, rows[i].code);
		assert_int_equal(attr.exclude_kernel, strstr(rows[i].name, ":u") != NULL);
	}
	force_pmu(NULL);
}

static double faults_of(const char *script)
{
	const char *argv[] = { "sh", "-c", script, NULL };
	struct counter_reading reading;
	struct child child;
	struct event event;
	int status;

	assert_ok(event_encode(&event, "page-faults", &diag));
	assert_ok(child_hold(&child, &(struct child_command){ .argv = (char **)argv }, &diag));
	int fd = counter_open(&event, child.pid, &diag);

	if (fd == EVENT_DENIED) {
		child_cancel(&child);
		skip();
	}
	assert_ok(fd);
	assert_fault(counter_read(&event, fd, &reading, &diag), "never counted");
	assert_ok(child_release(&child, &diag));
	assert_int_equal(waitpid(child.pid, &status, 0), child.pid);
	assert_int_equal(status, 0);
	assert_ok(counter_read(&event, fd, &reading, &diag));
	close(fd);
	return counter_estimate(&reading);
}

TEST(counts_the_children_of_a_command)
{
	double alone = faults_of(":");

	assert_true(alone > 0);
	assert_true(faults_of("for i in 1 2 3 4 5 6 7 8; do sh -c :; done") > 5 * alone);
}

TEST(scales_a_multiplexed_count)
{
	assert_int_equal(counter_estimate(&(struct counter_reading){ 100, 40, 10 }), 400);
	assert_int_equal(counter_estimate(&(struct counter_reading){ 100, 40, 40 }), 100);
}

TEST(tells_an_absent_event_from_a_denied_one)
{
	struct event event;

	faults_of(":");
	assert_ok(event_encode(&event, "faults", &diag));
	event.attr.config = 1000;
	assert_int_equal(event_open(&event, 0, -1, &diag), EVENT_ABSENT);
}

TEST(reports_a_command_that_cannot_run)
{
	const char *argv[] = { "/no/such/program", NULL };
	struct child child;

	assert_ok(child_hold(&child, &(struct child_command){ .argv = (char **)argv }, &diag));
	assert_fault(child_release(&child, &diag), "No such file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes_the_spellings_of_perf),
		cmocka_unit_test(applies_modifiers),
		cmocka_unit_test(refuses_bad_names),
		cmocka_unit_test(counts_the_children_of_a_command),
		cmocka_unit_test(scales_a_multiplexed_count),
		cmocka_unit_test(tells_an_absent_event_from_a_denied_one),
		cmocka_unit_test(reports_a_command_that_cannot_run),
		cmocka_unit_test(encodes_for_real_cpu_models),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
