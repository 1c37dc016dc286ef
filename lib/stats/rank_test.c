#include "stats/rank_test.h"

#include <math.h>

#include "base/util.h"
#include "stats/distribution.h"
#include "stats/pair_ratios.h"
#include "stats/tied_ranks.h"

enum { TIED_EXACT_MOST = TIED_RANKS_MOST / 2 };

/* What the ranks of two samples, taken together, come to. */
struct pooled {
	double u;    /* the pairs in which the first sample is greater; a tie counts half */
	double ties; /* the sum of t^3 - t over the groups of t equal values */
	int scores[TIED_RANKS_MOST]; /* the first doubled midranks; only if there are ties */
};

/* The chance of each U without ties. The order of operations makes it round as in Go's. */
static int add_chances(struct rank_tables *tables, size_t n, size_t m, struct diag *diag)
{
	double *chances = arena_array(&tables->arena, n * m + 1, sizeof *chances, diag);

	if (!chances)
		return -1;
	tables->chances[n][m] = chances;
	if (n == 0) {
		chances[0] = 1;
		return 0;
	}
	const double *fewer_n = tables->chances[n - 1][m];
	const double *fewer_m = tables->chances[MIN(n, m - 1)][MAX(n, m - 1)];

	for (size_t u = 0; u <= n * m; u++)
		chances[u] = ((u >= m ? (double)n * fewer_n[u - m] : 0) +
			      (u <= n * (m - 1) ? (double)m * fewer_m[u] : 0)) /
			     (double)(n + m);
	return 0;
}

/* The chance of at most each U without ties, up to the middle. NULL with *diag set on failure. */
static const double *lower_tail(struct rank_tables *tables, size_t a, size_t b, struct diag *diag)
{
	size_t n = MIN(a, b), m = MAX(a, b);
	double sum = 0;

	if (tables->cumulative[n][m])
		return tables->cumulative[n][m];
	for (size_t i = 0; i <= n; i++)
		for (size_t j = i; j <= m; j++)
			if (!tables->chances[i][j] && add_chances(tables, i, j, diag) < 0)
				return NULL;
	double *tail = arena_array(&tables->arena, n * m / 2 + 1, sizeof *tail, diag);

	for (size_t u = 0; tail && u <= n * m / 2; u++)
		tail[u] = sum += tables->chances[n][m][u];
	return tables->cumulative[n][m] = tail;
}

static bool has_repeats(struct sorted_sample sample)
{
	bool repeats = false;

	for (size_t i = 1; i < sample.count; i++)
		repeats |= sample.at[i] == sample.at[i - 1];
	return repeats;
}

/* The common case, as a merge without branches. False if there are ties. */
static bool pool_distinct(struct sorted_sample a, struct sorted_sample b, struct pooled *out)
{
	size_t i = 0, j = 0, u = 0;
	bool tied = has_repeats(a) || has_repeats(b);

	while (!tied && i < a.count && j < b.count) {
		size_t greater = a.at[i] > b.at[j];

		tied = a.at[i] == b.at[j];
		u += greater * (a.count - i);
		j += greater;
		i += 1 - greater;
	}
	out->u = (double)u;
	return !tied;
}

static void pool_tied(struct sorted_sample a, struct sorted_sample b, struct pooled *out)
{
	out->u = 0;
	for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
		double value =
			MIN(i < a.count ? a.at[i] : INFINITY, j < b.count ? b.at[j] : INFINITY);
		size_t first_i = i, first_j = j;

		while (i < a.count && a.at[i] == value)
			i++;
		while (j < b.count && b.at[j] == value)
			j++;
		size_t first = first_i + first_j, end = i + j;
		double size = (double)(end - first);

		out->u += (double)(i - first_i) * (double)(first_j + j) / 2;
		out->ties += size * size * size - size;
		for (size_t k = first; k < end && end <= TIED_RANKS_MOST; k++)
			out->scores[k] = (int)(first + end + 1);
	}
}

static double deviation_of_u(size_t a, size_t b, double ties)
{
	double total = (double)(a + b);

	return sqrt((double)a * (double)b * ((total + 1) - ties / (total * (total - 1))) / 12);
}

