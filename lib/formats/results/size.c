/* What size(1) prints: a line for each file (Berkeley and GNU), or for each section (-A). */
#include "base/strtab.h"
#include "formats/results/cells.h"
#include "formats/results/feed.h"
#include "symbol/elf_sizes.h"

enum style { STYLE_NONE, STYLE_BERKELEY, STYLE_GNU, STYLE_SECTIONS };
enum { AS_WRITTEN = ' ' }; /* in place of a spreadsheet's separator */

struct size_entry {
	uint32_t file, part; /* ids in the listing's tables */
	uint64_t bytes;
};

struct listing {
	struct result_feed *feed;
	struct strtab files, parts, units;
	struct buffer joined;
	VEC(struct size_entry) entries;
	uint32_t file;	   /* the one being read, or NO_ID between tables of sections */
	size_t file_start; /* its first entry */
};

static bool has_words(struct span line, const char *words)
{
	struct span wanted = span_of(words), want, got;

	while (next_word(&wanted, &want))
		if (!next_word(&line, &got) || !span_equal(got, want))
			return false;
	return true;
}

static enum style style_of_heading(struct span line)
{
	if (line.len > 0 && ascii_is_digit(line.ptr[0]))
		return STYLE_NONE;
	if (has_words(line, "text data bss total filename"))
		return STYLE_GNU;
	if (has_words(line, "text data bss dec hex") || has_words(line, "text data bss oct hex"))
		return STYLE_BERKELEY;
	return has_words(line, "section size addr") ? STYLE_SECTIONS : STYLE_NONE;
}

/* The line as size wrote it, from the cells that a spreadsheet made of it. */
static struct span join_cells(struct span line, char separator, struct buffer *joined)
{
	struct cells cells;

	if (separator == AS_WRITTEN)
		return span_trim(line);
	cells_split(&cells, line, separator);
	joined->len = 0;
	for (size_t i = 0; i < cells.count; i++) {
		buffer_add(joined, cells.at[i]);
		buffer_add_char(joined, ' ');
	}
	return span_trim(buffer_span(joined));
}

/* The one under which an early line is a heading, or 0. */
static char find_separator(struct span content)
{
	static const char separators[] = { AS_WRITTEN, '\t', ',', ';' };
	enum { MAX_NOISE = 20, MAX_HEADING = 1024 };
	struct buffer joined = { 0 };
	struct span line;
	char found = 0;

	for (int n = 0; !found && n < MAX_NOISE && next_line(&content, &line); n++) {
		line.len = MIN(line.len, MAX_HEADING);
		for (size_t i = 0; !found && i < sizeof separators; i++)
			if (style_of_heading(join_cells(line, separators[i], &joined)) !=
			    STYLE_NONE)
				found = separators[i];
	}
	buffer_free(&joined);
	return found;
}

/* -x and -o give their numbers C's prefixes. */
static bool next_size(struct span *rest, uint64_t *out)
{
	struct span word;

	if (!next_word(rest, &word))
		return false;
	if (span_starts(word, SPAN("0x")))
		return span_hex_to_u64(span_from(word, 2), out);
	if (word.ptr[0] != '0')
		return span_to_u64(word, out);
	*out = 0;
	for (size_t i = 0; i < word.len; i++) {
		if (word.ptr[i] < '0' || word.ptr[i] > '7' || *out > UINT64_MAX / 8)
			return false;
		*out = *out * 8 + (uint64_t)(word.ptr[i] - '0');
	}
	return true;
}

/* "a.o (ex lib.a)" is lib.a/a.o. */
static int start_file(struct listing *l, struct span name)
{
	struct buffer *path = &l->feed->name;
	const char *ex = memmem(name.ptr, name.len, " (ex ", strlen(" (ex "));

	path->len = 0;
	if (ex && span_ends(name, SPAN(")"))) {
		struct span archive = span_from(name, ex + strlen(" (ex ") - name.ptr);

		buffer_add(path, span_head(archive, archive.len - 1));
		buffer_add_char(path, '/');
		name.len = ex - name.ptr;
	}
	buffer_add(path, span_trim(name));
	l->file_start = l->entries.len;
	return MIN(strtab_add(&l->files, buffer_span(path), &l->file, l->feed->diag), 0);
}

static int add_bytes(struct listing *l, uint64_t *sum, uint64_t bytes)
{
	if (__builtin_add_overflow(*sum, bytes, sum))
		return diag_set(l->feed->diag, "the sum of the sizes does not fit in 64 bits");
	return 0;
}

static int add_size(struct listing *l, struct span part, uint64_t bytes)
{
	enum { MAX_PARTS = 1000 };
	struct size_entry entry = { .file = l->file, .bytes = bytes };

	if (strtab_add(&l->parts, part, &entry.part, l->feed->diag) < 0)
		return -1;
	for (size_t i = l->file_start; i < l->entries.len; i++)
		if (l->entries.at[i].part == entry.part)
			return add_bytes(l, &l->entries.at[i].bytes, bytes);
	if (l->entries.len - l->file_start == MAX_PARTS)
		return diag_set(l->feed->diag, "a file has more than %d kinds of section",
				MAX_PARTS);
	return vec_push(&l->entries, entry, l->feed->diag);
}

