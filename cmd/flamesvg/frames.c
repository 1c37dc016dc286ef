/* The frames: each is a group of a tooltip, a rectangle and, if it fits, a label. */
#include <math.h>

#include "base/real.h"
#include "base/utf8.h"
#include "io/amount.h"
#include "io/escape.h"
#include "io/output.h"
#include "picture.h"

/* Shares of the full width are written as whole numbers of this many parts. */
#define PARTS 1e9
/* From here on, a character may be twice as wide as a Latin one. */
#define FIRST_WIDE 0x1100

struct painter {
	struct buffer *out;
	const struct picture *picture;
	unsigned top;
	struct buffer count_name; /* escaped, after a space; empty for times and sizes */
	real_vec changes;	  /* by node: what colours it in a differential picture */
	double largest_change;
	uint32_t waker_depth; /* frames deeper than this follow a "--" */
};

/* printf would take most of the time. */
static void add_pixels(struct buffer *out, struct span before, double pixels)
{
	uint64_t hundredths = (uint64_t)(pixels * 100 + 0.5);
	char fraction[] = { '.', (char)('0' + hundredths / 10 % 10),
			    (char)('0' + hundredths % 10) };

	buffer_add(out, before);
	buffer_add_u64(out, hundredths / 100);
	if (hundredths % 100 != 0)
		buffer_add(out, (struct span){ fraction, sizeof fraction });
}

static void add_color(struct buffer *out, uint32_t color)
{
	char digits[6];

	for (size_t i = sizeof digits; i > 0; i--, color >>= 4)
		digits[i - 1] = "0123456789abcdef"[color & 15];
	buffer_add(out, (struct span){ digits, sizeof digits });
}

/* As in "1,234.5". */
static void add_count(struct buffer *out, double count)
{
	char text[32];
	size_t at = sizeof text, digits = 0;
	uint64_t whole = (uint64_t)count;
	uint64_t scale = count < 1 ? 1000000000 : 1000;
	uint64_t fraction = (uint64_t)((count - (double)whole) * (double)scale + 0.5);

	whole += fraction / scale;
	fraction %= scale;
	do {
		if (digits++ % 3 == 0 && at < sizeof text)
			text[--at] = ',';
		text[--at] = (char)('0' + whole % 10);
	} while ((whole /= 10) > 0);
	buffer_add(out, (struct span){ text + at, sizeof text - at });
	if (fraction > 0)
		buffer_add_char(out, '.');
	for (; fraction > 0; fraction %= scale) {
		scale /= 10;
		buffer_add_char(out, (char)('0' + fraction / scale));
	}
}

static void add_amount(const struct painter *painter, double weight)
{
	const struct picture *p = painter->picture;

	weight *= p->style->factor;
	if (weight >= 0x1p63)
		buffer_printf(painter->out, "%.6g", weight);
	else if (painter->count_name.len > 0)
		add_count(painter->out, weight);
	else
		amount_add(painter->out, real_round(weight), p->weights->unit);
}

static void add_share(const struct painter *painter, double weight)
{
	double share = MIN(weight / painter->picture->whole, 1e6);

	amount_add_percent(painter->out, (int64_t)(share * 1e12 + 0.5), (int64_t)1e12);
}

static void add_change(const struct painter *painter, struct span before, double change)
{
	buffer_add(painter->out, before);
	buffer_add_char(painter->out, change < 0 ? '-' : '+');
	add_share(painter, fabs(change));
}

static void add_tooltip(const struct painter *painter, struct span name, uint32_t node)
{
	const struct weights *w = painter->picture->weights;
	struct buffer *out = painter->out;

	escape_xml(out, name);
	buffer_add(out, SPAN(" ("));
	add_amount(painter, w->total.at[node]);
	buffer_add(out, buffer_span(&painter->count_name));
	buffer_add(out, SPAN(", "));
	add_share(painter, w->total.at[node]);
	if (w->before.len > 0) {
		buffer_add(out, SPAN("; was "));
		add_amount(painter, w->before.at[node]);
		add_change(painter, SPAN(", "), w->total.at[node] - w->before.at[node]);
		if (!painter->picture->stacks->reversed)
			add_change(painter, SPAN(", self "), painter->changes.at[node]);
	}
	buffer_add_char(out, ')');
}

/* As much of the name as fits in that many columns. viewer.js follows the same rule. */
static void add_label(struct buffer *out, struct span name, size_t columns)
{
	struct span rest = name;
	size_t used = 0, kept = 0;

	while (rest.len > 0 && used <= columns) {
		used += utf8_next(&rest) < FIRST_WIDE ? 1 : 2;
		if (used + 2 <= columns)
			kept = name.len - rest.len;
	}
	escape_xml(out, used <= columns ? name : span_head(name, kept));
	if (used > columns)
		buffer_add(out, SPAN(".."));
}

static enum mark recorded_mark(const struct stacks *s, uint32_t name)
{
	uint32_t origin = name < s->origins.len ? s->origins.at[name] : 0;

	if (origin & ORIGIN_JIT)
		return MARK_JIT;
	if (origin & ORIGIN_KERNEL && !(origin & ORIGIN_USER))
		return MARK_KERNEL;
	return origin != 0 && !(origin & ORIGIN_CALLED) ? MARK_INLINED : MARK_NONE;
}

