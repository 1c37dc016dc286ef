#include "symbol/tidy.h"

#include "base/simd.h"
#include "base/util.h"

static bool is_hex_digit(char c)
{
	return ascii_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static bool is_word_byte(char c)
{
	return ascii_is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static struct span without_final_hex(struct span text)
{
	/* Their number varies too much for a branch to foresee. */
	if (text.len >= SIMD_WIDTH) {
		uint32_t hex = simd_hex_mask(simd_load(text.ptr + text.len - SIMD_WIDTH));

		text.len -= (size_t)__builtin_clz(~(hex << SIMD_WIDTH));
	}
	while (text.len > 0 && is_hex_digit(text.ptr[text.len - 1]))
		text.len--;
	return text;
}

struct span tidy_drop_offset(struct span symbol)
{
	struct span stem = without_final_hex(symbol), mark = SPAN("+0x");

	if (stem.len < symbol.len && stem.len > mark.len && span_ends(stem, mark))
		return span_head(stem, stem.len - mark.len);
	return symbol;
}

/* The length of the longest of the prefixes, which come longest first, that text has. */
static size_t prefix_length(struct span text, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (span_starts(text, span_of(prefixes[i])))
			return strlen(prefixes[i]);
	return 0;
}

/* A word, with the brackets that belong to it if it is "operator". */
static size_t word_length(struct span text)
{
	static const char *const signs[] = { "<=>", "()", "<<", ">>", "->", "<", ">" };
	size_t len = 0;

	while (len < text.len && is_word_byte(text.ptr[len]))
		len++;
	if (span_equal(span_head(text, len), SPAN("operator")))
		len += prefix_length(span_from(text, len), signs, COUNT_OF(signs));
	return len;
}

/* From an opening parenthesis up to and with its partner, or else to the end. */
static size_t group_length(struct span text)
{
	size_t depth = 0;

	for (size_t i = 0; i < text.len; i++) {
		depth += text.ptr[i] == '(';
		if (text.ptr[i] == ')' && --depth == 0)
			return i + 1;
	}
	return text.len;
}

/* Whether parentheses outside all brackets, with this text around them, hold the arguments. */
static bool is_argument_list(struct span before, struct span after)
{
	static const char *const qualifiers[] = { " volatile", " const", " &&", " &" };
	size_t len;

	if (before.len == 0 || span_ends(before, SPAN(".")) || span_ends(before, SPAN("/")) ||
	    span_ends(span_trim(before), SPAN("decltype")))
		return false;
	while ((len = prefix_length(after, qualifiers, COUNT_OF(qualifiers))) > 0)
		after = span_from(after, len);
	return !span_starts(after, SPAN("::"));
}

struct span tidy_drop_arguments(struct span symbol)
{
	size_t depth = 0, step;

	symbol = span_trim(symbol);
	if (!memchr(symbol.ptr, '(', symbol.len))
		return symbol;
	for (size_t at = 0; at < symbol.len; at += step) {
		struct span rest = span_from(symbol, at);
		char c = rest.ptr[0];

		step = 1;
		if (is_word_byte(c)) {
			step = word_length(rest);
		} else if (c == '(') {
			step = group_length(rest);
			if (depth == 0 &&
			    is_argument_list(span_head(symbol, at), span_from(rest, step)))
				return span_trim(span_head(symbol, at));
		} else if (span_starts(rest, SPAN("->"))) {
			step = 2;
		} else if (c == '<' || c == '[' || c == '{') {
			depth++;
		} else if (depth > 0 && (c == '>' || c == ']' || c == '}')) {
			depth--;
		}
	}
	return symbol;
}

/* Legacy Rust symbols end in "::h" and sixteen digits. */
static bool drop_rust_hash(struct span *symbol)
{
	struct span stem = without_final_hex(*symbol), mark = SPAN("::h");

	if (symbol->len - stem.len != 16 || stem.len <= mark.len || !span_ends(stem, mark))
		return false;
	symbol->len = stem.len - mark.len;
	return true;
}

/* The character that "$code$" stands for, or 0. */
static char rust_escape(struct span code)
{
	static const char *const named[] = {
		"@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C"
	};
	uint64_t value;

	for (size_t i = 0; i < COUNT_OF(named); i++)
		if (span_equal(code, span_of(named[i] + 1)))
			return named[i][0];
	if (span_starts(code, SPAN("u")) && span_hex_to_u64(span_from(code, 1), &value) &&
	    value >= ' ' && value <= '~')
		return (char)value;
	return 0;
}

/* libiberty reads only whole mangled names; these have lost their length prefixes. */
static void add_rust_path(struct buffer *out, struct span path)
{
	if (span_starts(path, SPAN("_$")))
		path = span_from(path, 1);
	while (path.len > 0) {
		struct span code, rest;
		char meant = 0;

		if (path.ptr[0] == '$' && span_cut(span_from(path, 1), '$', &code, &rest))
			meant = rust_escape(code);
		if (meant) {
			buffer_add_char(out, meant);
			path = rest;
		} else if (span_starts(path, SPAN(".."))) {
			buffer_add(out, SPAN("::"));
			path = span_from(path, 2);
		} else {
			buffer_add_char(out, path.ptr[0]);
			path = span_from(path, 1);
		}
	}
}

/* As in "Ljava/io/File;::open". */
static bool is_java_descriptor(struct span name)
{
	return span_starts(name, SPAN("L")) &&
	       span_starts(span_from(name, word_length(name)), SPAN("/"));
}

void tidy_symbol(struct buffer *out, struct span symbol)
{
	symbol = tidy_drop_offset(span_trim(symbol));
	if (drop_rust_hash(&symbol)) {
		add_rust_path(out, symbol);
		return;
	}
	symbol = tidy_drop_arguments(symbol);
	buffer_add(out, span_from(symbol, is_java_descriptor(symbol)));
}