static double approximate_p(size_t a, size_t b, double u, double ties)
{
	double distance = fabs(u - (double)a * (double)b / 2);

	return 2 * normal_below(-MAX(distance - 0.5, 0) / deviation_of_u(a, b, ties));
}

/* With ties and unequal sizes the two tails differ, so both are counted. */
static double tied_p(size_t a, size_t b, const struct pooled *pooled)
{
	int sum = (int)(2 * pooled->u) + (int)(a * (a + 1));
	struct tail_counts tails = tied_ranks_tails(pooled->scores, (int)(a + b), (int)a, sum);

	return fmin(1, 2 * (double)MIN(tails.at_most, tails.at_least) / binomial(a + b, a));
}

int rank_test(struct rank_tables *tables, struct sorted_sample before, struct sorted_sample after,
	      struct rank_result *out, struct diag *diag)
{
	size_t a = before.count, b = after.count;
	double pairs = (double)a * (double)b;
	struct pooled pooled = { 0 };

	*out = (struct rank_result){ .p = 1 };
	out->all_equal = before.at[0] == after.at[b - 1] && after.at[0] == before.at[a - 1];
	if (out->all_equal)
		return 0;
	if (!pool_distinct(before, after, &pooled))
		pool_tied(before, after, &pooled);
	out->shift = COMPARE(pairs / 2, pooled.u);
	if (MAX(a, b) > (pooled.ties > 0 ? TIED_EXACT_MOST : RANK_EXACT_MOST)) {
		out->p = approximate_p(a, b, pooled.u, pooled.ties);
	} else if (pooled.ties > 0) {
		out->p = tied_p(a, b, &pooled);
	} else if (out->shift != 0) {
		const double *tail = lower_tail(tables, a, b, diag);

		if (!tail)
			return -1;
		out->p = fmin(1, 2 * tail[(size_t)MIN(pooled.u, pairs - pooled.u)]);
	}
	return 0;
}

double rank_test_least_p(size_t before, size_t after)
{
	double exact = 2 / binomial(before + after, before);

	if (MAX(before, after) <= TIED_EXACT_MOST)
		return exact;
	return fmax(exact, approximate_p(before, after, 0, 0));
}

/* How many values of U, from 0 upward, have together a chance of at most `tail`. */
static int count_rejected(struct rank_tables *tables, size_t a, size_t b, double tail,
			  uint64_t *count, struct diag *diag)
{
	*count = 0;
	if (tail <= 0)
		return 0;
	if (MAX(a, b) > RANK_EXACT_MOST) {
		if (tables->tail != tail)
			tables->quantile = normal_quantile(tail);
		tables->tail = tail;
		*count = (uint64_t)fmax(0, (double)a * (double)b / 2 + 0.5 +
						   tables->quantile * deviation_of_u(a, b, 0));
		return 0;
	}
	const double *chances = lower_tail(tables, a, b, diag);

	if (!chances)
		return -1;
	while (*count < (a * b + 1) / 2 && chances[*count] <= tail)
		++*count;
	return 0;
}

int rank_ratio_bounds(struct rank_tables *tables, struct sorted_sample before,
		      struct sorted_sample after, double confidence, struct estimate *ratio,
		      struct diag *diag)
{
	uint64_t pairs = (uint64_t)before.count * after.count, rank;

	if (before.at[0] < 0 || after.at[0] < 0) {
		ratio->low = ratio->high = NAN;
		return 0;
	}
	if (count_rejected(tables, before.count, after.count, (1 - confidence) / 2, &rank, diag) <
	    0)
		return -1;
	ratio->low = rank > 0 ? pair_ratio_at(before, after, rank) : -INFINITY;
	ratio->high = rank > 0 ? pair_ratio_at(before, after, pairs + 1 - rank) : INFINITY;
	return 0;
}

void rank_tables_free(struct rank_tables *tables)
{
	arena_free(&tables->arena);
	memset(tables, 0, sizeof *tables);
}
