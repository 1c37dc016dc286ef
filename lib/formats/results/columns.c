/* Plain columns of numbers. Each column is a benchmark; columns of text name the rows instead. */
#include "base/strtab.h"
#include "formats/results/cells.h"
#include "formats/results/feed.h"

struct series {
	struct span name, unit;
	double divisor;
	size_t numbers, words; /* how many of its cells are of each kind */
};

struct sheet {
	struct result_feed *feed;
	char separator, mark;
	struct span heading; /* the line above the first row, or empty */
	struct span body;
	uint64_t first_line; /* of the body */
	struct series columns[MAX_CELLS];
	size_t width, numeric_count, text_count;
	struct strtab names;
};

/* Skips comments and empty rows, and counts lines in *n. */
static bool next_row(struct span *rest, struct span *line, uint64_t *n)
{
	while (next_line(rest, line)) {
		size_t blank = 0;

		++*n;
		while (blank < line->len &&
		       span_contains(SPAN(" \t,;\""), (struct span){ line->ptr + blank, 1 }))
			blank++;
		if (blank < line->len && !span_starts(*line, SPAN("# ")) &&
		    !span_equal(*line, SPAN("#")))
			return true;
	}
	return false;
}

/* How many cells hold numbers, or 0 unless the line is a row of data under that separator. */
static size_t count_numbers(struct span line, char separator)
{
	struct cells cells;
	size_t numbers = 0;

	cells_split(&cells, line, separator);
	for (size_t i = 0; i < cells.count; i++)
		numbers += cell_is_number(cells.at[i]);
	/* Any sentence may have a number among its words. */
	return separator == ' ' && numbers < cells.count ? 0 : numbers;
}

/* The separator that makes data of the most rows, or 0 if that is under half of them. */
static char choose_separator(struct span content)
{
	enum { SAMPLE_ROWS = 100, TITLE_ROWS = 3 };
	size_t best = 0, rows = 0;
	char chosen = 0;

	for (const char *separator = "\t; ,\n"; *separator; separator++) {
		struct span rest = content, line;
		size_t data = 0;
		bool used = *separator == ONE_COLUMN;
		uint64_t n = 0;

		for (rows = 0; rows < SAMPLE_ROWS && next_row(&rest, &line, &n); rows++) {
			struct cells cells;

			if (count_numbers(line, *separator) == 0)
				continue;
			data++;
			cells_split(&cells, line, *separator);
			used |= cells.count > 1 || line.ptr[line.len - 1] == *separator;
		}
		if (used && data > best) {
			best = data;
			chosen = *separator;
		}
	}
	if (2 * best + TITLE_ROWS < rows)
		return 0;
	return chosen;
}

/* Returns the number of the heading's line. */
static uint64_t find_body(struct sheet *s, struct span content)
{
	struct span line;
	uint64_t n = 0, heading_line = 0;

	s->heading = SPAN("");
	s->body = content;
	while (next_row(&content, &line, &n) && count_numbers(line, s->separator) == 0) {
		if (s->heading.len > 0)
			diag_warn(s->feed->diag, "%s:%" PRIu64 ": taken for a title: %.*s",
				  s->feed->file, heading_line, SPAN_SHOWN(s->heading));
		s->heading = line;
		s->body = content;
		s->first_line = heading_line = n;
	}
	return heading_line;
}

/* "1,5" is one number or two, and only a heading can tell. */
static int settle_commas(struct sheet *s)
{
	struct span rest = s->body, line, example = SPAN("");
	struct cells heading;
	uint64_t n = s->first_line, example_line = 0;

	cells_split(&heading, s->heading, ',');
	if (s->separator != ',' || heading.count > 1)
		return 0;
	while (next_row(&rest, &line, &n)) {
		if (count_numbers(line, ',') > 0 && count_numbers(line, ONE_COLUMN) == 0)
			return 0;
		if (example_line == 0 && count_numbers(line, ',') > 1) {
			example = line;
			example_line = n;
		}
	}
	if (heading.count == 0 && example_line > 0)
		return diag_line(s->feed->diag, s->feed->file, example_line,
				 "'%.*s' may be one number with a decimal comma or grouped digits, "
				 "or several; add a header line that names each column",
				 SPAN_SHOWN(example));
	s->separator = ONE_COLUMN;
	return 0;
}

