#include "palette.h"

#include <math.h>

#include "base/hash.h"
#include "base/util.h"

const char *const palette_names[] = {
	"hot",	  "mem",    "io",     "red",   "green", "blue", "aqua", "yellow",
	"purple", "orange", "wakeup", "chain", "java",	"js",	"perl", NULL,
};

/* All are light enough for black text. */
static const struct gradient ranges[] = {
	[PALETTE_HOT] = { 0xee5533, 0xfad348 },	   [PALETTE_MEM] = { 0x4cc552, 0x52dcc8 },
	[PALETTE_IO] = { 0x8690e2, 0xaac4f6 },	   [PALETTE_RED] = { 0xe85c58, 0xfa948a },
	[PALETTE_GREEN] = { 0x52bf58, 0x94e888 },  [PALETTE_BLUE] = { 0x6c96ea, 0xa2c2fc },
	[PALETTE_AQUA] = { 0x48bcc4, 0x8ee4e0 },   [PALETTE_YELLOW] = { 0xd2be3c, 0xf2e670 },
	[PALETTE_PURPLE] = { 0xb874d8, 0xdea6f2 }, [PALETTE_ORANGE] = { 0xe4862a, 0xfcb258 },
};

enum { BACK_YELLOW, BACK_BLUE, BACK_GREEN, BACK_GREY };

static const struct {
	const char *name;
	struct gradient colors;
} backgrounds[] = {
	[BACK_YELLOW] = { "yellow", { 0xfbfaf5, 0xf7f1d2 } },
	[BACK_BLUE] = { "blue", { 0xf8f9fc, 0xe1e8fa } },
	[BACK_GREEN] = { "green", { 0xf7fbf7, 0xdff4e1 } },
	[BACK_GREY] = { "grey", { 0xfafafa, 0xeaeaea } },
	{ "gray", { 0xfafafa, 0xeaeaea } },
};

enum mark palette_take_mark(struct span *name)
{
	struct span suffix = span_from(*name, name->len > 4 ? name->len - 4 : name->len);

	if (!span_starts(suffix, SPAN("_[")) || suffix.ptr[3] != ']' ||
	    !span_contains(SPAN("kjiw"), (struct span){ suffix.ptr + 2, 1 }))
		return MARK_NONE;
	name->len -= suffix.len;
	return (enum mark)suffix.ptr[2];
}

static uint32_t blend(struct gradient range, double part, double brightness)
{
	uint32_t color = 0;

	for (int shift = 0; shift < 24; shift += 8) {
		double from = range.top >> shift & 0xff, to = range.bottom >> shift & 0xff;

		color |= (uint32_t)((from + (to - from) * part) * brightness) << shift;
	}
	return color;
}

static bool is_java(struct span name)
{
	static const char *const roots[] = { "java", "javax", "jdk", "sun",
					     "com",  "org",   "net", "io" };

	name = span_from(name, span_starts(name, SPAN("L")));
	for (size_t i = 0; i < COUNT_OF(roots); i++) {
		struct span root = span_of(roots[i]);

		if (name.len > root.len && span_starts(name, root) &&
		    (name.ptr[root.len] == '/' || name.ptr[root.len] == '.'))
			return true;
	}
	return span_contains(name, SPAN(":::"));
}

static enum palette hue_of_mark(enum mark mark)
{
	return mark == MARK_KERNEL ? PALETTE_ORANGE
	       : mark == MARK_JIT  ? PALETTE_GREEN
				   : PALETTE_AQUA;
}

/* The language's own code is green, C++ yellow and other native code red. */
static enum palette hue_in_language(enum palette language, struct span name, enum mark mark)
{
	if (mark != MARK_NONE)
		return hue_of_mark(mark);
	if (language == PALETTE_JAVA && is_java(name))
		return PALETTE_GREEN;
	if (span_contains(name, SPAN("::")))
		return PALETTE_YELLOW;
	if (language == PALETTE_JS && span_contains(name, SPAN(":")) &&
	    !span_contains(name, SPAN(".js")))
		return PALETTE_AQUA;
	if ((language == PALETTE_JS && span_contains(name, SPAN(".js"))) ||
	    (language == PALETTE_PERL &&
	     (span_contains(name, SPAN("Perl")) || span_contains(name, SPAN(".pl")))))
		return PALETTE_GREEN;
	return PALETTE_RED;
}

uint32_t palette_color(enum palette palette, struct span name, enum mark mark, uint64_t seed)
{
	uint64_t hash = hash_u64(hash_bytes(name) ^ seed);

	if (span_equal(name, SPAN("-")) || span_equal(name, SPAN("--")))
		return 0xb4b4b4;
	if (palette == PALETTE_WAKEUP || palette == PALETTE_CHAIN)
		palette = palette == PALETTE_WAKEUP || mark == MARK_WAKER ? PALETTE_AQUA
									  : PALETTE_BLUE;
	else if (palette >= PALETTE_JAVA)
		palette = hue_in_language(palette, name, mark);
	else if (palette == PALETTE_HOT && mark != MARK_NONE)
		palette = hue_of_mark(mark);
	return blend(ranges[palette], (double)(hash >> 56) / 255,
		     1 - (double)(hash >> 48 & 0xff) / 255 * 0.07);
}

uint32_t palette_change_color(double change)
{
	static const struct gradient more = { 0xfcdcd8, 0xf44a40 }, less = { 0xdce4fc, 0x5580f4 };

	return change == 0 ? 0xe2e2e2 : blend(change > 0 ? more : less, MIN(fabs(change), 1), 1);
}

struct gradient palette_background(enum palette palette)
{
	if (palette == PALETTE_MEM)
		return backgrounds[BACK_GREEN].colors;
	if (palette == PALETTE_IO || palette == PALETTE_WAKEUP || palette == PALETTE_CHAIN)
		return backgrounds[BACK_BLUE].colors;
	return backgrounds[palette == PALETTE_HOT || palette >= PALETTE_JAVA ? BACK_YELLOW
									     : BACK_GREY]
		.colors;
}

bool palette_parse_background(struct span text, struct gradient *out)
{
	uint64_t color;

	for (size_t i = 0; i < COUNT_OF(backgrounds); i++)
		if (span_equal(text, span_of(backgrounds[i].name))) {
			*out = backgrounds[i].colors;
			return true;
		}
	if (text.len != 7 || text.ptr[0] != '#' || !span_hex_to_u64(span_from(text, 1), &color))
		return false;
	out->top = out->bottom = (uint32_t)color;
	return true;
}

bool palette_is_dark(uint32_t color)
{
	return (color >> 16) * 3 + (color >> 8 & 0xff) * 6 + (color & 0xff) < 1200;
}