/* Both return 1 for a line that is not understood. */
static int read_file_line(struct listing *l, struct span line, enum style style)
{
	uint64_t text, data, bss, total;
	struct span sum;

	if (!next_size(&line, &text) || !next_size(&line, &data) || !next_size(&line, &bss) ||
	    !next_word(&line, &sum) || (style == STYLE_BERKELEY && !next_word(&line, &sum)) ||
	    (line = span_trim(line)).len == 0)
		return 1;
	if (span_equal(line, SPAN("(TOTALS)")))
		return 0;
	total = text;
	if (add_bytes(l, &total, data) < 0 || add_bytes(l, &total, bss) < 0 ||
	    start_file(l, line) < 0 || add_size(l, SPAN("text"), text) < 0 ||
	    add_size(l, SPAN("data"), data) < 0 || add_size(l, SPAN("bss"), bss) < 0)
		return -1;
	return add_size(l, SPAN("total"), total);
}

static int read_section_line(struct listing *l, struct span line)
{
	struct span section;
	uint64_t bytes, address;
	int rc;

	if (span_ends(line, SPAN(":")))
		return l->file == NO_ID ? start_file(l, span_head(line, line.len - 1)) : 1;
	if (l->file == NO_ID || !next_word(&line, &section) || !next_size(&line, &bytes))
		return 1;
	if (!span_equal(section, SPAN("Total")))
		return next_size(&line, &address) ? add_size(l, section_family(section), bytes) : 1;
	rc = add_size(l, SPAN("sections"), bytes);
	l->file = NO_ID;
	return rc;
}

static int read_lines(struct listing *l, struct span content)
{
	enum style style = STYLE_SECTIONS;
	char separator = find_separator(content);
	struct span line;
	uint64_t n = 0;

	while (next_line(&content, &line)) {
		enum style heading;
		int rc;

		n++;
		line = separator ? join_cells(line, separator, &l->joined) : span_trim(line);
		if (buffer_check(&l->joined, l->feed->diag) < 0)
			return -1;
		heading = style_of_heading(line);
		if (heading != STYLE_NONE)
			style = heading;
		if (line.len == 0 || heading != STYLE_NONE)
			continue;
		rc = style == STYLE_SECTIONS ? read_section_line(l, line)
					     : read_file_line(l, line, style);
		if (rc < 0)
			return -1;
		if (rc > 0 && style == STYLE_SECTIONS && l->file != NO_ID)
			break;
		if (rc > 0)
			feed_skip_line(l->feed, n, "it is not a line of size", line);
	}
	if (style == STYLE_SECTIONS && l->file != NO_ID)
		return diag_line(l->feed->diag, l->feed->file, n,
				 "cut short or damaged: a section or the Total should be here");
	return 0;
}

/* The length of the directory that all the files share, so that old/a pairs with new/a. */
static size_t shared_directory(const struct strtab *files)
{
	struct span shared = strtab_count(files) > 0 ? strtab_get(files, 0) : SPAN("");

	for (uint32_t i = 1; i < strtab_count(files); i++) {
		struct span file = strtab_get(files, i);
		size_t same = 0;

		while (same < MIN(shared.len, file.len) && shared.ptr[same] == file.ptr[same])
			same++;
		shared.len = same;
	}
	return shared.len - span_basename(shared).len;
}

/* Gives each part its unit, under the same id. */
static int name_units(struct listing *l)
{
	struct result_feed *feed = l->feed;

	for (uint32_t part = 0, id; part < strtab_count(&l->parts); part++) {
		feed->unit.len = 0;
		buffer_add(&feed->unit, strtab_get(&l->parts, part));
		buffer_add(&feed->unit, SPAN("-bytes"));
		if (buffer_check(&feed->unit, feed->diag) < 0 ||
		    strtab_add(&l->units, buffer_span(&feed->unit), &id, feed->diag) < 0 ||
		    record_describe_size(feed->sink, buffer_span(&feed->unit), feed->diag) < 0)
			return -1;
	}
	return 0;
}

static int feed_entries(const struct listing *l)
{
	struct result_feed *feed = l->feed;
	size_t directory = shared_directory(&l->files);

	for (size_t i = 0; i < l->entries.len; i++) {
		const struct size_entry *entry = &l->entries.at[i];

		if (i == 0 || entry->file != entry[-1].file) {
			feed->name.len = 0;
			buffer_add(&feed->name,
				   span_from(strtab_get(&l->files, entry->file), directory));
			if (strtab_count(&l->files) == 1)
				feed_name_is_lone(feed);
		}
		if (feed_add(feed, (double)entry->bytes, strtab_get(&l->units, entry->part)) < 0)
			return -1;
	}
	return 0;
}

static int read_content(struct result_feed *feed, struct span content)
{
	struct listing l = { .feed = feed, .file = NO_ID };
	int rc = read_lines(&l, content) < 0 || name_units(&l) < 0 ? -1 : feed_entries(&l);

	strtab_free(&l.files);
	strtab_free(&l.parts);
	strtab_free(&l.units);
	vec_free(&l.entries);
	buffer_free(&l.joined);
	return rc;
}

static bool recognise(struct span head)
{
	return find_separator(head) != 0;
}

const struct format size_format = {
	.name = "size",
	.recognise = recognise,
	.read_results = read_content,
};
