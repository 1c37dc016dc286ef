#include "symbol/rename.h"

#include "base/pattern.h"
#include "symbol/demangle.h"
#include "symbol/word.h"

/* Returns 1 with the bucket of the first rule that matches either spelling, else 0, or -1. */
static int find_bucket(struct renamer *r, struct span symbol, struct span readable,
		       struct span *bucket, struct diag *diag)
{
	const struct name_map *map = r->options.map;
	int rc = vec_resize(&r->patterns, map->rules.len, diag);

	for (size_t i = 0; rc == 0 && i < map->rules.len; i++) {
		struct pattern **pattern = &r->patterns.at[i];

		if (!*pattern &&
		    !(*pattern = pattern_compile(map->rules.at[i].pattern, PATTERN_ANYWHERE, diag)))
			return -1;
		rc = pattern_match(*pattern, readable, diag);
		if (rc == 0 && !span_equal(symbol, readable))
			rc = pattern_match(*pattern, symbol, diag);
		*bucket = map->rules.at[i].bucket;
	}
	return rc;
}

/* c++filt and gdb write a clone as "f(int) [clone .isra.0] [clone .cold]". */
static struct span without_clone_marks(struct span symbol)
{
	struct span before, mark;

	while (span_ends(symbol, SPAN("]")) && span_cut_last(symbol, '[', &before, &mark) &&
	       span_starts(mark, SPAN("clone .")) && span_trim(before).len > 0)
		symbol.len = before.len - span_ends(before, SPAN(" "));
	return demangle_stem(symbol);
}

static void add_readable(struct buffer *out, struct span stem, bool with_parameters)
{
	/* Mach-O puts an underscore before every symbol. */
	size_t extra = span_starts(stem, SPAN("__"));
	size_t used = demangle_append(out, span_from(stem, extra), with_parameters);

	buffer_add(out, span_from(stem, used > 0 ? extra + used : 0));
}

static struct span added_since(const struct buffer *out, size_t start)
{
	return span_from(buffer_span(out), start);
}

/* Replaces the readable form of stem, in *out from start on, if the map has a better one. */
static int apply_map(struct renamer *r, struct span stem, struct buffer *out, size_t start,
		     struct diag *diag)
{
	struct span readable = added_since(out, start), name;
	const struct name_map *map = r->options.map;
	int result = RENAME_MAPPED, rc;

	if (!name_map_find(map, stem, &name) && !name_map_find(map, readable, &name)) {
		if ((rc = find_bucket(r, stem, readable, &name, diag)) <= 0)
			return rc;
		result = RENAME_BUCKET;
	}
	out->len = start;
	buffer_add(out, name);
	return result;
}

int rename_symbol(struct renamer *r, struct span symbol, struct buffer *out, struct diag *diag)
{
	struct span stem = without_clone_marks(symbol), name;
	size_t start = out->len;
	int result;

	if (name_map_find(r->options.map, symbol, &name)) {
		buffer_add(out, name);
		return RENAME_MAPPED;
	}
	add_readable(out, stem, r->options.with_parameters);
	result = apply_map(r, stem, out, start, diag);
	if (r->options.keep_clones && result != RENAME_BUCKET)
		buffer_add(out, span_from(symbol, stem.len));
	if (result == RENAME_KEPT && !span_equal(added_since(out, start), symbol))
		return RENAME_TIDIED;
	return result;
}

/* An offset, a symbol version or "@plt", a source position, or a note in brackets. */
static bool is_decoration(struct span text)
{
	return span_starts(text, SPAN("+")) || span_starts(text, SPAN("@")) ||
	       span_starts(text, SPAN(" (")) || span_starts(text, SPAN(" [")) ||
	       (span_starts(text, SPAN(":")) && !span_starts(text, SPAN("::")) &&
		ascii_is_digit(text.ptr[text.len - 1]));
}

static struct span symbol_in_frame(struct span frame)
{
	struct span module, stem;
	size_t word;

	if (frame.len > 4 && span_starts(span_from(frame, frame.len - 4), SPAN("_[")) &&
	    span_ends(frame, SPAN("]")))
		frame.len -= 4;
	span_cut(frame, '`', &module, &frame);
	stem = without_clone_marks(frame);
	word = word_length(stem);
	if (word > 0 && is_decoration(span_from(stem, word)))
		frame.len = word;
	return frame;
}

int rename_frame(struct renamer *r, struct span frame, struct buffer *out, struct diag *diag)
{
	struct span symbol = symbol_in_frame(frame), name;
	size_t start = out->len, before = (size_t)(symbol.ptr - frame.ptr);
	int result;

	if (symbol.len == frame.len || symbol.len == 0 ||
	    name_map_find(r->options.map, frame, &name))
		return rename_symbol(r, frame, out, diag);
	buffer_add(out, span_head(frame, before));
	result = rename_symbol(r, symbol, out, diag);
	if (result == RENAME_BUCKET) {
		/* A bucket is one frame, whatever the module or the offset. */
		out->len = start;
		return rename_symbol(r, symbol, out, diag);
	}
	buffer_add(out, span_from(frame, before + symbol.len));
	if (result < 0 || result == RENAME_MAPPED)
		return result;
	/* A rule may be about the decoration, as one for all of a module or of the kernel is. */
	switch (find_bucket(r, frame, added_since(out, start), &name, diag)) {
	case 0:
		return result;
	case 1:
		out->len = start;
		buffer_add(out, name);
		return RENAME_BUCKET;
	default:
		return -1;
	}
}

int rename_function(struct renamer *r, struct span name, struct span linkage, struct buffer *out,
		    struct diag *diag)
{
	size_t start = out->len;
	int by_name = rename_frame(r, name, out, diag), by_linkage;

	if (by_name < 0 || linkage.len == 0)
		return by_name;
	out->len = start;
	by_linkage = rename_symbol(r, linkage, out, diag);
	if (by_linkage < 0 || by_linkage >= MAX(by_name, RENAME_BUCKET) ||
	    (r->options.with_parameters && by_name < RENAME_BUCKET &&
	     span_starts(linkage, SPAN("_Z")) && by_linkage == RENAME_TIDIED))
		return by_linkage;
	out->len = start;
	return rename_frame(r, name, out, diag);
}

void renamer_free(struct renamer *r)
{
	for (size_t i = 0; i < r->patterns.len; i++)
		pattern_free(r->patterns.at[i]);
	vec_free(&r->patterns);
	free(r->cache);
	buffer_free(&r->remembered);
}
