#include "benchstat/size_lines.h"

#include <math.h>

#include "io/escape.h"
#include "symbol/demangle.h"

struct symbol_change {
	struct span name;
	int64_t old, new;
};

typedef VEC(struct symbol_change) symbol_changes;

static void add_change(struct buffer *out, double old, double new)
{
	buffer_printf(out, ": %.0f -> %.0f ", old, new);
	if (old == new)
		buffer_add(out, SPAN("(0.00%)\n"));
	else if (old == 0)
		buffer_add(out, SPAN("(new)\n"));
	else
		buffer_printf(out, "(%+.2f%%)\n", (new / old - 1) * 100);
}

/* The geomeans are of the same files on both sides, so that their ratio means something. */
static void add_table(struct buffer *out, const struct report_table *table)
{
	double old_logs = 0, new_logs = 0;
	size_t pairs = 0, positive = 0;

	for (size_t i = 0; table->column_count == SIZE_SIDES && i < table->row_count; i++) {
		const struct report_cell *cells = table->rows[i].cells;
		double old = cells[SIZE_OLD].value.centre, new = cells[SIZE_NEW].value.centre;

		if (cells[SIZE_OLD].count == 0 || cells[SIZE_NEW].count == 0)
			continue;
		escape_visible(out, table->rows[i].label);
		add_change(out, old, new);
		pairs++;
		if (old > 0 && new > 0) {
			old_logs += log(old);
			new_logs += log(new);
			positive++;
		}
	}
	if (positive < 2)
		return;
	buffer_add(out, SPAN("geomean"));
	if (positive < pairs)
		buffer_printf(out, " of the %zu that are not empty", positive);
	add_change(out, exp(old_logs / (double)positive), exp(new_logs / (double)positive));
}

void size_lines_of_report(struct buffer *out, const struct report *report)
{
	for (size_t i = 0; i < report->table_count; i++) {
		struct span section, suffix;

		if (report->table_count > 1 &&
		    span_cut_last(report->tables[i].unit, '-', &section, &suffix)) {
			buffer_add(out, i > 0 ? SPAN("\nsection ") : SPAN("section "));
			escape_visible(out, section);
			buffer_add_char(out, '\n');
		}
		add_table(out, &report->tables[i]);
	}
}

static int load_symbols(const char *path, struct span section, struct size_sums *out,
			struct diag *diag)
{
	struct elf_file elf;
	int rc;

	if (size_file_open(&elf, path, diag) != 0)
		return -1;
	rc = elf_symbol_sizes(&elf, section, out, diag);
	elf_file_close(&elf);
	if (rc == 0)
		diag_warn(diag, "%s is stripped, so only its exported symbols are known", path);
	return rc < 0 ? diag_locate(diag, DIAG_FILE, path, 0) : 0;
}

static int compare_changes(const void *left, const void *right)
{
	const struct symbol_change *a = left, *b = right;
	int order = COMPARE(magnitude_of(b->new - b->old), magnitude_of(a->new - a->old));

	return order != 0 ? order : span_compare(a->name, b->name);
}

static int find_changes(const struct size_sums sums[SIZE_SIDES], symbol_changes *out,
			struct diag *diag)
{
	for (enum size_side side = 0; side < SIZE_SIDES; side++)
		for (uint32_t i = 0; i < sums[side].bytes.len; i++) {
			struct span name = strtab_get(&sums[side].names, i);
			struct symbol_change change = {
				name, (int64_t)size_sums_get(&sums[SIZE_OLD], name),
				(int64_t)size_sums_get(&sums[SIZE_NEW], name)
			};

			if (change.old != change.new && (side == SIZE_OLD || change.old == 0) &&
			    vec_push(out, change, diag) < 0)
				return -1;
		}
	vec_sort(out, compare_changes);
	return 0;
}

static void add_symbols(struct buffer *out, const symbol_changes *changes, size_t limit)
{
	struct buffer name = { 0 };
	int64_t rest = 0;

	for (size_t i = 0; i < changes->len; i++) {
		const struct symbol_change *change = &changes->at[i];

		if (i >= limit) {
			rest = (int64_t)((uint64_t)rest + (uint64_t)(change->new - change->old));
			continue;
		}
		name.len = 0;
		buffer_add(&name,
			   span_from(change->name, demangle_append(&name, change->name, true)));
		buffer_printf(out, "%+9" PRId64 "  ", change->new - change->old);
		escape_visible(out, buffer_span(&name));
		add_change(out, (double)change->old, (double)change->new);
	}
	if (changes->len > limit)
		buffer_printf(out, "%+9" PRId64 "  in %zu more\n", rest, changes->len - limit);
	out->failed |= name.failed;
	buffer_free(&name);
}

static int add_pair(struct buffer *out, const struct size_pair *pair, struct span section,
		    size_t limit, struct diag *diag)
{
	struct size_sums sums[SIZE_SIDES] = { 0 };
	symbol_changes changes = { 0 };
	int rc = -1;

	if (load_symbols(pair->path[SIZE_OLD], section, &sums[SIZE_OLD], diag) == 0 &&
	    load_symbols(pair->path[SIZE_NEW], section, &sums[SIZE_NEW], diag) == 0)
		rc = find_changes(sums, &changes, diag);
	if (rc == 0 && changes.len > 0) {
		buffer_add(out, SPAN("\nsymbols in "));
		escape_visible(out, section);
		buffer_add(out, SPAN(" of "));
		escape_visible(out, span_of(pair->name));
		buffer_add_char(out, '\n');
		add_symbols(out, &changes, limit);
	}
	vec_free(&changes);
	size_sums_free(&sums[SIZE_OLD]);
	size_sums_free(&sums[SIZE_NEW]);
	return rc;
}

int size_lines_of_symbols(struct buffer *out, const struct size_files *files, size_t limit,
			  struct diag *diag)
{
	for (size_t i = 0; i < files->pairs.len; i++) {
		const struct size_pair *pair = &files->pairs.at[i];

		if (!pair->path[SIZE_OLD] || !pair->path[SIZE_NEW])
			continue;
		for (uint32_t k = 0; k < strtab_count(&files->sections); k++)
			if (add_pair(out, pair, strtab_get(&files->sections, k), limit, diag) < 0)
				return -1;
	}
	return 0;
}
