#include "formats/perf_script/frame.h"

#include "symbol/tidy.h"

static bool drop_suffix(struct span *text, struct span suffix)
{
	if (!span_ends(*text, suffix))
		return false;
	text->len -= suffix.len;
	return true;
}

bool script_is_padded_address(struct script_word word)
{
	uint64_t address;

	/* At the start of a line, the blank taken for a separator may be padding. */
	return word.width + 1 >= SCRIPT_ADDRESS_WIDTH && span_hex_to_u64(word.text, &address);
}

/* The partner of the parenthesis that ends the text, if a blank precedes it. */
static const char *last_group(struct span text)
{
	size_t depth = 0;

	for (size_t i = text.len; i-- > 1;) {
		depth += text.ptr[i] == ')';
		if (text.ptr[i] == '(' && --depth == 0)
			return text.ptr[i - 1] == ' ' ? text.ptr + i - 1 : NULL;
	}
	return NULL;
}

/* The " (" before the module. Symbols and paths both hold parentheses, paired or not. */
static const char *module_start(struct span text)
{
	const char *at, *last = NULL, *first_path = NULL;
	struct span symbol, rest = text;

	while (span_cut(rest, '(', &symbol, &rest)) {
		if (!span_ends(symbol, SPAN(" ")))
			continue;
		at = rest.ptr - 2;
		symbol = span_head(text, (size_t)(at - text.ptr));
		if (tidy_drop_offset(symbol).len < symbol.len ||
		    span_equal(symbol, SPAN(" [unknown]")))
			return at;
		if (!first_path && span_starts(rest, SPAN("/")))
			first_path = at;
		last = at;
	}
	/* A JIT may put a script's path in a symbol, and perf's own name for it is plain. */
	if (first_path)
		return span_ends(text, SPAN(".map)")) ? last : first_path;
	at = last_group(text);
	return at ? at : last;
}

bool script_frame_parse(struct span line, bool has_modules, struct script_frame *out)
{
	struct script_word address = script_word(span_trim(line));
	struct span text = address.rest;
	const char *at;

	*out = (struct script_frame){ .module = SPAN("") };
	if (!span_hex_to_u64(address.text, &out->address))
		return false;
	out->inlined = drop_suffix(&text, SPAN(" (inlined)"));
	if (has_modules && !out->inlined && span_ends(text, SPAN(")")) &&
	    (at = module_start(text))) {
		size_t len = (size_t)(at - text.ptr);

		out->module = (struct span){ at + 2, text.len - len - 3 };
		text.len = len;
	}
	out->symbol = span_trim(text);
	return true;
}

bool script_is_trailer(struct span text)
{
	struct span word = script_word(text).text;

	return span_starts(word, SPAN("ABI:")) || span_equal(word, SPAN("insn:")) ||
	       span_equal(word, SPAN("ilen:")) || span_equal(word, SPAN("IPC:")) ||
	       span_contains(word, SPAN("/P/-/")) || span_contains(word, SPAN("/M/-/")) ||
	       span_contains(word, SPAN("/-/-/"));
}

struct span script_frame_find(struct span rest, bool has_modules)
{
	struct script_word word = script_word(rest);
	const char *start = NULL, *end = rest.ptr, *after_group = NULL;
	uint64_t address;

	if (has_modules && span_hex_to_u64(word.text, &address) && span_ends(rest, SPAN(")")))
		start = word.text.ptr;
	/* A data address, with its own symbol, comes first; a physical address comes last. */
	for (; word.text.len > 0 && !script_is_trailer(word.text); word = script_word(word.rest)) {
		if (script_is_padded_address(word)) {
			if (start && script_word(word.rest).text.len == 0 && after_group)
				break;
			start = word.text.ptr;
			after_group = NULL;
		}
		end = word.rest.ptr;
		if (end[-1] == ')')
			after_group = end;
	}
	if (has_modules && after_group)
		end = after_group;
	return start && end > start ? (struct span){ start, (size_t)(end - start) } : SPAN("");
}

bool script_source_parse(struct span line, struct script_source *out)
{
	struct span text = span_trim(line), file, place;
	uint64_t number;

	*out = (struct script_source){ .file = SPAN("") };
	if (!span_starts(line, SPAN("  ")) || text.ptr != line.ptr + 2)
		return false;
	out->inlined = drop_suffix(&text, SPAN(" (inlined)"));
	if (span_cut_last(text, '(', &file, &place) && span_starts(place, SPAN("discriminator ")))
		text = span_trim(file);
	/* Where it knows no line, perf prints "module[address]" or "symbol+offset". */
	if (drop_suffix(&text, SPAN("]")))
		return span_cut_last(text, '[', &file, &place) && span_hex_to_u64(place, &number);
	if (span_ends(text, SPAN(":?")) ||
	    (span_cut_last(text, '+', &file, &place) && span_to_u64(place, &number)))
		return true;
	if (!span_cut_last(text, ':', &file, &place) || !span_to_u64(place, &number) ||
	    number > UINT32_MAX)
		return false;
	if (!span_equal(file, SPAN("??"))) {
		out->file = file;
		out->line = (uint32_t)number;
	}
	return true;
}

enum module_kind script_module_kind(struct span path)
{
	static const char *const user_regions[] = { "[unknown]", "[vdso",     "[vsyscall]",
						    "[heap]",	 "[stack",    "[anon",
						    "[JIT",	 "[uprobes]", "[sigpage]",
						    "[vectors]" };
	struct span name = span_basename(path);

	if ((span_starts(name, SPAN("perf-")) && span_ends(name, SPAN(".map"))) ||
	    (span_starts(name, SPAN("jitted-")) && span_ends(name, SPAN(".so"))) ||
	    span_starts(path, SPAN("[JIT")))
		return MODULE_JIT;
	if (span_equal(name, SPAN("vmlinux")) || span_starts(name, SPAN("vmlinux-")) ||
	    span_ends(name, SPAN(".ko")) || span_contains(name, SPAN(".ko.")))
		return MODULE_KERNEL;
	for (size_t i = 0; i < COUNT_OF(user_regions); i++)
		if (span_starts(path, span_of(user_regions[i])))
			return MODULE_USER;
	return span_starts(path, SPAN("[")) ? MODULE_KERNEL : MODULE_USER;
}
