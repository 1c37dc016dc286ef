/* tabulate.c: arranging the cells of a grouping as a report. */
#include "base/sort.h"
#include "bench/cells.h"
#include "bench/unit.h"

struct layout {
	struct grouping *g;
	struct report *report;
	u64_vec order, columns, scratch; /* pair_of(rank, cell), and pair_of(rank, tuple) */
	u32_vec column_places;		 /* for each tuple, in the table at hand; else 0 */
	struct diag *diag;
};

static struct cell *cell_at(const struct layout *l, size_t i)
{
	return &l->g->cells.at[pair_low(l->order.at[i])];
}

static uint32_t rank_of(const struct grouping *g, const struct cell *cell, enum axis axis)
{
	return g->axes[axis].ranks[cell->tuples[axis]];
}

/* By table, unit and row: stable passes, from the last of those to the first. */
static int sort_cells(struct layout *l)
{
	const struct grouping *g = l->g;

	if (vec_resize(&l->order, g->cells.len, l->diag) < 0)
		return -1;
	for (int pass = 0; pass < 3; pass++) {
		for (uint32_t i = 0; i < l->order.len; i++) {
			uint32_t id = pass == 0 ? i : pair_low(l->order.at[i]);
			const struct cell *cell = &g->cells.at[id];
			uint32_t rank = pass == 1 ? cell->unit
						  : rank_of(g, cell, pass ? AXIS_TABLE : AXIS_ROW);

			l->order.at[i] = pair_of(rank, id);
		}
		if (sort_u64(l->order.at, l->order.len, 32, &l->scratch, l->diag) < 0)
			return -1;
	}
	return 0;
}

static const char *keep_scratch(struct layout *l)
{
	if (buffer_check(&l->g->scratch, l->diag) < 0)
		return NULL;
	return arena_copy(&l->report->arena, buffer_span(&l->g->scratch), l->diag);
}

static bool varies_in(const struct grouping *g, const struct cell *cell, size_t field)
{
	const struct projection *residue = &g->axes[AXIS_RESIDUE];
	struct span first = projection_tuple(residue, cell->tuples[AXIS_RESIDUE])[field];

	for (uint32_t i = cell->variant; i != NO_ID; i = g->variants.at[i].next)
		if (!span_equal(projection_tuple(residue, g->variants.at[i].residue)[field], first))
			return true;
	return false;
}

static int fill_cell(struct layout *l, struct cell *cell, struct report_cell *out)
{
	const struct projection *residue = &l->g->axes[AXIS_RESIDUE];
	struct buffer *text = &l->g->scratch;

	out->samples = cell->samples.len > 0 ? cell->samples.at : &cell->first;
	out->count = MAX(cell->samples.len, 1);
	if (cell->variant == NO_ID)
		return 0;
	text->len = 0;
	for (size_t i = 0; i < residue->width; i++)
		if (varies_in(l->g, cell, i)) {
			buffer_add(text, text->len == 0 ? SPAN("benchmarks vary in ") : SPAN(", "));
			buffer_add(text, residue->names[i]);
		}
	out->notes = (struct notes){ { keep_scratch(l) }, 1 };
	return out->notes.text[0] ? 0 : -1;
}

static int start_row(struct layout *l, struct report_table *table, uint32_t tuple)
{
	const struct projection *rows = &l->g->axes[AXIS_ROW];
	const struct span *values = projection_tuple(rows, tuple);
	struct report_row *row = &table->rows[table->row_count++];
	struct buffer *text = &l->g->scratch;

	if (rows->width == 1) {
		row->label = values[0];
		return 0;
	}
	text->len = 0;
	for (size_t i = 0; i < rows->width; i++) {
		if (text->len > 0 && values[i].len > 0)
			buffer_add_char(text, ' ');
		buffer_add(text, values[i]);
	}
	row->label = (struct span){ keep_scratch(l), text->len };
	return row->label.ptr ? 0 : -1;
}

static int find_columns(struct layout *l, struct report_table *table, size_t first, size_t end)
{
	const struct projection *axis = &l->g->axes[AXIS_COLUMN];

	for (; l->columns.len > 0; l->columns.len--)
		l->column_places.at[pair_low(vec_last(&l->columns))] = 0;
	for (size_t i = first; i < end; i++) {
		uint32_t tuple = cell_at(l, i)->tuples[AXIS_COLUMN];

		if (l->column_places.at[tuple]++ == 0 &&
		    vec_push(&l->columns, pair_of(axis->ranks[tuple], tuple), l->diag) < 0)
			return -1;
	}
	table->column_count = l->columns.len;
	table->columns =
		arena_zeroed(&l->report->arena, l->columns.len, sizeof *table->columns, l->diag);
	if (!table->columns || sort_u64(l->columns.at, l->columns.len, 0, &l->scratch, l->diag) < 0)
		return -1;
	for (uint32_t i = 0; i < l->columns.len; i++) {
		l->column_places.at[pair_low(l->columns.at[i])] = i;
		table->columns[i].key = projection_tuple(axis, pair_low(l->columns.at[i]));
	}
	return 0;
}

