#include "benchrun/plan.h"

#include <unistd.h>

#include "base/utf8.h"
#include "base/util.h"
#include "benchrun/launcher.h"
#include "cli.h"
#include "io/amount.h"

enum { DEFAULT_ROUNDS = 10, MOST_ROUNDS = 1000000, MOST_ROUNDS_FOR_WIDTH = 10000 };

enum {
	OPTION_NAME = OPTION_OWN,
	OPTION_SAME_OUTPUT,
	OPTION_CPU,
	OPTION_TIMEOUT,
	OPTION_WIDTH,
	OPTION_WIDTH_OF,
	OPTION_CONFIDENCE,
	OPTION_SHELL,
	OPTION_SEED,
};

static const struct option options[] = {
	{ "runs", required_argument, NULL, 'n' },
	{ "warmup", required_argument, NULL, 'w' },
	{ "events", required_argument, NULL, 'e' },
	{ "prepare", required_argument, NULL, 'p' },
	{ "time-limit", required_argument, NULL, 't' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "name", required_argument, NULL, OPTION_NAME },
	{ "same-output", optional_argument, NULL, OPTION_SAME_OUTPUT },
	{ "cpu", required_argument, NULL, OPTION_CPU },
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
	{ "width", required_argument, NULL, OPTION_WIDTH },
	{ "width-of", required_argument, NULL, OPTION_WIDTH_OF },
	{ "confidence", required_argument, NULL, OPTION_CONFIDENCE },
	{ "shell", required_argument, NULL, OPTION_SHELL },
	{ "seed", required_argument, NULL, OPTION_SEED },
	CLI_OPTIONS_END,
};

/* Options that can be understood only once all are known. */
struct pending {
	const char *shell;
	text_vec preparations;
};

static int64_t parse_duration(const char *option, const char *text)
{
	char *unit;
	double ns = strtod(text, &unit);

	ns *= amount_nanoseconds_in(*unit ? unit : "s");
	if (!(ns >= 1 && ns < 1e18))
		cli_usage_error("%s takes a time such as 500ms, 30s, 5m or 1h, not '%s'", option,
				text);
	return (int64_t)ns;
}

/* A bare 0.02 could mean 2% or 0.02%. */
static double parse_width(const char *text)
{
	char *sign;
	double percent = strtod(text, &sign);

	if (strcmp(sign, "%") != 0 || !(percent > 0 && percent < 1e6))
		cli_usage_error("--width takes a percentage such as 2%%, not '%s'", text);
	return percent / 100;
}

static bool parse_cpus(const char *text, cpu_set_t *cpus)
{
	struct span rest = span_of(text), from, to;
	uint64_t first, last;

	CPU_ZERO(cpus);
	while (span_next(&rest, ',', &from)) {
		to = from;
		span_cut(from, '-', &from, &to);
		if (!span_to_u64(span_trim(from), &first) || !span_to_u64(span_trim(to), &last) ||
		    first > last || last >= CPU_SETSIZE)
			return false;
		for (; first <= last; first++)
			CPU_SET(first, cpus);
	}
	return CPU_COUNT(cpus) > 0;
}

/* The text, with '_' for whatever would end a part of a benchmark's name or act on a terminal. */
static const char *as_name(struct plan *plan, struct span text, bool keep_slashes,
			   struct diag *diag)
{
	char *name = arena_copy(&plan->arena, text, diag), *to = name;

	if (!name)
		return NULL;
	while (text.len > 0) {
		const char *from = text.ptr;
		uint32_t c = utf8_next(&text);

		if (utf8_is_space(c) || c < ' ' || (c >= 0x7f && c < 0xa0) ||
		    (c == '/' && !keep_slashes))
			*to++ = '_';
		else
			to = mempcpy(to, from, (size_t)(text.ptr - from));
	}
	*to = '\0';
	return name;
}

static int add_events(struct plan *plan, const char *list, struct diag *diag)
{
	struct span rest = span_of(list), name;

	while (span_next(&rest, ',', &name)) {
		const char *event = as_name(plan, span_trim(name), true, diag);

		if (!event)
			return -1;
		for (size_t i = 0; i < plan->events.len; i++)
			if (strcmp(plan->events.at[i], event) == 0)
				cli_usage_error("the event '%s' is given twice", event);
		if (vec_push(&plan->events, event, diag) < 0)
			return -1;
	}
	return 0;
}

static void take_limit(struct plan *plan, int option)
{
	static const char *const clocks[] = { "wall", "cpu", NULL };

	if (option == 'n')
		plan->rounds = cli_number("-n", optarg, 1, MOST_ROUNDS);
	else if (option == 'w')
		plan->warmups = cli_number("--warmup", optarg, 0, MOST_ROUNDS);
	else if (option == 't')
		plan->time_limit_ns = parse_duration("--time-limit", optarg);
	else if (option == OPTION_TIMEOUT)
		plan->timeout_ns = parse_duration("--timeout", optarg);
	else if (option == OPTION_WIDTH)
		plan->width = parse_width(optarg);
	else if (option == OPTION_WIDTH_OF)
		plan->width_of_cpu = cli_choice("--width-of", optarg, clocks) == 1;
	else if (option == OPTION_CONFIDENCE)
		plan->confidence = cli_real("--confidence", optarg, 0.5, 0.999999);
}