/* Finds what each column holds, and the decimal mark, which any cell may give away. */
static int survey(struct sheet *s)
{
	struct span rest = s->body, line, doubt = SPAN("");
	uint64_t n = s->first_line, doubt_line = 0;
	size_t points = 0, commas = 0;
	struct cells cells;
	double value;

	while (next_row(&rest, &line, &n)) {
		cells_split(&cells, line, s->separator);
		if (cells.overflowed)
			return diag_line(s->feed->diag, s->feed->file, n, "more than %d columns",
					 MAX_CELLS);
		if (count_numbers(line, s->separator) == 0)
			continue;
		s->width = MAX(s->width, cells.count);
		for (size_t i = 0; i < cells.count; i++) {
			bool point = cell_number(cells.at[i], '.', &value);
			bool comma = cell_number(cells.at[i], ',', &value);

			if (i > 0 && cell_is_time(cells.at[i]))
				return diag_line(
					s->feed->diag, s->feed->file, n,
					"move the unit of '%.*s' to the header, as in 'old (ms)'",
					SPAN_SHOWN(cells.at[i]));
			s->columns[i].numbers += point || comma;
			s->columns[i].words += !point && !comma && cells.at[i].len > 0;
			points += point && !comma;
			commas += comma && !point;
			if (point && comma && !doubt_line &&
			    span_contains(cells.at[i], SPAN(","))) {
				doubt = cells.at[i];
				doubt_line = n;
			}
		}
	}
	if (points > 0 && commas > 0)
		return diag_set(s->feed->diag,
				"some numbers have a decimal point and some a comma; use one");
	if (points + commas == 0 && doubt_line > 0)
		return diag_line(s->feed->diag, s->feed->file, doubt_line,
				 "'%.*s' may have a decimal comma or grouped digits; "
				 "save the numbers with a decimal point and no grouping",
				 SPAN_SHOWN(doubt));
	s->mark = commas > 0 ? ',' : '.';
	return 0;
}

static bool is_text(const struct series *column)
{
	return column->words > column->numbers;
}

/* A title is a name, a unit such as "ms" or "B/op", or both: "old (ms)", "old [ms]", "old_ms". */
static void parse_title(struct series *column, struct span title)
{
	struct span name, unit;

	column->name = title;
	column->unit = SPAN("value");
	if ((span_ends(title, SPAN(")")) && span_cut_last(title, '(', &name, &unit)) ||
	    (span_ends(title, SPAN("]")) && span_cut_last(title, '[', &name, &unit))) {
		column->name = span_trim(name);
		column->unit = span_head(unit, unit.len - 1);
	} else if (span_cut_last(title, '_', &name, &unit) && units_per_second(unit) > 0) {
		column->name = name;
		column->unit = unit;
	} else if (units_per_second(title) > 0 || span_ends(title, SPAN("/op")) ||
		   span_ends(title, SPAN("/s"))) {
		column->name = SPAN("");
		column->unit = title;
	}
	column->divisor = units_per_second(column->unit);
	if (column->divisor > 0)
		column->unit = SPAN("sec/op");
	else
		column->divisor = 1;
}

