#include "advice/align.h"

/* The table has a byte for each pair of source lines. Longer functions count as rewritten. */
#define MAX_PAIRS ((size_t)1 << 26)

/* What each kind of likeness adds to a pair at most. */
#define MARKS_SCORE 16
#define SHAPE_SCORE 8
#define BYTES_SCORE 16
#define SPACING_SCORE 2

/* A source line that has code. */
struct row {
	struct line_run run;
	uint32_t above, below; /* the distances to its neighbours */
	uint64_t marks, shape;
	double bytes;
};

typedef VEC(struct row) row_vec;

enum step { SKIP_OLD, SKIP_NEW, PAIR };

static int list_rows(row_vec *rows, struct version version, struct diag *diag)
{
	const struct code_function *function = &version.code->functions.at[version.function];
	uint32_t offset = 0;

	for (uint32_t i = function->first_line; i < function->end_line; i++) {
		const struct code_line *line = &version.code->lines.at[i];
		uint32_t distance = place_offset(line->place) - offset;

		if (line->place == NO_ID)
			break;
		if (rows->len == 0 || distance > 0) {
			if (rows->len > 0)
				vec_last(rows).below = distance;
			if (vec_push(rows, ((struct row){ .run.first = i, .above = distance }),
				     diag) < 0)
				return -1;
		}
		offset += distance;
		vec_last(rows).run.end = i + 1;
		vec_last(rows).bytes += line->bytes;
		vec_last(rows).marks |= line->marks;
		vec_last(rows).shape += line->shape;
	}
	return 0;
}

static uint32_t share_of_marks(const struct row *a, const struct row *b)
{
	return (uint32_t)(MARKS_SCORE * __builtin_popcountll(a->marks & b->marks) /
			  __builtin_popcountll(a->marks | b->marks));
}

/* 0 for lines with no mark in common. The other scores tell lookalikes, such as macros, apart. */
static uint32_t likeness(const struct row *a, const struct row *b)
{
	if (!(a->marks & b->marks))
		return 0;
	return share_of_marks(a, b) + SHAPE_SCORE * (a->shape == b->shape) +
	       (uint32_t)(BYTES_SCORE * (MIN(a->bytes, b->bytes) + 1) /
			  (MAX(a->bytes, b->bytes) + 1)) +
	       SPACING_SCORE * ((a->above == b->above) + (a->below == b->below));
}

/* Needleman and Wunsch: the last step of the best alignment of each two prefixes. */
static void fill_steps(uint8_t *steps, uint32_t *best, const row_vec *old, const row_vec *new)
{
	for (size_t i = 0; i < old->len; i++) {
		uint32_t diagonal = 0, left = 0;

		for (size_t j = 0; j < new->len; j++) {
			uint32_t gain = likeness(&old->at[i], &new->at[j]), up = best[j];
			bool pairs = gain > 0 && diagonal + gain > MAX(up, left);

			*steps++ = pairs ? PAIR : up >= left ? SKIP_OLD : SKIP_NEW;
			best[j] = left = pairs ? diagonal + gain : MAX(up, left);
			diagonal = up;
		}
	}
}

static void pair_rows(struct alignment *a, const struct row *old, const struct row *new)
{
	for (uint32_t i = old->run.first; i < old->run.end; i++)
		a->new_run.at[i] = new->run;
	for (uint32_t i = new->run.first; i < new->run.end; i++)
		a->is_intact.at[i] = old->shape == new->shape;
}

/* Enters the pairs in a, unless that is NULL. Returns how many share half their marks or more. */
static size_t follow_steps(struct alignment *a, const uint8_t *steps, const row_vec *old,
			   const row_vec *new)
{
	size_t pairs = 0;

	for (size_t i = old->len, j = new->len; i > 0 && j > 0;) {
		enum step step = steps[(i - 1) * new->len + j - 1];

		i -= step != SKIP_NEW;
		j -= step != SKIP_OLD;
		if (step != PAIR)
			continue;
		pairs += 2 * share_of_marks(&old->at[i], &new->at[j]) >= MARKS_SCORE;
		if (a)
			pair_rows(a, &old->at[i], &new->at[j]);
	}
	return pairs;
}

static int align_rows(struct alignment *a, const row_vec *old, const row_vec *new,
		      struct diag *diag)
{
	VEC(uint8_t) steps = { 0 };
	u32_vec best = { 0 };
	int rc = -1;

	if (old->len == 0 || new->len == 0 || old->len > MAX_PAIRS / new->len)
		return 0;
	if (vec_resize(&steps, old->len * new->len, diag) == 0 &&
	    vec_resize(&best, new->len, diag) == 0) {
		fill_steps(steps.at, best.at, old, new);
		/* Over half of the lines of both must be in a close pair. */
		rc = 4 * follow_steps(NULL, steps.at, old, new) > old->len + new->len;
		if (rc)
			follow_steps(a, steps.at, old, new);
	}
	vec_free(&steps);
	vec_free(&best);
	return rc;
}

int alignment_init(struct alignment *a, const struct code *old, const struct code *new,
		   struct diag *diag)
{
	if (vec_resize(&a->new_run, old->lines.len, diag) < 0)
		return -1;
	return vec_resize(&a->is_intact, new->lines.len, diag);
}

int alignment_add(struct alignment *a, struct version old, struct version new, struct diag *diag)
{
	row_vec old_rows = { 0 }, new_rows = { 0 };
	int rc = -1;

	if (list_rows(&old_rows, old, diag) == 0 && list_rows(&new_rows, new, diag) == 0)
		rc = align_rows(a, &old_rows, &new_rows, diag);
	vec_free(&old_rows);
	vec_free(&new_rows);
	return rc;
}

uint32_t alignment_find(const struct alignment *a, const struct code *new, uint32_t old_line,
			uint32_t discriminator, uint32_t column)
{
	struct line_run run = a->new_run.at[old_line];
	uint32_t best = NO_ID;
	int best_fit = -1;

	/* An edit within a line renumbers its blocks, so the column counts for more. */
	for (uint32_t i = run.first; i < run.end; i++) {
		int fit = 2 * code_has_column(new, i, column) +
			  (place_discriminator(new->lines.at[i].place) == discriminator);

		if (fit > best_fit) {
			best = i;
			best_fit = fit;
		}
	}
	return best;
}

void alignment_free(struct alignment *a)
{
	vec_free(&a->new_run);
	vec_free(&a->is_intact);
}
