#include "benchrun/rounds.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"

enum { BAR_WIDTH = 24, REDRAW_NS = 100000000 };

struct session {
	const struct plan *plan;
	struct results *results;
	struct runner runner;
	u32_vec order;
	uint64_t seed;
	bool warming, show_progress;
	int64_t started_ns, measuring_ns, drawn_ns;
};

double results_width(const struct results *results)
{
	double widest = 0;

	for (size_t i = 0; i < results->ratios.len; i++)
		widest = fmax(widest, sequential_width(&results->ratios.at[i]));
	return widest;
}

/* How near the nearest reason to stop is, from 0 to 1. */
static double share_done(const struct session *s, size_t turn, int64_t now)
{
	const struct plan *plan = s->plan;
	double rounds = (double)s->results->rounds + (double)turn / (double)plan->variants.len;
	double share = rounds / (double)plan->rounds;

	if (plan->time_limit_ns)
		share = fmax(share, (double)(now - s->started_ns) / (double)plan->time_limit_ns);
	/* An interval narrows with the square root of the rounds. */
	if (plan->width > 0)
		share = fmax(share, pow(plan->width / results_width(s->results), 2));
	return fmin(share, 1);
}

/* Only between runs, so that no run shares the machine with it. */
static void draw_progress(struct session *s, size_t turn)
{
	int64_t now = clock_ns();
	char bar[BAR_WIDTH + 1] = "";

	if (!s->show_progress || now - s->drawn_ns < REDRAW_NS)
		return;
	s->drawn_ns = now;
	double share = s->warming ? 0 : share_done(s, turn, now);

	memset(bar, '#', (size_t)(share * (double)BAR_WIDTH));
	fprintf(stderr, "\r\033[K[%-*s] ", BAR_WIDTH, bar);
	if (s->warming)
		fputs("warming up", stderr);
	else
		fprintf(stderr, "round %zu", s->results->rounds + 1);
	if (share > 0 && s->results->rounds + turn > 0)
		fprintf(stderr, ", about %.0f s left",
			(double)(now - s->measuring_ns) / 1e9 * (1 - share) / share);
}

static void shuffle(struct session *s)
{
	for (uint32_t i = 0; i < s->order.len; i++) {
		uint32_t other = random_below(&s->seed, i + 1);

		s->order.at[i] = s->order.at[other];
		s->order.at[other] = i;
	}
}

/* Leaves its figures after those of the rounds that count. */
static int run_round(struct session *s, struct diag *diag)
{
	const struct plan *plan = s->plan;
	size_t round = s->results->rounds;
	int rc = vec_resize(&s->results->figures,
			    (round + 1) * plan->variants.len * (FIGURES + plan->events.len), diag);

	shuffle(s);
	for (size_t turn = 0; rc == 0 && turn < plan->variants.len; turn++) {
		size_t i = s->warming ? turn : s->order.at[turn];

		draw_progress(s, turn);
		rc = runner_measure(&s->runner, &plan->variants.at[i],
				    results_at(s->results, plan, round, i), diag);
	}
	return rc;
}

static double compared_time(const struct session *s, size_t variant)
{
	const uint64_t *figures = results_at(s->results, s->plan, s->results->rounds, variant);
	uint64_t cpu = figures[FIGURE_USER_US] + figures[FIGURE_SYSTEM_US];

	return fmax((double)(s->plan->width_of_cpu ? cpu : figures[FIGURE_WALL_NS]), 1);
}

static int count_round(struct session *s, struct diag *diag)
{
	for (size_t i = 0; i < s->results->ratios.len; i++)
		if (sequential_add(&s->results->ratios.at[i],
				   compared_time(s, i + 1) / compared_time(s, 0), diag) < 0)
			return -1;
	s->results->rounds++;
	return 0;
}

static bool out_of_time(const struct session *s)
{
	return s->plan->time_limit_ns && clock_ns() - s->started_ns >= s->plan->time_limit_ns;
}

static int run_all(struct session *s, struct diag *diag)
{
	const struct plan *plan = s->plan;
	int rc;

	s->warming = true;
	for (size_t i = 0; i < plan->warmups && !out_of_time(s); i++)
		if ((rc = run_round(s, diag)) != 0)
			return rc;
	s->warming = false;
	s->measuring_ns = clock_ns();
	do
		if ((rc = run_round(s, diag)) != 0 || (rc = count_round(s, diag)) != 0)
			return rc;
	while (s->results->rounds < plan->rounds && !out_of_time(s) &&
	       !(plan->width > 0 && results_width(s->results) < plan->width));
	return 0;
}

int rounds_run(const struct plan *plan, struct results *results, struct diag *diag)
{
	struct session s = { .plan = plan,
			     .results = results,
			     .seed = plan->seed,
			     .show_progress = !plan->quiet && isatty(STDERR_FILENO),
			     .started_ns = clock_ns() };
	struct sequential empty = { .confidence = plan->confidence };
	int rc = vec_resize(&s.order, plan->variants.len, diag);

	for (size_t i = 1; rc == 0 && plan->width > 0 && i < plan->variants.len; i++)
		rc = vec_push(&results->ratios, empty, diag);
	if (rc == 0 && (rc = runner_open(&s.runner, plan, diag)) == 0)
		rc = run_all(&s, diag);
	runner_close(&s.runner, rc == 0);
	if (s.drawn_ns)
		fputs("\r\033[K", stderr);
	vec_free(&s.order);
	return rc;
}

void results_free(struct results *results)
{
	for (size_t i = 0; i < results->ratios.len; i++)
		sequential_free(&results->ratios.at[i]);
	vec_free(&results->ratios);
	vec_free(&results->figures);
}
