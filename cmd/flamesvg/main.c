/* flamesvg: stacks in, a flame graph out. */
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli.h"
#include "formats/formats.h"
#include "io/output.h"
#include "picture.h"

static const char usage[] =
	"usage: flamesvg [OPTIONS] [FILE...]\n"
	"Draw stacks as a flame graph: one SVG file with zoom and search.\n"
	"\n"
	"  -o, --output OUT   write OUT, not stdout\n"
	"  --column NAME      the sample type or event to weigh by\n"
	"  --from FORMAT      the format of the input, if its content does not tell\n"
	"  --skip-bad         leave out malformed lines, and count them\n"
	"  --inverted         put the root at the top\n"
	"  --reverse          merge stacks from their leaves\n"
	"  --flamechart       keep the order of the input\n"
	"  --negate           swap red and blue in a differential graph\n"
	"  --title TEXT, --subtitle TEXT, --notes TEXT\n"
	"  --countname TEXT   what a weight counts (from the column)\n"
	"  --nametype TEXT    what a frame is (Function:)\n"
	"  --width PIXELS     of the picture (1200)\n"
	"  --height PIXELS    of a row (16)\n"
	"  --minwidth N[%]    leave out narrower frames (0.1 pixels)\n"
	"  --total N          the weight of the full width\n"
	"  --factor N         multiply the weights that are shown\n"
	"  --fonttype FONT, --fontsize PIXELS (12), --fontwidth RATIO (0.61)\n"
	"  --colors PALETTE   hot, mem, io, wakeup, chain, java, js, perl, red, green,\n"
	"                     blue, aqua, yellow, purple or orange\n"
	"  --bgcolors COLOR   yellow, blue, green, grey or #rrggbb\n"
	"  --hash, --cp       colours follow names, as they do by default\n"
	"  --encoding UTF-8   the only encoding, and the default\n"
	"  --random           other colours on each run\n"
	"\n"
	"A FILE is folded stacks, with one or two weights a line, or any profile or\n"
	"log of timed scopes that pprof2csg reads. No FILE, or -, is stdin.\n";

enum {
	OPTION_BGCOLORS = OPTION_OWN,
	OPTION_COLORS,
	OPTION_COLUMN,
	OPTION_COUNTNAME,
	OPTION_ENCODING,
	OPTION_FACTOR,
	OPTION_FLAMECHART,
	OPTION_FONTSIZE,
	OPTION_FONTTYPE,
	OPTION_FONTWIDTH,
	OPTION_FROM,
	OPTION_HASH,
	OPTION_HEIGHT,
	OPTION_INVERTED,
	OPTION_MINWIDTH,
	OPTION_NAMETYPE,
	OPTION_NEGATE,
	OPTION_NOTES,
	OPTION_RANDOM,
	OPTION_REVERSE,
	OPTION_SKIP_BAD,
	OPTION_SUBTITLE,
	OPTION_TITLE,
	OPTION_TOTAL,
	OPTION_WIDTH,
};

static const struct option option_table[] = {
	{ "bgcolors", required_argument, NULL, OPTION_BGCOLORS },
	{ "colors", required_argument, NULL, OPTION_COLORS },
	{ "column", required_argument, NULL, OPTION_COLUMN },
	{ "countname", required_argument, NULL, OPTION_COUNTNAME },
	{ "cp", no_argument, NULL, OPTION_HASH },
	{ "encoding", required_argument, NULL, OPTION_ENCODING },
	{ "factor", required_argument, NULL, OPTION_FACTOR },
	{ "flamechart", no_argument, NULL, OPTION_FLAMECHART },
	{ "fontsize", required_argument, NULL, OPTION_FONTSIZE },
	{ "fonttype", required_argument, NULL, OPTION_FONTTYPE },
	{ "fontwidth", required_argument, NULL, OPTION_FONTWIDTH },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "hash", no_argument, NULL, OPTION_HASH },
	{ "height", required_argument, NULL, OPTION_HEIGHT },
	{ "inverted", no_argument, NULL, OPTION_INVERTED },
	{ "minwidth", required_argument, NULL, OPTION_MINWIDTH },
	{ "nametype", required_argument, NULL, OPTION_NAMETYPE },
	{ "negate", no_argument, NULL, OPTION_NEGATE },
	{ "notes", required_argument, NULL, OPTION_NOTES },
	{ "output", required_argument, NULL, 'o' },
	{ "random", no_argument, NULL, OPTION_RANDOM },
	{ "reverse", no_argument, NULL, OPTION_REVERSE },
	{ "skip-bad", no_argument, NULL, OPTION_SKIP_BAD },
	{ "subtitle", required_argument, NULL, OPTION_SUBTITLE },
	{ "title", required_argument, NULL, OPTION_TITLE },
	{ "total", required_argument, NULL, OPTION_TOTAL },
	{ "width", required_argument, NULL, OPTION_WIDTH },
	CLI_OPTIONS_END,
};

struct options {
	const char *output, *column, *background;
	struct read_options read;
	struct style style;
	double total;
	double min_width;
	bool min_width_is_percent;
	bool reversed, in_order;
};

static void set_min_width(struct options *o, char *text)
{
	o->min_width_is_percent = span_ends(span_of(text), SPAN("%"));
	if (o->min_width_is_percent)
		text[strlen(text) - 1] = '\0';
	o->min_width = cli_real("--minwidth", text, 0, o->min_width_is_percent ? 100 : 1e6);
}