static int name_columns(struct sheet *s, uint64_t heading_line)
{
	struct buffer *key = &s->feed->unit;
	struct cells heading;
	uint32_t id;

	cells_split(&heading, s->heading, s->separator);
	/* Blanks may stand inside titles too. */
	if (heading.count > 0 && s->separator == ' ' && heading.count != s->width)
		return diag_line(s->feed->diag, s->feed->file, heading_line,
				 "%zu titles for %zu columns; quote those that hold spaces",
				 heading.count, s->width);
	if (heading.count > 1 && heading.count < s->width && s->separator == ',')
		return diag_line(s->feed->diag, s->feed->file, heading_line,
				 "%zu titles for %zu columns; if numbers hold commas, quote them",
				 heading.count, s->width);
	for (size_t i = 0; i < s->width; i++) {
		struct series *column = &s->columns[i];
		int is_new;

		parse_title(column, i < heading.count ? heading.at[i] : SPAN(""));
		s->text_count += is_text(column);
		s->numeric_count += !is_text(column) && column->numbers > 0;
		if (is_text(column) || column->numbers == 0 || column->name.len == 0)
			continue;
		key->len = 0;
		buffer_printf(key, "%.*s (%.*s)", SPAN_SHOWN(column->name),
			      SPAN_SHOWN(column->unit));
		is_new = strtab_add(&s->names, buffer_span(key), &id, s->feed->diag);
		if (is_new <= 0)
			return is_new < 0 ? -1
					  : diag_line(s->feed->diag, s->feed->file, heading_line,
						      "two columns are named '%.*s'; rename one",
						      SPAN_SHOWN(column->name));
	}
	return 0;
}

static void set_name(const struct sheet *s, const struct cells *row, size_t at)
{
	struct buffer *name = &s->feed->name;

	name->len = 0;
	for (size_t i = 0; i < MIN(row->count, s->width); i++) {
		if (!is_text(&s->columns[i]))
			continue;
		if (name->len > 0)
			buffer_add_char(name, '/');
		buffer_add(name, row->at[i]);
	}
	if (name->len > 0 && s->numeric_count == 1)
		return;
	if (name->len > 0)
		buffer_add(name, SPAN("/column="));
	if (s->columns[at].name.len > 0)
		buffer_add(name, s->columns[at].name);
	else
		buffer_printf(name, "column%zu", at + 1);
}

static int read_rows(struct sheet *s)
{
	bool lone = s->numeric_count == 1 && s->text_count == 0, named = false;
	struct span rest = s->body, line;
	uint64_t n = s->first_line;
	struct cells row;
	double value;

	while (next_row(&rest, &line, &n)) {
		if (span_equal(line, s->heading))
			continue;
		if (count_numbers(line, s->separator) == 0) {
			feed_skip_line(s->feed, n, "it is not a row of numbers", line);
			continue;
		}
		cells_split(&row, line, s->separator);
		if (is_word(row.at[0], "total") || is_word(row.at[0], "average")) {
			diag_warn(s->feed->diag, "%s:%" PRIu64 ": taken for a summary: %.*s",
				  s->feed->file, n, SPAN_SHOWN(line));
			continue;
		}
		for (size_t i = 0; i < row.count; i++) {
			const struct series *column = &s->columns[i];

			if (is_text(column) || row.at[i].len == 0)
				continue;
			if (!cell_number(row.at[i], s->mark, &value)) {
				feed_skip_line(s->feed, n, "it is not a number", row.at[i]);
				continue;
			}
			if (!lone || !named)
				set_name(s, &row, i);
			if (lone && !named)
				feed_name_is_lone(s->feed);
			named = true;
			if (feed_add(s->feed, value / column->divisor, column->unit) < 0)
				return -1;
		}
	}
	return 0;
}

static int read_content(struct result_feed *feed, struct span content)
{
	struct sheet s = { .feed = feed, .separator = choose_separator(content) };
	uint64_t heading_line;
	int rc = -1;

	if (!s.separator)
		return diag_set(feed->diag, "not columns of numbers");
	heading_line = find_body(&s, content);
	if (settle_commas(&s) == 0 && survey(&s) == 0 && name_columns(&s, heading_line) == 0)
		rc = read_rows(&s);
	strtab_free(&s.names);
	return rc;
}

static bool recognise(struct span head)
{
	struct span start = span_trim(head);

	return !span_starts(start, SPAN("{")) && !span_starts(start, SPAN("[")) &&
	       !span_contains(head, SPAN("\": [")) && choose_separator(head) != 0;
}

const struct format columns_format = {
	.name = "columns",
	.recognise = recognise,
	.read_results = read_content,
};
