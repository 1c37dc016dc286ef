#include "sheet.h"

#include <math.h>

#include "base/sort.h"

static const struct heading split_columns[] = {
	{ STATISTIC_COUNT, 0, "items" },    { STATISTIC_EXCLUSIVE, 0, "total" },
	{ STATISTIC_SHARE, 0, "share" },    { STATISTIC_MEDIAN, 0, "median" },
	{ STATISTIC_PERCENTILE, 0, "min" }, { STATISTIC_PERCENTILE, SPREAD_WHOLE, "max" },
};

/* Returns as sheet_figures does. */
static int find_figures(const struct summary_row *row, const struct summary_sums *sums,
			const struct heading *columns, size_t count, struct figure *figures,
			struct diag *diag)
{
	uint32_t percentiles[MAX_COLUMNS];
	uint64_t found[MAX_COLUMNS];
	struct spread_figures spread = { 0 };
	bool needs_values = false, has_estimate = false;

	for (size_t i = 0; i < count; i++) {
		percentiles[i] = columns[i].percentile;
		found[i] = 0;
		needs_values |= columns[i].statistic >= STATISTIC_MEAN;
	}
	if (needs_values &&
	    spread_describe(&sums->values, percentiles, count, &spread, found, diag) < 0)
		return -1;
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
		has_estimate |= figures[i].is_estimate;
	}
	return has_estimate;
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
	struct sheet_line line = { .row = row, .label = label };
	struct figure key;

	if (find_figures(&sheet->summary->rows.at[row],
			 summary_sums_of(sheet->summary, row, sheet->measure), column, 1, &key,
			 diag) < 0)
		return -1;
	line.order = (uint64_t)key.integer;
	/* Doubles that are not negative sort as their bits do. */
	if (statistic_is_real(column->statistic))
		memcpy(&line.order, &key.real, sizeof line.order);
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
	return summary_sums_of(sheet->summary, sheet->lines.at[line].row, sheet->measure);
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

static int split_rows(struct sheet *sheet, struct diag *diag)
{
	sheet->columns = split_columns;
	sheet->column_count = COUNT_OF(split_columns);
	sheet->threshold = MAX(find_threshold(sheet), 1);
	for (size_t i = 0; i < sheet->lines.len; i++) {
		const struct summary_sums *item = sums_of(sheet, i);
		struct sheet_group *group = &sheet->groups[item->exclusive < sheet->threshold];

		group->row.count++;
		group->row.is_weighted |= item->exclusive_is_estimate;
		group->sums.exclusive += item->exclusive;
		group->sums.exclusive_is_estimate = group->row.is_weighted;
		if (spread_add(&group->sums.values, (uint64_t)item->exclusive, 1, diag) < 0)
			return -1;
	}
	sheet->lines.len = 0;
	for (size_t i = 0; i < COUNT_OF(sheet->groups); i++)
		if (vec_push(&sheet->lines, ((struct sheet_line){ .row = i }), diag) < 0)
			return -1;
	return 0;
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

int sheet_figures(const struct sheet *sheet, const struct sheet_line *line,
		  struct figure figures[MAX_COLUMNS], struct diag *diag)
{
	bool is_group = sheet->request->split.kind != SPLIT_NONE;
	const struct summary *s = sheet->summary;

	return find_figures(is_group ? &sheet->groups[line->row].row : &s->rows.at[line->row],
			    is_group ? &sheet->groups[line->row].sums
				     : summary_sums_of(s, line->row, sheet->measure),
			    sheet->columns, sheet->column_count, figures, diag);
}

void sheet_free(struct sheet *sheet)
{
	for (size_t i = 0; i < COUNT_OF(sheet->groups); i++)
		spread_free(&sheet->groups[i].sums.values);
	vec_free(&sheet->lines);
	arena_free(&sheet->arena);
}