static void set_style(struct style *style, int option)
{
	if (option == OPTION_TITLE)
		style->title = optarg;
	else if (option == OPTION_SUBTITLE)
		style->subtitle = *optarg ? optarg : NULL;
	else if (option == OPTION_NOTES)
		style->notes = optarg;
	else if (option == OPTION_COUNTNAME)
		style->count_name = optarg;
	else if (option == OPTION_NAMETYPE)
		style->name_type = optarg;
	else if (option == OPTION_FONTTYPE)
		style->font = optarg;
	else if (option == OPTION_FONTSIZE)
		style->font_size = cli_real("--fontsize", optarg, 1, 1000);
	else if (option == OPTION_FONTWIDTH)
		style->font_width = cli_real("--fontwidth", optarg, 0.1, 10);
	else if (option == OPTION_WIDTH)
		style->width = (unsigned)cli_number("--width", optarg, 50, 1000000);
	else if (option == OPTION_HEIGHT)
		style->row_height = (unsigned)cli_number("--height", optarg, 2, 1000);
	else if (option == OPTION_FACTOR)
		style->factor = cli_real("--factor", optarg, 1e-18, 1e18);
	else if (option == OPTION_COLORS)
		style->palette = (enum palette)cli_choice("--colors", optarg, palette_names);
	else if (option == OPTION_RANDOM)
		style->seed = (uint64_t)time(NULL) << 32 | (uint64_t)getpid();
	else if (option == OPTION_INVERTED)
		style->inverted = true;
	else if (option == OPTION_NEGATE)
		style->negated = true;
	else if (option == OPTION_ENCODING && strcasecmp(optarg, "UTF-8") != 0 &&
		 strcasecmp(optarg, "UTF8") != 0)
		cli_usage_error("--encoding takes only UTF-8, not '%s'", optarg);
}

static int parse_options(int argc, char **argv, struct options *o, struct diag *diag)
{
	for (int option; (option = cli_option(argc, argv, "o:", option_table)) != -1;) {
		if (option == 'o')
			o->output = optarg;
		else if (option == OPTION_COLUMN)
			o->column = optarg;
		else if (option == OPTION_SKIP_BAD)
			o->read.skip_bad = true;
		else if (option == OPTION_REVERSE)
			o->reversed = true;
		else if (option == OPTION_FLAMECHART)
			o->in_order = true;
		else if (option == OPTION_BGCOLORS)
			o->background = optarg;
		else if (option == OPTION_MINWIDTH)
			set_min_width(o, optarg);
		else if (option == OPTION_TOTAL)
			o->total = cli_real("--total", optarg, 0, 1e19);
		else if (option != OPTION_FROM)
			set_style(&o->style, option);
		else if (!(o->read.from = format_named(optarg, diag)))
			return -1;
	}
	o->style.background = palette_background(o->style.palette);
	if (o->background &&
	    !palette_parse_background(span_of(o->background), &o->style.background))
		cli_usage_error("--bgcolors takes yellow, blue, green, grey or #rrggbb, not '%s'",
				o->background);
	if (!o->style.title)
		o->style.title = o->in_order	     ? "Flame Chart"
				 : o->style.inverted ? "Icicle Graph"
						     : "Flame Graph";
	return 0;
}

static int draw(const struct stacks *stacks, const struct weights *weights, const struct options *o,
		struct diag *diag)
{
	struct layout layout = { 0 };
	struct picture picture = { &o->style,
				   stacks,
				   weights,
				   &layout,
				   MAX(o->total, weights->total.at[0]),
				   output_is_stdout(o->output) };
	double steps = o->min_width_is_percent ? 100 : o->style.width - 2 * PICTURE_MARGIN;
	struct buffer svg = { 0 };
	int rc = layout_build(&layout, stacks, weights, picture.whole * o->min_width / steps, diag);

	if (o->total > 0 && o->total < picture.whole)
		cli_note("--total is less than the sum of the weights, %.15g, and is ignored",
			 picture.whole);
	if (rc == 0 && layout.boxes.len == 1)
		cli_note("only the root is drawn: %s",
			 layout.is_partial ? "every frame is narrower than --minwidth"
					   : "the samples have no frames");
	if (rc == 0)
		rc = picture_write(&svg, &picture, diag);
	if (rc == 0)
		rc = output_save(o->output, buffer_span(&svg), OUTPUT_TEXT, diag);
	buffer_free(&svg);
	layout_free(&layout);
	return rc;
}

static int convert(char *const *paths, size_t count, const struct options *o, struct diag *diag)
{
	struct weights weights = { 0 };
	struct stacks stacks;
	int rc = -1;

	if (stacks_init(&stacks, o->column, o->reversed, o->in_order, diag) == 0 &&
	    format_read_files(paths, count, &o->read, &stacks.sink, diag) == 0) {
		calltree_seal(&stacks.tree);
		if (weights_sum(&weights, &stacks, diag) == 0)
			rc = draw(&stacks, &weights, o, diag);
	}
	weights_free(&weights);
	stacks_free(&stacks);
	return rc;
}

int main(int argc, char **argv)
{
	struct options options = {
		.read = { .two_weights = true, .fractions = true },
		.style = { .font = "DejaVu Sans Mono,Menlo,Consolas",
			   .name_type = "Function:",
			   .width = 1200,
			   .row_height = 16,
			   .font_size = 12,
			   .font_width = 0.61,
			   .factor = 1 },
		.min_width = 0.1,
	};
	struct diag diag;
	int rc;

	cli_start("flamesvg", usage, &diag);
	memory_prefer_huge_heap();
	rc = parse_options(argc, argv, &options, &diag);
	if (rc == 0)
		rc = convert(argv + optind, (size_t)(argc - optind), &options, &diag);
	return cli_finish(rc, &diag);
}
