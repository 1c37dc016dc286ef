#include "flags.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/real.h"
#include "base/util.h"
#include "cli.h"

enum { HELP_COLUMN = 24 };

void flags_usage(const struct flag_set *set, FILE *to)
{
	fputs(set->synopsis, to);
	for (size_t i = 0; i < set->count; i++) {
		const struct flag *flag = &set->flags[i];
		int used =
			fprintf(to, "  -%s %s", flag->name, flag->argument ? flag->argument : "");

		for (struct span rest = span_of(flag->help), line; span_next_line(&rest, &line);
		     used = 0)
			fprintf(to, "%*s%.*s\n", MAX(HELP_COLUMN - used, 1), "", SPAN_SHOWN(line));
	}
}

PRINTF_LIKE(2) static _Noreturn void refuse(const struct flag_set *set, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	flags_usage(set, stderr);
	exit(STATUS_TROUBLE);
}

static const struct flag *find_flag(const struct flag_set *set, struct span name)
{
	struct diag diag;

	for (size_t i = 0; i < set->count; i++)
		if (span_equal(name, span_of(set->flags[i].name)))
			return &set->flags[i];
	if (span_equal(name, SPAN("h")) || span_equal(name, SPAN("help")))
		flags_usage(set, stdout);
	else if (span_equal(name, SPAN("version")))
		cli_print_version();
	else
		refuse(set, "flag provided but not defined: -%.*s", SPAN_SHOWN(name));
	exit(cli_finish(STATUS_YES, &diag));
}

static enum real_status parse_switch(const char *value, bool *on)
{
	static const char *const words[] = { "0",     "1",    "f",     "t",    "F",	"T",
					     "false", "true", "False", "True", "FALSE", "TRUE" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strcmp(value, words[i]) == 0) {
			*on = i % 2;
			return REAL_OK;
		}
	return REAL_INVALID;
}

static void store(const struct flag_set *set, const struct flag *flag, const char *value)
{
	enum real_status status = REAL_OK;

	if (flag->on)
		status = parse_switch(value, flag->on);
	else if (flag->real)
		status = real_parse(span_of(value), flag->real);
	else if (flag->list)
		buffer_printf(flag->list, "%s,", value);
	else
		*flag->text = value;
	if (status != REAL_OK)
		refuse(set, "invalid value \"%s\" for flag -%s: %s", value, flag->name,
		       status == REAL_INVALID ? "parse error" : "value out of range");
}

int flags_parse(const struct flag_set *set, int argc, char **argv)
{
	int i = 1;

	while (i < argc && argv[i][0] == '-' && argv[i][1] != '\0') {
		const char *word = argv[i++], *name = word + (word[1] == '-' ? 2 : 1);
		const char *end = strchrnul(name, '=');
		const struct flag *flag;

		if (*name == '\0')
			break;
		if (*name == '-' || *name == '=')
			refuse(set, "bad flag syntax: %s", word);
		flag = find_flag(set, (struct span){ name, (size_t)(end - name) });
		if (*end == '=')
			store(set, flag, end + 1);
		else if (flag->on)
			*flag->on = true;
		else if (i < argc)
			store(set, flag, argv[i++]);
		else
			refuse(set, "flag needs an argument: -%s", flag->name);
	}
	return i;
}
