#include "cli.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"

static const char *program_name, *usage_text;

/* Messages quote the input, whose control characters must not reach a terminal. */
static void print_message(struct diag *diag, const char *text)
{
	char shown[sizeof diag->text];
	size_t len = 0;

	for (; text[len] && len < sizeof shown - 1; len++) {
		unsigned char c = (unsigned char)text[len];

		shown[len] = (char)((c < ' ' && c != '\n' && c != '\t') || c == 0x7f ? '?' : c);
	}
	fprintf(stderr, "%s: %.*s\n", program_name, (int)len, shown);
}

static void report_shrunk_input(int signal_number)
{
	static const char message[] = ": an input file shrank or failed while it was read\n";

	(void)signal_number;
	if (write(STDERR_FILENO, program_name, strlen(program_name)) > 0)
		(void)!write(STDERR_FILENO, message, sizeof message - 1);
	_exit(STATUS_TROUBLE);
}

/* Unlike SIG_IGN, this is not passed on to the commands that we run. */
static void let_write_fail(int signal_number)
{
	(void)signal_number;
}

void cli_start(const char *program, const char *usage, struct diag *diag)
{
	program_name = program;
	usage_text = usage;
	*diag = (struct diag){ .on_warning = print_message };
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = report_shrunk_input }, NULL);
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = let_write_fail }, NULL);
	/* A closed pipe ends us quietly, even under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
}

static _Noreturn void exit_with_hint(void)
{
	fprintf(stderr, "Try '%s --help'.\n", program_name);
	exit(STATUS_TROUBLE);
}

void cli_print_version(void)
{
	printf("%s (csgtools) %s\n", program_name, CSG_VERSION);
}

int cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
	struct diag diag;
	int option;

	argv[0] = (char *)program_name; /* getopt's messages start with it */
	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == '?')
		exit_with_hint();
	if (option == OPTION_HELP)
		fputs(usage_text, stdout);
	else if (option == OPTION_VERSION)
		cli_print_version();
	else
		return option;
	exit(cli_finish(STATUS_YES, &diag));
}

__attribute__((format(printf, 1, 0))) static void print_formatted(const char *format, va_list args)
{
	struct diag diag;

	vsnprintf(diag.text, sizeof diag.text, format, args);
	print_message(&diag, diag.text);
}

void cli_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_formatted(format, args);
	va_end(args);
	exit_with_hint();
}

void cli_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_formatted(format, args);
	va_end(args);
}

uint64_t cli_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	uint64_t value;

	if (!span_to_u64(span_of(text), &value) || value < least || value > most)
		cli_usage_error("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				option, least, most, text);
	return value;
}

double cli_real(const char *option, const char *text, double least, double most)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end != '\0' || !(value >= least && value <= most))
		cli_usage_error("%s takes a number from %g to %g, not '%s'", option, least, most,
				text);
	return value;
}

int cli_choice(const char *option, const char *text, const char *const *choices)
{
	struct buffer list = { 0 };

	for (int i = 0; choices[i]; i++)
		if (strcmp(choices[i], text) == 0)
			return i;
	for (int i = 0; choices[i]; i++)
		buffer_printf(&list, "%s%s",
			      i == 0	       ? ""
			      : choices[i + 1] ? ", "
					       : " or ",
			      choices[i]);
	cli_note("%s takes %s, not '%s'", option, buffer_text(&list), text);
	buffer_free(&list);
	exit_with_hint();
}

int cli_finish(int status, struct diag *diag)
{
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
		status = diag_errno(diag, "stdout", "cannot write");
	if (status >= 0)
		return status;
	print_message(diag, diag->text);
	return STATUS_TROUBLE;
}
