#include "sheet.h"

#include <math.h>

#include "base/sort.h"

static const struct heading split_columns[] = {
	{ STATISTIC_COUNT, 0, "items" },    { STATISTIC_EXCLUSIVE, 0, "total" },
	{ STATISTIC_SHARE, 0, "share" },    { STATISTIC_MEDIAN, 0, "median" },
	{ STATISTIC_PERCENTILE, 0, "min" }, { STATISTIC_PERCENTILE, SPREAD_WHOLE, "max" },
};

/* Returns NULL with *diag set on failure. */
static const struct figure *find_figures(struct sheet *sheet, const struct summary_row *row,
					 const struct heading *columns, size_t count,
					 struct diag *diag)
{
	const struct summary_sums *sums = &row->of[sheet->measure];
	struct figure *figures = arena_array(&sheet->arena, count, sizeof *figures, diag);
	uint32_t percentiles[MAX_COLUMNS] = { 0 };
	uint64_t found[MAX_COLUMNS] = { 0 };
	struct spread_figures spread = { 0 };
	bool needs_values = false;

	for (size_t i = 0; i < count; i++) {
		percentiles[i] = columns[i].percentile;
		needs_values |= columns[i].statistic >= STATISTIC_MEAN;
	}
	if (!figures || (needs_values && spread_describe(&sums->values, percentiles, count, &spread,
							 found, diag) < 0))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		enum statistic which = columns[i].statistic;
		const int64_t integers[] = {
			[STATISTIC_COUNT] = row->count,
			[STATISTIC_EXCLUSIVE] = sums->exclusive,
			[STATISTIC_SHARE] = sums->exclusive,
			[STATISTIC_TOTAL] = sums->total,
			[STATISTIC_SUM] = sums->sum,
			[STATISTIC_PERCENTILE] = (int64_t)found[i],
		};
		bool is_exclusive = which == STATISTIC_EXCLUSIVE || which == STATISTIC_SHARE;

		figures[i] = (struct figure){
			integers[which],
			which == STATISTIC_MEAN	    ? spread.mean
			: which == STATISTIC_MEDIAN ? spread.median
						    : spread.deviation,
			is_exclusive ? sums->exclusive_is_estimate : row->is_weighted,
		};
	}
	return figures;
}

/* Returns 1 if the row is wanted, 0 if not, or -1. *label gets its labels, each ended by a NUL. */
static int is_wanted(const struct sheet *sheet, size_t row, struct buffer *label, struct diag *diag)
{
	const struct request *r = sheet->request;
	int rc = !r->match;

	/* The time outside every item is no item. */
	if (r->split.kind != SPLIT_NONE && !summary_has_label(sheet->summary, row))
		return 0;
	label->len = 0;
	for (size_t i = 0; (r->match || r->sorts_by_label) && i < r->summary.facet_count; i++) {
		size_t start = label->len;

		if (summary_add_label(sheet->summary, row, i, PATH_SEPARATOR, label) && rc == 0)
			rc = pattern_match(r->match, span_from(buffer_span(label), start), diag);
		buffer_add_char(label, '\0');
	}
	return buffer_check(label, diag) < 0 ? -1 : rc;
}

static int add_line(struct sheet *sheet, size_t row, struct span label, struct diag *diag)
{
	const struct heading *column = &sheet->request->columns[sheet->request->column_count];
	const struct figure *key =
		find_figures(sheet, &sheet->summary->rows.at[row], column, 1, diag);
	struct sheet_line line = { .row = row, .label = label };

	if (!key)
		return -1;
	line.order = (uint64_t)key->integer;
	/* Doubles that are not negative sort as their bits do. */
	if (statistic_is_real(column->statistic))
		memcpy(&line.order, &key->real, sizeof line.order);
	line.order = ~line.order;
	if (sheet->request->sorts_by_label &&
	    !(line.label.ptr = arena_copy(&sheet->arena, label, diag)))
		return -1;
	return vec_push(&sheet->lines, line, diag);
}

static int choose_rows(struct sheet *sheet, struct diag *diag)
{
	struct buffer label = { 0 };
	int rc = 0;

	for (size_t row = 0; rc >= 0 && row < sheet->summary->rows.len; row++) {
		rc = is_wanted(sheet, row, &label, diag);
		if (rc > 0)
			rc = add_line(sheet, row, buffer_span(&label), diag);
	}
	buffer_free(&label);
	return MIN(rc, 0);
}

