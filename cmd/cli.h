/* cli.h: what all the programs do alike: options, messages and exit status. */
#ifndef CSG_CMD_CLI_H
#define CSG_CMD_CLI_H

#include <getopt.h>

#include "base/diag.h"

enum { STATUS_YES, STATUS_NO, STATUS_TROUBLE };

/* The values of long options that have no letter start at OPTION_OWN. */
enum { OPTION_HELP = 256, OPTION_VERSION, OPTION_OWN };

/* The last rows of every table of long options. */
#define CLI_OPTIONS_END                                                                            \
	{ "help", no_argument, NULL, OPTION_HELP },                                                \
		{ "version", no_argument, NULL, OPTION_VERSION }, { NULL, 0, NULL, 0 }

/* Call it first. usage is the text of --help. Makes *diag print its warnings. */
void cli_start(const char *program, const char *usage, struct diag *diag);
/* getopt_long, which itself answers --help, --version and bad options, and then exits. */
int cli_option(int argc, char **argv, const char *letters, const struct option *options);
void cli_print_version(void);
/* Prints the complaint and how to get help, and exits with STATUS_TROUBLE. */
PRINTF_LIKE(1) _Noreturn void cli_usage_error(const char *format, ...);
/* Prints "PROGRAM: MESSAGE" on stderr. */
PRINTF_LIKE(1) void cli_note(const char *format, ...);
/* Parse an option's argument, or end with a usage error. */
uint64_t cli_number(const char *option, const char *text, uint64_t least, uint64_t most);
double cli_real(const char *option, const char *text, double least, double most);
/* The index of text among choices, which end with NULL. */
int cli_choice(const char *option, const char *text, const char *const *choices);
/* What main returns: `status`, or STATUS_TROUBLE after a message if it is -1 or stdout failed. */
int cli_finish(int status, struct diag *diag);

#endif
