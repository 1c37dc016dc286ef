/* benchrun: runs commands in shuffled rounds, and prints Go benchmark lines. */
#include <math.h>
#include <stdio.h>

#include "benchrun/rounds.h"
#include "cli.h"

static const char usage[] =
	"usage: benchrun [OPTIONS] [--] LABEL=COMMAND...\n"
	"Times commands in shuffled rounds, for benchstat. The first is the baseline.\n"
	"\n"
	"  -n, --runs N            timed runs of each command (10)\n"
	"  -w, --warmup N          untimed runs before those (1)\n"
	"  -e, --events LIST       count these events too, as in cycles,instructions\n"
	"  -p, --prepare [LABEL=]COMMAND\n"
	"                          run this, untimed, before each run, or each of LABEL\n"
	"      --same-output[=FILE]\n"
	"                          fail unless stdout, or FILE, is the same after every run\n"
	"      --cpu LIST          pin the commands to these CPUs, as in 2 or 0,4-7\n"
	"  -t, --time-limit TIME   start no round after this long, as in 30s or 5m\n"
	"      --timeout TIME      fail if one run takes this long\n"
	"      --width PERCENT%    run until the interval on each ratio is narrower\n"
	"      --width-of CLOCK    the ratio of wall (default) or cpu time\n"
	"      --confidence LEVEL  of that interval (0.95)\n"
	"      --name NAME         of the benchmark (Command)\n"
	"      --shell SHELL       for commands with shell syntax (bash)\n"
	"      --seed N            repeat an order of runs\n"
	"  -q, --quiet             show no progress bar\n"
	"\n"
	"Status: 0 done, 1 outputs differ or the width was not reached, 2 trouble.\n"
	"Example: benchrun -n 20 old=./app.base new=./app | benchstat -col /variant -\n";

/* Readers take the end of "gcc-12" for a count of processors, unless a real one follows. */
static const char *name_suffix(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.len; i++) {
		const char *dash = strrchr(plan->variants.at[i].shown, '-');

		if (dash && dash[1] && dash[1 + strspn(dash + 1, "0123456789")] == '\0')
			return "-1";
	}
	return "";
}

/* In seconds, since Go's benchstat files a zero in nanoseconds under another unit. */
static void print_time(uint64_t microseconds, const char *name)
{
	printf("\t%" PRIu64 ".%06" PRIu64 " %s-sec/op", microseconds / 1000000,
	       microseconds % 1000000, name);
}

static void print_figures(const struct plan *plan, const uint64_t *figures)
{
	printf("\t%" PRIu64 " ns/op", figures[FIGURE_WALL_NS]);
	print_time(figures[FIGURE_USER_US] + figures[FIGURE_SYSTEM_US], "cpu");
	print_time(figures[FIGURE_USER_US], "user");
	print_time(figures[FIGURE_SYSTEM_US], "sys");
	printf("\t%" PRIu64 " peak-RSS-bytes/op\t%" PRIu64 " switches/op", figures[FIGURE_RSS],
	       figures[FIGURE_SWITCHES]);
	for (size_t i = 0; i < plan->events.len; i++)
		printf("\t%" PRIu64 " %s/op", figures[FIGURES + i], plan->events.at[i]);
	putchar('\n');
}

static void print_results(const struct plan *plan, const struct results *results)
{
	const char *suffix = name_suffix(plan);

	for (size_t round = 0; round < results->rounds; round++)
		for (size_t i = 0; i < plan->variants.len; i++) {
			printf("Benchmark%s/variant=%s%s 1", plan->name, plan->variants.at[i].shown,
			       suffix);
			print_figures(plan, results_at(results, plan, round, i));
		}
}

static int report_ratios(const struct plan *plan, const struct results *results)
{
	for (size_t i = 0; i < results->ratios.len; i++) {
		struct estimate ratio = sequential_interval(&results->ratios.at[i]);

		cli_note("%s / %s: %s time %.4f, %g%% interval %.4f to %.4f, after %zu rounds",
			 plan->variants.at[i + 1].shown, plan->variants.at[0].shown,
			 plan->width_of_cpu ? "CPU" : "wall", ratio.centre, 100 * plan->confidence,
			 fmax(ratio.low, 0), ratio.high, results->rounds);
	}
	if (results_width(results) < plan->width)
		return STATUS_YES;
	cli_note("the width of %g%% was not reached; raise %s", 100 * plan->width,
		 results->rounds == plan->rounds ? "-n" : "--time-limit");
	return STATUS_NO;
}

static int measure(const struct plan *plan, struct diag *diag)
{
	struct results results = { 0 };
	int status = rounds_run(plan, &results, diag);

	if (status == STATUS_NO) {
		cli_note("%s", diag->text);
	} else if (status == STATUS_YES) {
		print_results(plan, &results);
		fflush(stdout);
		if (plan->width > 0)
			status = report_ratios(plan, &results);
		else if (results.rounds < plan->rounds)
			cli_note("the time limit was reached in round %zu", results.rounds);
	}
	results_free(&results);
	return status;
}

int main(int argc, char **argv)
{
	struct plan plan;
	struct diag diag;

	cli_start("benchrun", usage, &diag);
	int status = plan_parse(&plan, argc, argv, &diag) < 0 ? -1 : measure(&plan, &diag);

	plan_free(&plan);
	return cli_finish(status, &diag);
}