static void describe_table(struct grouping *g, const struct cell *cell, struct report_table *table)
{
	struct span unit = strtab_get(&g->kept_units, cell->unit);
	struct span better = grouping_fact(g, unit, SPAN("better"));

	table->key = projection_tuple(&g->axes[AXIS_TABLE], cell->tuples[AXIS_TABLE]);
	table->unit = unit;
	table->binary = unit_is_binary(unit);
	table->exact = span_equal(grouping_fact(g, unit, SPAN("assume")), SPAN("exact"));
	table->better = span_equal(better, SPAN("higher"))  ? BETTER_HIGHER
			: span_equal(better, SPAN("lower")) ? BETTER_LOWER
							    : unit_direction(unit);
}

static bool starts_row(const struct layout *l, size_t first, size_t i)
{
	return i == first || cell_at(l, i)->tuples[AXIS_ROW] != cell_at(l, i - 1)->tuples[AXIS_ROW];
}

static int fill_table(struct layout *l, struct report_table *table, size_t first, size_t end)
{
	struct report_cell *cells;
	size_t rows = 0;

	describe_table(l->g, cell_at(l, first), table);
	for (size_t i = first; i < end; i++)
		rows += starts_row(l, first, i);
	table->rows = arena_array(&l->report->arena, rows, sizeof *table->rows, l->diag);
	if (!table->rows || find_columns(l, table, first, end) < 0)
		return -1;
	cells = arena_zeroed(&l->report->arena, rows, table->column_count * sizeof *cells, l->diag);
	if (!cells)
		return -1;
	for (size_t r = 0; r < rows; r++)
		table->rows[r].cells = cells + r * table->column_count;
	for (size_t i = first; i < end; i++) {
		struct cell *cell = cell_at(l, i);
		uint32_t column = l->column_places.at[cell->tuples[AXIS_COLUMN]];

		if ((starts_row(l, first, i) && start_row(l, table, cell->tuples[AXIS_ROW]) < 0) ||
		    fill_cell(l, cell, &table->rows[table->row_count - 1].cells[column]) < 0)
			return -1;
	}
	return 0;
}

static int fill_tables(struct layout *l)
{
	struct report *report = l->report;
	size_t columns = l->g->axes[AXIS_COLUMN].tuple_count;

	report->tables = arena_zeroed(&report->arena, pair_ids_count(&l->g->table_ids),
				      sizeof *report->tables, l->diag);
	if (!report->tables || sort_cells(l) < 0 ||
	    vec_resize(&l->column_places, columns, l->diag) < 0)
		return -1;
	for (size_t first = 0, end = 0; first < l->order.len; first = end) {
		const struct cell *cell = cell_at(l, first);

		while (end < l->order.len && cell_at(l, end)->unit == cell->unit &&
		       cell_at(l, end)->tuples[AXIS_TABLE] == cell->tuples[AXIS_TABLE])
			end++;
		if (fill_table(l, &report->tables[report->table_count++], first, end) < 0)
			return -1;
	}
	return buffer_check(&l->g->scratch, l->diag);
}

int grouping_finish(struct grouping *g, struct report *report, struct diag *diag)
{
	struct layout l = { .g = g, .report = report, .diag = diag };
	int rc;

	grouping_free_routes(g);
	if (g->cells.len == 0)
		return 0;
	for (size_t i = 0; i < AXIS_IGNORED; i++)
		if (projection_finish(&g->axes[i], &g->claims, &g->config, diag) < 0)
			return -1;
	report->table_fields = g->axes[AXIS_TABLE].names;
	report->table_field_count = g->axes[AXIS_TABLE].width;
	report->column_fields = g->axes[AXIS_COLUMN].names;
	report->column_field_count = g->axes[AXIS_COLUMN].width;
	rc = fill_tables(&l);
	vec_free(&l.order);
	vec_free(&l.columns);
	vec_free(&l.scratch);
	vec_free(&l.column_places);
	return rc;
}
