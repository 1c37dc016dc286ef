/* csgrecord: sample a command or a running process into a graph. */
#include <stdio.h>
#include <sys/wait.h>

#include "cli.h"
#include "events/event.h"
#include "run.h"

static const char usage[] =
	"usage: csgrecord [-e EVENT] [-F HZ] -o OUT [--] COMMAND...\n"
	"       csgrecord [-e EVENT] [-F HZ] -o OUT -p PID [-d SECONDS]\n"
	"       csgrecord --list\n"
	"Sample a command or a process, with its threads and children, into a context graph.\n"
	"\n"
	"  -o, --output OUT        write OUT; compressed if it ends in .zst\n"
	"  -e, --event EVENT       what to sample (cycles, or cpu-clock without counters)\n"
	"  -F, --freq HZ           samples a second of each running thread (999)\n"
	"  -p, --pid PID           attach to a process, until it ends or Ctrl-C\n"
	"  -d, --duration SECONDS  with -p, stop after this time\n"
	"  --call-graph HOW        fp (the default), or dwarf[,BYTES] without frame pointers\n"
	"  -g                      accepted as in perf record; stacks are always recorded\n"
	"  -m, --mmap-pages N      pages in each CPU's buffer, a power of two\n"
	"  --route NAME            take samples only this way: perf, or timer (if perf is denied)\n"
	"  --list                  show the events that can be sampled here\n"
	"  -q, --quiet             print only warnings and errors\n"
	"\n"
	"The status is the command's, or 2 if the recording failed.\n";

/* In order of preference. */
static const struct route *const all_routes[] = { &route_perf, &route_timer, NULL };

enum { OPTION_LIST = OPTION_OWN, OPTION_ROUTE, OPTION_CALL_GRAPH };
enum { DEFAULT_HZ = 999, MOST_HZ = 100000, MOST_PAGES = 1 << 18, SIGNALLED = 128 };
enum { DEFAULT_STACK_BYTES = 8192, MOST_STACK_BYTES = 65528 };

struct options {
	struct request request;
	const struct route *only_route[2];
	bool lists;
};

static const struct route *route_named(const char *name)
{
	const char *names[COUNT_OF(all_routes)] = { 0 };

	for (size_t i = 0; all_routes[i]; i++)
		names[i] = all_routes[i]->name;
	return all_routes[cli_choice("--route", name, names)];
}

static uint32_t stack_bytes_of(const char *how)
{
	static const char *const kinds[] = { "fp", "dwarf", NULL };
	const char sized[] = "dwarf,";

	if (!span_starts(span_of(how), span_of(sized)))
		return cli_choice("--call-graph", how, kinds) ? DEFAULT_STACK_BYTES : 0;
	uint64_t bytes = cli_number("--call-graph dwarf", how + strlen(sized), 1, MOST_STACK_BYTES);

	return (uint32_t)roundup(bytes, sizeof(uint64_t));
}

static void take_option(int option, struct options *options)
{
	struct request *request = &options->request;

	if (option == 'e' && request->event)
		cli_usage_error("-e takes one event; record once for each");
	if (option == 'o')
		request->output = optarg;
	else if (option == 'e')
		request->event = optarg;
	else if (option == 'F')
		request->hz = cli_number("-F", optarg, 1, MOST_HZ);
	else if (option == 'p')
		request->pid = (pid_t)cli_number("-p", optarg, 1, INT32_MAX);
	else if (option == 'd')
		request->seconds = cli_real("-d", optarg, 0.001, 1e9);
	else if (option == 'm')
		request->buffer_pages = (uint32_t)cli_number("-m", optarg, 1, MOST_PAGES);
	else if (option == 'q')
		request->is_quiet = true;
	else if (option == OPTION_CALL_GRAPH)
		request->stack_bytes = stack_bytes_of(optarg);
	else if (option == OPTION_ROUTE)
		options->only_route[0] = route_named(optarg);
	else if (option == OPTION_LIST)
		options->lists = true;
}

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option table[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "event", required_argument, NULL, 'e' },
		{ "freq", required_argument, NULL, 'F' },
		{ "pid", required_argument, NULL, 'p' },
		{ "duration", required_argument, NULL, 'd' },
		{ "mmap-pages", required_argument, NULL, 'm' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },
		{ "route", required_argument, NULL, OPTION_ROUTE },
		{ "list", no_argument, NULL, OPTION_LIST },
		CLI_OPTIONS_END,
	};
	struct request *request = &options->request;

	/* -g, a habit from perf, asks for what is always done. */
	for (int option; (option = cli_option(argc, argv, "+o:e:F:p:d:m:qg", table)) != -1;)
		take_option(option, options);
	request->argv = optind < argc ? argv + optind : NULL;
	if (options->lists && (request->argv || request->pid))
		cli_usage_error("--list records nothing, so it takes no command or process");
	if (options->lists)
		return;
	if (!request->argv == !request->pid)
		cli_usage_error("give either a command to run or -p PID");
	if (!request->output || !*request->output)
		cli_usage_error("name the graph to write with -o OUT, before the command");
	if (request->seconds > 0 && !request->pid)
		cli_usage_error("-d goes with -p; to limit a command, run it under timeout");
	if (!powerof2(request->buffer_pages))
		cli_usage_error("-m takes a power of two");
}

static void print_event(const struct event_listing *event, void *context)
{
	(void)context;
	printf("%-24s  %s\n", event->name, event->description);
}

static int list_events(uint64_t hz, struct diag *diag)
{
	int count = event_list(hz, print_event, NULL, diag);

	if (count != 0)
		return count < 0 ? -1 : STATUS_YES;
	cli_note("perf_event_open can sample no event here; a timer can sample cpu-clock");
	return STATUS_NO;
}

static int pass_on(int wait_status, const struct request *request)
{
	sigset_t interrupt;

	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);
	if (WTERMSIG(wait_status) != SIGINT) {
		cli_note("%s: %s", request->argv[0], strsignal(WTERMSIG(wait_status)));
		return SIGNALLED + WTERMSIG(wait_status);
	}
	/* A shell leaves its loop only if we die of the interrupt too. */
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	raise(SIGINT);
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
	return SIGNALLED + SIGINT;
}

int main(int argc, char **argv)
{
	struct options options = { .request.hz = DEFAULT_HZ };
	struct diag diag;
	int wait_status;

	cli_start("csgrecord", usage, &diag);
	parse_options(argc, argv, &options);
	if (options.lists)
		return cli_finish(list_events(options.request.hz, &diag), &diag);
	if (run_record(&options.request, options.only_route[0] ? options.only_route : all_routes,
		       &wait_status, &diag) < 0)
		return cli_finish(-1, &diag);
	return pass_on(wait_status, &options.request);
}