/* Sets *name to what is shown. Boxes must come in the layout's order. */
static uint32_t choose_color(struct painter *painter, struct box box, struct span *name)
{
	const struct picture *p = painter->picture;
	uint32_t id = box.depth > 0 ? stacks_name(p->stacks, box.node) : 0;
	enum mark mark;

	*name = box.depth > 0 ? profile_string(&p->stacks->profile, id) : SPAN("all");
	mark = palette_take_mark(name);
	if (painter->changes.len > 0)
		return palette_change_color(painter->changes.at[box.node] /
					    painter->largest_change * (p->style->negated ? -1 : 1));
	if (box.depth <= painter->waker_depth)
		painter->waker_depth = span_equal(*name, SPAN("--")) ? box.depth : UINT32_MAX;
	else if (p->style->palette == PALETTE_CHAIN)
		mark = MARK_WAKER;
	if (mark == MARK_NONE && p->style->palette >= PALETTE_JAVA)
		mark = recorded_mark(p->stacks, id);
	return palette_color(p->style->palette, *name, mark, p->style->seed);
}

static void add_frame(struct painter *painter, struct box box)
{
	const struct picture *p = painter->picture;
	const struct style *style = p->style;
	struct buffer *out = painter->out;
	double start = box.start / p->whole, share = p->weights->total.at[box.node] / p->whole;
	double room = style->width - 2 * PICTURE_MARGIN, x = PICTURE_MARGIN + start * room;
	double columns = (share * room - PICTURE_INSET) / (style->font_size * style->font_width);
	unsigned row = style->inverted ? box.depth : p->layout->max_depth - box.depth;
	unsigned y = painter->top + row * style->row_height, height = style->row_height - 1;
	struct span name;
	uint32_t color = choose_color(painter, box, &name);

	buffer_add(out, SPAN("<g data-at=\""));
	buffer_add_u64(out, (uint64_t)(start * PARTS + 0.5));
	buffer_add_char(out, ' ');
	buffer_add_u64(out, MAX((uint64_t)(share * PARTS + 0.5), 1));
	buffer_add(out, SPAN("\"><title>"));
	add_tooltip(painter, name, box.node);
	add_pixels(out, SPAN("</title><rect x=\""), x);
	add_pixels(out, SPAN("\" y=\""), y);
	add_pixels(out, SPAN("\" width=\""), share * room);
	add_pixels(out, SPAN("\" height=\""), height);
	buffer_add(out, SPAN("\" fill=\"#"));
	add_color(out, color);
	buffer_add(out, SPAN("\"/>"));
	if (columns >= 3) {
		add_pixels(out, SPAN("<text x=\""), x + PICTURE_INSET);
		add_pixels(out, SPAN("\" y=\""), y + height / 2.0 + style->font_size * 0.35);
		buffer_add(out, SPAN("\">"));
		add_label(out, name, (size_t)columns);
		buffer_add(out, SPAN("</text>"));
	}
	buffer_add(out, SPAN("</g>\n"));
}

/* A frame's own change; reversed, its whole change, since all of that is the leaf's own. */
static int find_changes(struct painter *painter, struct diag *diag)
{
	const struct picture *p = painter->picture;
	const double *after = p->weights->total.at, *before = p->weights->before.at;
	real_vec *changes = &painter->changes;
	const double noise = p->whole * 1e-12;

	if (vec_resize(changes, p->weights->before.len, diag) < 0)
		return -1;
	for (uint32_t node = 0; node < changes->len; node++) {
		changes->at[node] = after[node] - before[node];
		if (node > 0 && !p->stacks->reversed && stacks_name(p->stacks, node) != NAME_OF_GAP)
			changes->at[p->stacks->tree.parents.at[node]] -= changes->at[node];
	}
	painter->largest_change = noise;
	for (size_t node = 0; node < changes->len; node++) {
		if (fabs(changes->at[node]) < noise)
			changes->at[node] = 0;
		painter->largest_change = MAX(painter->largest_change, fabs(changes->at[node]));
	}
	return 0;
}

static void name_counts(struct painter *painter)
{
	const struct picture *p = painter->picture;
	struct span unit = p->weights->unit;

	if (!p->style->count_name && amount_is_scaled(unit))
		return;
	if (unit.len == 0 || span_equal(unit, SPAN("count")))
		unit = p->weights->type;
	buffer_add_char(&painter->count_name, ' ');
	escape_xml(&painter->count_name,
		   p->style->count_name ? span_of(p->style->count_name) : unit);
}

int picture_write_frames(struct buffer *out, const struct picture *p, unsigned top,
			 struct diag *diag)
{
	struct painter painter = {
		.out = out, .picture = p, .top = top, .waker_depth = UINT32_MAX
	};
	size_t parentheses = 1;
	int rc;

	name_counts(&painter);
	rc = buffer_check(&painter.count_name, diag) < 0 ? -1 : find_changes(&painter, diag);
	/* The script finds where a name ends by counting these from the end of its tooltip. */
	for (size_t i = 0; i < painter.count_name.len; i++)
		parentheses += painter.count_name.at[i] == '(';
	buffer_printf(out, "<g id=\"frames\"%s data-parts=\"%.0f\" data-parentheses=\"%zu\">\n",
		      painter.changes.len > 0 ? " class=\"diff\"" : "", PARTS, parentheses);
	for (size_t i = 0; i < p->layout->boxes.len && rc == 0; i++) {
		add_frame(&painter, p->layout->boxes.at[i]);
		rc = p->streams ? output_flush_some(out, diag) : buffer_check(out, diag);
	}
	buffer_add(out, SPAN("</g>\n"));
	buffer_free(&painter.count_name);
	vec_free(&painter.changes);
	return rc;
}
