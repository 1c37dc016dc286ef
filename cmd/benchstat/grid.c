#include "grid.h"

#include "base/sort.h"
#include "base/utf8.h"
#include "base/util.h"

struct grid_cell {
	const struct grid_style *style;
	uint32_t len, width; /* of its text, in bytes and in characters */
	uint32_t column, span;
};

struct grid_column {
	size_t margin, text; /* the widest of each */
	size_t width, start;
	bool grows;
};

struct grid_style grid_style_of(struct span margin, enum alignment alignment)
{
	return (struct grid_style){ margin, alignment, utf8_count(margin),
				    span_trim(margin).len > 0 };
}

int grid_start(struct grid *grid, size_t column_count, struct diag *diag)
{
	grid->text.len = grid->text_taken = grid->cells.len = grid->columns.len = 0;
	/* One more marks where the last ends. */
	return vec_resize(&grid->columns, column_count + 1, diag);
}

void grid_let_grow(struct grid *grid, size_t column)
{
	grid->columns.at[column].grows = true;
}

static size_t width_of(struct span text)
{
	unsigned char all = 0;

	for (size_t i = 0; i < text.len; i++)
		all |= (unsigned char)text.ptr[i];
	return all < 0x80 ? text.len : utf8_count(text);
}

void grid_put(struct grid *grid, size_t column, size_t span, const struct grid_style *style)
{
	struct span text = span_from(buffer_span(&grid->text), grid->text_taken);
	struct grid_cell cell = { style, (uint32_t)text.len, (uint32_t)width_of(text),
				  (uint32_t)column, (uint32_t)span };
	struct grid_column *home = &grid->columns.at[column];
	struct diag unused;

	if (text.len == 0 && column > 0 && !style->margin_shows)
		return;
	grid->text_taken = grid->text.len;
	home->margin = MAX(home->margin, style->margin_width);
	if (span == 1)
		home->text = MAX(home->text, cell.width);
	if (vec_push(&grid->cells, cell, &unused) < 0)
		grid->text.failed = true;
}

/* Shares what the cell needs among its columns that may grow, as evenly as their widths allow. */
static int widen_for(struct grid *grid, const struct grid_cell *cell, struct diag *diag)
{
	struct grid_column *columns = &grid->columns.at[cell->column];
	size_t need = columns[0].margin + cell->width;
	u64_vec widest_first = { 0 }, scratch = { 0 };
	int status = 0;

	for (uint32_t c = 0; c < cell->span && status == 0; c++) {
		if (columns[c].grows)
			status = vec_push(&widest_first, pair_of(~(uint32_t)columns[c].width, c),
					  diag);
		else
			need -= MIN(need, columns[c].width);
	}
	if (status == 0)
		status = sort_u64(widest_first.at, widest_first.len, 0, &scratch, diag);
	for (size_t i = 0, left = widest_first.len; left > 0 && status == 0; i++, left--) {
		struct grid_column *column = &columns[pair_low(widest_first.at[i])];

		column->width = MAX(column->width, (need + left - 1) / left);
		need -= MIN(need, column->width);
	}
	vec_free(&widest_first);
	vec_free(&scratch);
	return status;
}

static int lay_out(struct grid *grid, struct diag *diag)
{
	struct grid_column *columns = grid->columns.at;
	u64_vec narrowest_first = { 0 }, scratch = { 0 };
	int status = 0;

	for (size_t c = 0; c < grid->columns.len; c++)
		columns[c].width = columns[c].margin + columns[c].text;
	for (uint32_t i = 0; i < grid->cells.len && status == 0; i++)
		if (grid->cells.at[i].span > 1)
			status = vec_push(&narrowest_first, pair_of(grid->cells.at[i].span, i),
					  diag);
	if (status == 0)
		status = sort_u64(narrowest_first.at, narrowest_first.len, 0, &scratch, diag);
	for (size_t i = 0; i < narrowest_first.len && status == 0; i++)
		status = widen_for(grid, &grid->cells.at[pair_low(narrowest_first.at[i])], diag);
	for (size_t c = 1; c < grid->columns.len; c++)
		columns[c].start = columns[c - 1].start + columns[c - 1].width;
	vec_free(&narrowest_first);
	vec_free(&scratch);
	return status;
}

/* Returns the position after the cell. */
static size_t write_cell(const struct grid *grid, const struct grid_cell *cell, struct span text,
			 size_t position, struct buffer *out)
{
	const struct grid_style *style = cell->style;
	const struct grid_column *home = &grid->columns.at[cell->column];
	size_t start = home->start + home->margin, end = home[cell->span].start;
	size_t slack = end > start + cell->width ? end - start - cell->width : 0;
	size_t indent = style->alignment == ALIGN_RIGHT	   ? slack
			: style->alignment == ALIGN_CENTRE ? slack / 2
							   : 0;
	/* Go's tables follow an overrun with as many spaces again. */
	size_t gap = MAX(position, home->start) - MIN(position, home->start) + home->margin -
		     style->margin_width;
	size_t blank = gap + style->margin.len + indent;
	char *to = buffer_extend(out, blank + text.len);

	if (to) {
		memset(to, ' ', blank);
		if (style->margin_shows)
			memcpy(to + gap, style->margin.ptr, style->margin.len);
		memcpy(to + blank, text.ptr, text.len);
	}
	return start + indent + cell->width;
}

int grid_write(struct grid *grid, struct buffer *out, struct diag *diag)
{
	struct span rest = buffer_span(&grid->text);
	size_t position = 0;

	if (buffer_check(&grid->text, diag) < 0 || lay_out(grid, diag) < 0)
		return -1;
	for (size_t i = 0; i < grid->cells.len; i++) {
		const struct grid_cell *cell = &grid->cells.at[i];
		struct span text = span_head(rest, cell->len);

		rest = span_from(rest, cell->len);
		if (cell->style->margin_shows || span_trim(text).len > 0)
			position = write_cell(grid, cell, text, position, out);
		if (i + 1 == grid->cells.len || cell[1].column == 0) {
			buffer_add_char(out, '\n');
			position = 0;
		}
	}
	return 0;
}

void grid_free(struct grid *grid)
{
	buffer_free(&grid->text);
	vec_free(&grid->cells);
	vec_free(&grid->columns);
}
