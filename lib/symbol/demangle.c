#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/util.h"

struct printer {
	struct buffer *out;
	size_t start;
	jmp_buf too_long;
};

bool demangle_applies(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Back references let a short symbol stand for a name of any length. */
static void print_piece(const char *text, size_t len, void *context)
{
	struct printer *printer = context;

	if (len > 0) /* an empty Rust identifier comes as NULL */
		buffer_add(printer->out, (struct span){ text, len });
	if (printer->out->failed || printer->out->len - printer->start > DEMANGLE_MAX_NAME)
		longjmp(printer->too_long, 1);
}

static bool print_name(struct printer *printer, const char *symbol, bool is_rust, int options)
{
	if (setjmp(printer->too_long))
		return false;
	return is_rust ? rust_demangle_callback(symbol, options, print_piece, printer)
		       : cplus_demangle_v3_callback(symbol, options, print_piece, printer);
}

/* A legacy Rust symbol looks like C++, but may hold dots and ends in a hash. 0 for any other. */
static size_t legacy_rust_length(struct span symbol)
{
	const size_t tail = sizeof "17h0123456789abcdefE" - 1;
	struct span suffix;

	do {
		if (symbol.len > tail && span_ends(symbol, SPAN("E")) &&
		    span_starts(span_from(symbol, symbol.len - tail), SPAN("17h")))
			return symbol.len;
	} while (span_cut_last(symbol, '.', &symbol, &suffix));
	return 0;
}

/*
 * Most C++ symbols are only identifiers, perhaps with a constructor or destructor last, as in
 * "_ZN4llvm5Value4dumpEv". Copying those is several times quicker than building their tree.
 */
static bool append_plain_name(struct buffer *out, struct span symbol)
{
	const char *at = symbol.ptr + 3, *end = symbol.ptr + symbol.len;
	struct span last = SPAN("");
	size_t start = out->len;

	if (!span_starts(symbol, SPAN("_ZN")))
		return false;
	at += at < end && *at == 'K';
	while (at < end && *at > '0' && *at <= '9') {
		size_t len = 0;

		while (at < end && ascii_is_digit(*at) && len < symbol.len)
			len = len * 10 + (size_t)(*at++ - '0');
		if (len >= (size_t)(end - at) ||
		    span_starts((struct span){ at, len }, SPAN("_GLOBAL_"))) {
			at = end;
			break;
		}
		if (last.len > 0)
			buffer_add(out, SPAN("::"));
		last = (struct span){ at, len };
		buffer_add(out, last);
		at += len;
	}
	if (last.len > 0 && end - at > 2 && (*at == 'C' || *at == 'D') &&
	    (at[1] == '1' || at[1] == '2')) {
		buffer_add(out, *at == 'C' ? SPAN("::") : SPAN("::~"));
		buffer_add(out, last);
		at += 2;
	}
	if (last.len > 0 && at < end && *at == 'E')
		return true;
	out->len = start;
	return false;
}

static bool append_name(struct buffer *out, struct span symbol, bool is_rust, int options)
{
	char text[DEMANGLE_MAX_SYMBOL + 1];
	struct printer printer;

	printer.out = out;
	printer.start = out->len;
	memcpy(text, symbol.ptr, symbol.len);
	text[symbol.len] = '\0';
	if (print_name(&printer, text, is_rust, options) && out->len > printer.start)
		return true;
	out->len = printer.start;
	return false;
}

size_t demangle_append(struct buffer *out, struct span symbol, bool with_parameters)
{
	/* libiberty's own limit refuses C++ symbols past 1 KiB, which templates often are. */
	int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (with_parameters ? DMGL_PARAMS : 0);
	struct span suffix;
	size_t legacy;
	bool is_rust;

	if (symbol.len < 3 || symbol.len > DEMANGLE_MAX_SYMBOL || !demangle_applies(symbol.ptr))
		return 0;
	legacy = legacy_rust_length(symbol);
	if (legacy > 0 && append_name(out, span_head(symbol, legacy), true, 0))
		return legacy;
	span_cut(symbol, '.', &symbol, &suffix);
	if (!with_parameters && append_plain_name(out, symbol))
		return symbol.len;
	is_rust = symbol.ptr[1] == 'R';
	return append_name(out, symbol, is_rust, is_rust ? 0 : options) ? symbol.len : 0;
}

const char *demangle_into(struct arena *arena, const char *symbol, const char *plain,
			  struct diag *diag)
{
	struct buffer name = { 0 };

	if (demangle_append(&name, span_of(symbol), false) > 0)
		plain = arena_copy(arena, buffer_span(&name), diag);
	if (buffer_check(&name, diag) < 0)
		plain = NULL;
	buffer_free(&name);
	return plain;
}

const char *demangle_symbol(struct arena *arena, const char *symbol, struct diag *diag)
{
	const char *suffix = strchr(symbol, '@');

	if (!suffix || !demangle_applies(symbol))
		return demangle_into(arena, symbol, symbol, diag);
	const char *stem = arena_copy(arena, (struct span){ symbol, suffix - symbol }, diag);
	const char *name = stem ? demangle_into(arena, stem, stem, diag) : NULL;
	char *joined = name ? arena_array(arena, strlen(name) + strlen(suffix) + 1, 1, diag) : NULL;

	if (joined)
		stpcpy(stpcpy(joined, name), suffix);
	return joined;
}

static bool is_clone_word(struct span text, bool numbered)
{
	/* The last ones are also ordinary names, but for the number after them. */
	static const char *const words[] = { "cold",	    "warm",	  "isra",    "constprop",
					     "lto_priv",    "localalias", "argprom", "argelim",
					     "__uniq",	    "__part",	  "part",    "llvm",
					     "specialized", "clone" };

	for (size_t i = 0; i < COUNT_OF(words) - (numbered ? 0 : 4); i++)
		if (span_equal(text, span_of(words[i])))
			return true;
	return false;
}

/* rustc has written the one after .llvm in upper-case hexadecimal. */
static bool is_clone_number(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!ascii_is_digit(text.ptr[i]) &&
		    (text.len < 8 || text.ptr[i] < 'A' || text.ptr[i] > 'F'))
			return false;
	return text.len > 0;
}

struct span demangle_stem(struct span symbol)
{
	struct span rest = symbol, part;
	bool numbered = false;

	/* Not every dot starts a suffix: Go, Java and legacy Rust names are full of them. */
	while (span_cut_last(rest, '.', &rest, &part) && rest.len > 0) {
		if (is_clone_word(part, numbered))
			symbol = rest;
		else if (!is_clone_number(part))
			break;
		numbered = symbol.len > rest.len;
	}
	return symbol;
}