static int take_option(struct plan *plan, struct pending *pending, int option, struct diag *diag)
{
	switch (option) {
	case 'e':
		return add_events(plan, optarg, diag);
	case 'p':
		return vec_push(&pending->preparations, optarg, diag);
	case 'q':
		plan->quiet = true;
		return 0;
	case OPTION_NAME:
		plan->name = as_name(plan, span_of(optarg), true, diag);
		return plan->name ? 0 : -1;
	case OPTION_SAME_OUTPUT:
		if (optarg && strcmp(optarg, "-") != 0)
			return vec_push(&plan->same_files, optarg, diag);
		plan->same_stdout = true;
		return 0;
	case OPTION_CPU:
		plan->cpu_list = optarg;
		if (!parse_cpus(optarg, &plan->cpus))
			cli_usage_error("--cpu takes a list such as 2 or 0,4-7, not '%s'", optarg);
		return 0;
	case OPTION_SHELL:
		if (command_find(optarg, &pending->shell, &plan->arena, diag) < 0)
			return -1;
		return pending->shell ? 0 : diag_set(diag, "the shell '%s' is not on PATH", optarg);
	case OPTION_SEED:
		plan->seed = cli_number("--seed", optarg, 0, UINT64_MAX);
		return 0;
	default:
		take_limit(plan, option);
		return 0;
	}
}

static int add_variant(struct plan *plan, const char *argument, const char *shell,
		       struct diag *diag)
{
	struct variant variant = { 0 };
	struct span text;

	if (!span_cut(span_of(argument), '=', &variant.label, &text) || variant.label.len == 0 ||
	    span_trim(text).len == 0)
		cli_usage_error("'%s' is not LABEL=COMMAND; %s", argument,
				plan->same_stdout ? "name a file as in --same-output=FILE, and a "
						    "command as in old='./app input'"
						  : "quote each command, as in old='./app input'");
	if (!(variant.shown = as_name(plan, variant.label, false, diag)) ||
	    command_parse(&variant.command, text.ptr, shell, &plan->arena, diag) < 0)
		return -1;
	for (size_t i = 0; i < plan->variants.len; i++)
		if (strcmp(plan->variants.at[i].shown, variant.shown) == 0)
			cli_usage_error("two commands have the label '%s'", variant.shown);
	return vec_push(&plan->variants, variant, diag);
}

static int add_preparation(struct plan *plan, const char *text, const char *shell,
			   struct diag *diag)
{
	size_t first = 0, end = plan->variants.len;
	struct span label, rest = SPAN("");
	struct command command;

	if (span_cut(span_of(text), '=', &label, &rest))
		for (size_t i = 0; i < end; i++)
			if (span_equal(plan->variants.at[i].label, label)) {
				text = rest.ptr;
				first = i;
				end = i + 1;
			}
	/* A shell would take a mistyped label for a variable, and run nothing. */
	if (text != rest.ptr && strchr(text, '=') && !strpbrk(text, " \t\n;&|<>$`"))
		cli_usage_error("--prepare '%s' names none of the labels", text);
	if (command_parse(&command, text, shell, &plan->arena, diag) < 0)
		return -1;
	for (size_t i = first; i < end; i++)
		if (vec_push(&plan->variants.at[i].preparations, command, diag) < 0)
			return -1;
	return 0;
}

static int parse(struct plan *plan, struct pending *pending, int argc, char **argv,
		 struct diag *diag)
{
	for (int option; (option = cli_option(argc, argv, "n:w:e:p:t:q", options)) != -1;)
		if (take_option(plan, pending, option, diag) < 0)
			return -1;
	if (optind == argc)
		cli_usage_error("give at least one LABEL=COMMAND");
	if (plan->width > 0 && argc - optind < 2)
		cli_usage_error("--width is that of a ratio, so it needs two commands");
	if (plan->rounds == 0)
		plan->rounds = plan->width > 0	     ? MOST_ROUNDS_FOR_WIDTH
			       : plan->time_limit_ns ? MOST_ROUNDS
						     : DEFAULT_ROUNDS;
	/* People type Bash, and dash takes "app &>log" to mean a job in the background. */
	if (!pending->shell)
		pending->shell = access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
	for (int i = optind; i < argc; i++)
		if (add_variant(plan, argv[i], pending->shell, diag) < 0)
			return -1;
	for (size_t i = 0; i < pending->preparations.len; i++)
		if (add_preparation(plan, pending->preparations.at[i], pending->shell, diag) < 0)
			return -1;
	return 0;
}

int plan_parse(struct plan *plan, int argc, char **argv, struct diag *diag)
{
	struct pending pending = { 0 };

	*plan = (struct plan){
		.name = "Command", .warmups = 1, .confidence = 0.95, .seed = (uint64_t)clock_ns()
	};
	int rc = parse(plan, &pending, argc, argv, diag);

	vec_free(&pending.preparations);
	return rc;
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.len; i++)
		vec_free(&plan->variants.at[i].preparations);
	vec_free(&plan->variants);
	vec_free(&plan->same_files);
	vec_free(&plan->events);
	arena_free(&plan->arena);
}
