/* The document around the frames. Users' text goes only into XML text and attributes. */
#include <math.h>

#include "base/embed.h"
#include "io/escape.h"
#include "picture.h"

EMBED(flamesvg_viewer, "cmd/flamesvg/viewer.js");

static const char style_sheet[] =
	"<style>\n"
	"text { white-space: pre }\n"
	"#frames text { pointer-events: none }\n"
	".live #frames g, #controls text { cursor: pointer }\n"
	"#frames.diff rect { stroke: #fff; stroke-width: 0.7 }\n"
	"#frames g:hover rect { stroke: #000; stroke-width: 0.6 }\n"
	"#frames .caller { opacity: 0.55 }\n"
	"#frames .match rect { fill: #e25cf0 }\n"
	"#controls text:hover, #controls .on { text-decoration: underline }\n"
	"#frames .hidden, #controls .hidden { display: none }\n"
	"</style>\n";

static void add_attribute(struct buffer *out, const char *name, struct span value)
{
	buffer_printf(out, " %s=\"", name);
	escape_xml(out, value);
	buffer_add_char(out, '"');
}

/* A keyword such as sans-serif would lose its meaning in quotes. */
static void add_css_family(struct buffer *out, struct span name)
{
	bool is_word = true;

	if (name.len >= 2 && strchr("'\"", name.ptr[0]) && name.ptr[name.len - 1] == name.ptr[0])
		name = span_from(span_head(name, name.len - 1), 1);
	for (size_t i = 0; i < name.len; i++)
		is_word &= (name.ptr[i] >= 'a' && name.ptr[i] <= 'z') || name.ptr[i] == '-';
	if (is_word && name.len > 0) {
		buffer_add(out, name);
		return;
	}
	buffer_add_char(out, '"');
	for (size_t i = 0; i < name.len; i++) {
		unsigned char c = (unsigned char)name.ptr[i];

		if (c < ' ' || c == '"' || c == '\\')
			buffer_printf(out, "\\%x ", c);
		else
			buffer_add_char(out, name.ptr[i]);
	}
	buffer_add_char(out, '"');
}

static void add_font(struct buffer *out, const struct style *style)
{
	struct span rest = span_of(style->font), name;
	struct buffer list = { 0 };

	while (span_next(&rest, ',', &name)) {
		add_css_family(&list, span_trim(name));
		buffer_add_char(&list, ',');
	}
	buffer_add(&list, SPAN("monospace"));
	add_attribute(out, "font-family", buffer_span(&list));
	buffer_printf(out, " font-size=\"%g\"", style->font_size);
	out->failed |= list.failed;
	buffer_free(&list);
}

static void add_root(struct buffer *out, const struct picture *p, unsigned height)
{
	const struct style *style = p->style;

	buffer_printf(out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\""
		      " viewBox=\"0 0 %u %u\"",
		      style->width, height, style->width, height);
	add_font(out, style);
	add_attribute(out, "data-name-type", span_of(style->name_type));
	buffer_printf(out,
		      " data-margin=\"%d\" data-inset=\"%d\" data-char-width=\"%g\""
		      " data-partial=\"%d\">\n",
		      PICTURE_MARGIN, PICTURE_INSET, style->font_size * style->font_width,
		      p->layout->is_partial);
	if (style->notes) {
		buffer_add(out, SPAN("<desc>"));
		escape_xml(out, span_of(style->notes));
		buffer_add(out, SPAN("</desc>\n"));
	}
	buffer_add(out, span_of(style_sheet));
	buffer_printf(out,
		      "<linearGradient id=\"paper\" x2=\"0\" y2=\"1\"><stop stop-color=\"#%06x\"/>"
		      "<stop offset=\"1\" stop-color=\"#%06x\"/></linearGradient>\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"url(#paper)\"/>\n",
		      style->background.top, style->background.bottom);
}

static void add_heading(struct buffer *out, const char *id, const char *text, unsigned y,
			double size)
{
	buffer_printf(
		out, "<text id=\"%s\" x=\"50%%\" y=\"%u\" font-size=\"%g\" text-anchor=\"middle\">",
		id, y, size);
	escape_xml(out, span_of(text));
	buffer_add(out, SPAN("</text>\n"));
}

/* They stay hidden where no script runs. */
static void add_controls(struct buffer *out, const struct style *style, unsigned y, unsigned bottom)
{
	unsigned right = style->width - PICTURE_MARGIN;

	buffer_printf(
		out,
		"<g id=\"controls\" display=\"none\">\n"
		"<text id=\"unzoom\" class=\"hidden\" x=\"%d\" y=\"%u\">Reset zoom</text>\n"
		"<text id=\"ignorecase\" x=\"%g\" y=\"%u\" text-anchor=\"end\">Any case</text>\n"
		"<text id=\"search\" x=\"%u\" y=\"%u\" text-anchor=\"end\">Search</text>\n"
		"</g>\n"
		"<text id=\"details\" x=\"%d\" y=\"%u\"/>\n"
		"<text id=\"matched\" x=\"%u\" y=\"%u\" text-anchor=\"end\"/>\n",
		PICTURE_MARGIN, y, right - 9 * style->font_size * style->font_width, y, right, y,
		PICTURE_MARGIN, bottom, right, bottom);
}

int picture_write(struct buffer *out, const struct picture *p, struct diag *diag)
{
	const struct style *style = p->style;
	unsigned line = (unsigned)ceil(style->font_size * 1.5), title = line + line / 3;
	unsigned top = title + line * (style->subtitle ? 2 : 1);
	unsigned bottom = top + (p->layout->max_depth + 1) * style->row_height + line;

	add_root(out, p, bottom + line * 2 / 3);
	buffer_printf(out, "<g fill=\"%s\">\n",
		      palette_is_dark(style->background.top) ? "#eee" : "#222");
	add_heading(out, "title", style->title, title, style->font_size * 1.4);
	if (style->subtitle)
		add_heading(out, "subtitle", style->subtitle, title + line, style->font_size);
	add_controls(out, style, title, bottom);
	buffer_add(out, SPAN("</g>\n"));
	if (picture_write_frames(out, p, top, diag) < 0)
		return -1;
	buffer_add(out, SPAN("<script><![CDATA[\n"));
	buffer_add(out, span_of(flamesvg_viewer));
	buffer_add(out, SPAN("]]></script>\n</svg>\n"));
	return buffer_check(out, diag);
}