static const struct summary_sums *sums_of(const struct sheet *sheet, size_t line)
{
	return &sheet->summary->rows.at[sheet->lines.at[line].row].of[sheet->measure];
}

static int compare_labels(const void *a, const void *b)
{
	const struct sheet_line *x = a, *y = b;
	int order = span_compare(x->label, y->label);

	return order != 0 ? order : COMPARE(x->row, y->row);
}

static int list_rows(struct sheet *sheet, struct diag *diag)
{
	if (sheet->request->sorts_by_label)
		vec_sort(&sheet->lines, compare_labels);
	else if (vec_sort_by_key(&sheet->lines, diag) < 0)
		return -1;
	for (; sheet->lines.len > sheet->request->limit; sheet->lines.len--, sheet->left_out++)
		sheet->left_out_exclusive += sums_of(sheet, sheet->lines.len - 1)->exclusive;
	for (size_t i = 0; i < sheet->lines.len; i++) {
		struct sheet_line *line = &sheet->lines.at[i];

		line->figures = find_figures(sheet, &sheet->summary->rows.at[line->row],
					     sheet->columns, sheet->column_count, diag);
		if (!line->figures)
			return -1;
	}
	return 0;
}

static int64_t find_threshold(const struct sheet *sheet)
{
	const struct split *split = &sheet->request->split;
	int64_t sum = 0, count = (int64_t)MAX(sheet->lines.len, 1);
	double at = split->at;

	if (split->kind == SPLIT_AT_MEAN) {
		for (size_t i = 0; i < sheet->lines.len; i++)
			sum += sums_of(sheet, i)->exclusive;
		return sum / count + (sum % count != 0);
	}
	if (split->kind == SPLIT_AT_SHARE)
		at *= (double)sheet->summary->whole[sheet->measure];
	/* The product of decimal fractions can come out a hair above a whole number. */
	return (int64_t)MIN(ceil(at * (1 - 1e-15)), 9e18);
}

/* Each group becomes a row whose values are its items' exclusive ones. */
static int split_rows(struct sheet *sheet, struct diag *diag)
{
	struct summary_row groups[2] = { 0 };
	int rc = 0;

	sheet->columns = split_columns;
	sheet->column_count = COUNT_OF(split_columns);
	sheet->threshold = MAX(find_threshold(sheet), 1);
	for (size_t i = 0; rc == 0 && i < sheet->lines.len; i++) {
		const struct summary_sums *item = sums_of(sheet, i);
		struct summary_row *group = &groups[item->exclusive < sheet->threshold];
		struct summary_sums *sums = &group->of[sheet->measure];

		group->count++;
		sums->exclusive += item->exclusive;
		sums->exclusive_is_estimate = group->is_weighted |= item->exclusive_is_estimate;
		rc = spread_add(&sums->values, (uint64_t)item->exclusive, 1, diag);
	}
	sheet->lines.len = 0;
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		struct sheet_line line = { .row = i };

		if (rc == 0)
			line.figures = find_figures(sheet, &groups[i], sheet->columns,
						    sheet->column_count, diag);
		rc = line.figures ? vec_push(&sheet->lines, line, diag) : -1;
		spread_free(&groups[i].of[sheet->measure].values);
	}
	return rc;
}

int sheet_make(struct sheet *sheet, const struct request *request, const struct summary *summary,
	       enum measure measure, struct diag *diag)
{
	*sheet = (struct sheet){ .request = request,
				 .summary = summary,
				 .measure = measure,
				 .columns = request->columns,
				 .column_count = request->column_count };
	if (choose_rows(sheet, diag) < 0)
		return -1;
	return request->split.kind == SPLIT_NONE ? list_rows(sheet, diag) : split_rows(sheet, diag);
}

bool sheet_line_has_estimate(const struct sheet *sheet, const struct sheet_line *line)
{
	for (size_t i = 0; i < sheet->column_count; i++)
		if (line->figures[i].is_estimate)
			return true;
	return false;
}

void sheet_free(struct sheet *sheet)
{
	vec_free(&sheet->lines);
	arena_free(&sheet->arena);
}
