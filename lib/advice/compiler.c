#include "advice/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int add_words(struct compiler *cc, const char *const *words, struct diag *diag)
{
	for (; *words; words++)
		if (vec_push(&cc->words, *words, diag) < 0)
			return -1;
	return 0;
}

/* Returns 0 or an error number. */
static int start(const char *const *words, bool with_errors, int output, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);

	if (error)
		return error;
	if (!(error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)) &&
	    !(error = with_errors
			      ? posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO)
			      : posix_spawn_file_actions_addopen(&actions, STDERR_FILENO,
								 "/dev/null", O_WRONLY, 0)) &&
	    !(error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
						       O_RDONLY, 0)))
		error = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words,
				     environ);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

int command_run(const char *const *words, bool with_errors, struct buffer *said, struct diag *diag)
{
	char block[4096];
	int ends[2], status, error;
	pid_t child;
	ssize_t got;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return diag_errno(diag, words[0], "cannot run the compiler");
	error = start(words, with_errors, ends[1], &child);
	close(ends[1]);
	while (!error && (got = read(ends[0], block, sizeof block)) > 0)
		buffer_add(said, (struct span){ block, (size_t)got });
	close(ends[0]);
	errno = error;
	if (error || waitpid(child, &status, 0) < 0)
		return diag_errno(diag, words[0], "cannot run the compiler");
	return buffer_check(said, diag) < 0 ? -1 : status == 0;
}

int compiler_ask(struct compiler *cc, const char *const *arguments, struct buffer *said,
		 struct diag *diag)
{
	size_t own_words = cc->words.len;
	int rc = -1;

	if (add_words(cc, arguments, diag) == 0 && vec_push(&cc->words, NULL, diag) == 0)
		rc = command_run(cc->words.at, false, said, diag);
	cc->words.len = own_words;
	return rc;
}

/* Runs the compiler on an empty C file. */
static int run(struct compiler *cc, const char *const *flags, const char *const *action,
	       struct buffer *said, struct diag *diag)
{
	static const char *const source[] = { "-x", "c", "/dev/null", NULL };
	size_t own_words = cc->words.len;
	int rc = -1;

	if (add_words(cc, flags, diag) == 0 && add_words(cc, action, diag) == 0)
		rc = compiler_ask(cc, source, said, diag);
	cc->words.len = own_words;
	return rc;
}

static int split_command(struct compiler *cc, struct diag *diag)
{
	char *rest = arena_copy(&cc->arena, span_of(cc->command), diag);
	const char *word;

	if (!rest)
		return -1;
	if (access(cc->command, X_OK) == 0)
		return vec_push(&cc->words, cc->command, diag);
	while ((word = strsep(&rest, " \t")))
		if (*word && vec_push(&cc->words, word, diag) < 0)
			return -1;
	return cc->words.len > 0 ? 0 : diag_set(diag, "the name of the compiler is empty");
}

int compiler_open(struct compiler *cc, const char *command, struct diag *diag)
{
	static const char *const none[] = { NULL };
	static const char *const list_macros[] = { "-dM", "-E", NULL };

	*cc = (struct compiler){ .command = command };
	if (split_command(cc, diag) < 0)
		return -1;
	return run(cc, none, list_macros, &cc->macros, diag) < 0 ? -1 : 0;
}

bool compiler_macro(const struct compiler *cc, const char *name, uint64_t *value)
{
	struct span rest = buffer_span(&cc->macros), line, defined;

	while (span_next_line(&rest, &line))
		if (span_starts(line, SPAN("#define ")) &&
		    span_cut(span_from(line, strlen("#define ")), ' ', &defined, &line) &&
		    span_equal(defined, span_of(name)))
			return span_to_u64(line, value);
	return false;
}

int compiler_accepts(struct compiler *cc, const char *const *flags, struct diag *diag)
{
	/* A compiler may delete its output when it fails, so that is never a file. */
	static const char *const compile[] = { "-O2", "-S", "-o", "-", NULL };
	struct buffer said = { 0 };
	int rc = run(cc, flags, compile, &said, diag);

	buffer_free(&said);
	return rc;
}

static int accepts_each(struct compiler *cc, const char *before, const char *const *flags,
			size_t count, struct diag *diag)
{
	size_t own_words = cc->words.len;
	int rc = 0;

	for (size_t i = 0; i < count && rc == 0; i++)
		rc = add_words(cc, (const char *const[]){ before, flags[i], NULL }, diag);
	if (rc == 0)
		rc = compiler_accepts(cc, (const char *const[]){ NULL }, diag);
	cc->words.len = own_words;
	return rc;
}

int compiler_sift(struct compiler *cc, const char *before, const char *const *flags, size_t count,
		  bool *accepted, struct diag *diag)
{
	int all = accepts_each(cc, before, flags, count, diag), rc = all;

	for (size_t i = 0; i < count && rc >= 0; i++) {
		rc = all ? all : accepts_each(cc, before, flags + i, 1, diag);
		accepted[i] = rc > 0;
	}
	return rc < 0 ? -1 : 0;
}

void compiler_free(struct compiler *cc)
{
	vec_free(&cc->words);
	buffer_free(&cc->macros);
	arena_free(&cc->arena);
}
