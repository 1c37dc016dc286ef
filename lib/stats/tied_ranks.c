/*
 * Each half of the scores gets its own table of subset sums, and the two are then joined. That is
 * an eighth of the work of one table, and the counts fit 32 bits, so more fit a vector.
 */
#include "stats/tied_ranks.h"

#include <string.h>

#include "base/util.h"
#include "stats/distribution.h"

enum {
	HALF = TIED_RANKS_MOST / 2,
	LANES = 4,
	STEP = 2 * LANES,
	/* Two sums of k scores differ by less than k times the greatest score. */
	WIDEST_ROW = HALF / 2 * 2 * TIED_RANKS_MOST + 1,
	CELLS = (HALF / 2 + 1) * (WIDEST_ROW / 2 + 2 * STEP),
};

typedef uint32_t counts4 __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* Row k counts the subsets of k scores by their sum, from the least sum upward. */
struct subset_sums {
	int count;
	int least[HALF + 1];
	uint32_t *rows[HALF / 2 + 1]; /* a later row is an earlier one reversed, by complement */
	uint32_t cells[CELLS];
};

struct row {
	const uint32_t *first;
	ptrdiff_t stride;
	int width;
};

/* Of row k, when only the first `count` scores are used. */
static int row_width(const struct subset_sums *sums, int count, int k)
{
	return sums->least[count] - sums->least[count - k] - sums->least[k] + 1;
}

static struct row row_of(const struct subset_sums *sums, int k)
{
	int width = row_width(sums, sums->count, k);

	if (k <= sums->count / 2)
		return (struct row){ sums->rows[k], 1, width };
	return (struct row){ sums->rows[sums->count - k] + width - 1, -1, width };
}

/* Runs over into the zeros that follow each row. */
static void add_row(uint32_t *to, const uint32_t *from, int width)
{
	for (int i = 0; i < width; i += STEP) {
		for (int lane = i; lane < i + STEP; lane += LANES) {
			counts4 sum, more;

			memcpy(&sum, to + lane, sizeof sum);
			memcpy(&more, from + lane, sizeof more);
			sum += more;
			memcpy(to + lane, &sum, sizeof sum);
		}
	}
}

static void count_subsets(struct subset_sums *sums, const int *scores, int count)
{
	size_t used = 0;

	sums->count = count;
	memset(sums->least, 0, sizeof sums->least);
	for (int i = 0; i < count; i++)
		sums->least[i + 1] = sums->least[i] + scores[i];
	for (int k = 0; k <= count / 2; k++) {
		sums->rows[k] = sums->cells + used;
		used += row_width(sums, count, k) + STEP;
	}
	memset(sums->cells, 0, used * sizeof *sums->cells);
	sums->cells[0] = 1;
	for (int i = 0; i < count; i++)
		for (int k = MIN(i + 1, count / 2); k > 0; k--)
			add_row(sums->rows[k] + scores[i] - scores[k - 1], sums->rows[k - 1],
				row_width(sums, i, k - 1));
}

static uint64_t row_total(struct row row, int end)
{
	uint64_t total = 0;

	for (int i = 0; i < end; i++)
		total += row.first[i * row.stride];
	return total;
}

/* Adds the pairs of subsets, one from each row, whose places add up to at most `limit`. */
static void join_rows(struct row a, struct row b, int limit, uint64_t *at_most, uint64_t *equal)
{
	int first = MAX(0, limit - a.width + 1), end = MIN(b.width, limit + 1);
	uint64_t running = row_total(b, MIN(first, b.width)), within = 0, on_limit = 0;

	for (int j = first; j < end; j++) {
		uint64_t from_a = a.first[(limit - j) * a.stride], from_b = b.first[j * b.stride];

		running += from_b;
		within += from_a * running;
		on_limit += from_a * from_b;
	}
	*at_most += within + running * row_total(a, MIN(a.width, limit - b.width + 1));
	*equal += on_limit;
}

struct tail_counts tied_ranks_tails(const int *scores, int count, int chosen, int sum)
{
	struct subset_sums lower, upper;
	uint64_t at_most = 0, equal = 0;

	count_subsets(&lower, scores, count / 2);
	count_subsets(&upper, scores + count / 2, count - count / 2);
	for (int k = MAX(0, chosen - upper.count); k <= MIN(chosen, lower.count); k++)
		join_rows(row_of(&lower, k), row_of(&upper, chosen - k),
			  sum - lower.least[k] - upper.least[chosen - k], &at_most, &equal);
	return (struct tail_counts){ at_most, (uint64_t)binomial(count, chosen) - at_most + equal };
}
