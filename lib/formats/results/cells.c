#include "formats/results/cells.h"

#include "base/utf8.h"
#include "formats/results/feed.h"

static struct span take_cell(struct span *line, char separator)
{
	struct span cell = span_head(*line, 0);
	bool quoted = false;

	for (; cell.len < line->len; cell.len++) {
		char c = cell.ptr[cell.len];

		quoted ^= c == '"';
		if (!quoted && (c == separator || (separator == ' ' && c == '\t')))
			break;
	}
	*line = span_from(*line, MIN(cell.len + 1, line->len));
	cell = span_trim(cell);
	if (cell.len >= 2 && cell.ptr[0] == '"' && span_ends(cell, SPAN("\"")))
		cell = span_trim((struct span){ cell.ptr + 1, cell.len - 2 });
	return cell;
}

void cells_split(struct cells *out, struct span line, char separator)
{
	size_t count = 0;

	out->count = 0;
	out->overflowed = false;
	while (line.len > 0 && !out->overflowed) {
		struct span cell = take_cell(&line, separator);

		if (cell.len == 0 && separator == ' ')
			continue;
		if (count == MAX_CELLS) {
			out->overflowed = cell.len > 0;
			continue;
		}
		out->at[count++] = cell;
		if (cell.len > 0)
			out->count = count;
	}
}

static bool is_grouping(uint32_t c, char mark)
{
	enum { NO_BREAK_SPACE = 0xa0, NARROW_NO_BREAK_SPACE = 0x202f, APOSTROPHE = 0x2019 };

	return c == (mark == '.' ? ',' : '.') || c == '\'' || c == APOSTROPHE ||
	       c == NO_BREAK_SPACE || c == NARROW_NO_BREAK_SPACE;
}

static size_t leading_digits(struct span text)
{
	size_t count = 0;

	while (count < text.len && ascii_is_digit(text.ptr[count]))
		count++;
	return count;
}

bool cell_number(struct span cell, char mark, double *out)
{
	char plain[64];
	size_t sign = cell.len > 0 && (cell.ptr[0] == '-' || cell.ptr[0] == '+');
	size_t digits = leading_digits(span_from(cell, sign)), len = sign + digits;
	struct span rest = span_from(cell, len);

	if (cell.len > sizeof plain)
		return false;
	memcpy(plain, cell.ptr, len);
	while (digits >= 1 && digits <= 3 && cell.ptr[sign] != '0' && rest.len > 0) {
		struct span group = rest;

		if (!is_grouping(utf8_next(&group), mark) || leading_digits(group) != 3)
			break;
		memcpy(plain + len, group.ptr, 3);
		len += 3;
		rest = span_from(group, 3);
	}
	memcpy(plain + len, rest.ptr, rest.len);
	return decimal_parse((struct span){ plain, len + rest.len }, mark, out);
}

bool cell_is_number(struct span cell)
{
	double value;

	return cell_number(cell, '.', &value) || cell_number(cell, ',', &value);
}

bool cell_is_time(struct span cell)
{
	size_t len = cell.len;

	while (len > 0 && !ascii_is_digit(cell.ptr[len - 1]))
		len--;
	return units_per_second(span_trim(span_from(cell, len))) > 0 &&
	       cell_is_number(span_head(cell, len));
}
