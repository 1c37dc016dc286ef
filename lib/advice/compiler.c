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

static int add_flags(struct compiler *cc, const char *before, struct span lines, struct diag *diag)
{
	for (struct span flag; span_next_line(&lines, &flag);) {
		const char *word = arena_copy(&cc->arena, flag, diag);

		if (!word || (before && vec_push(&cc->words, before, diag) < 0) ||
		    vec_push(&cc->words, word, diag) < 0)
			return -1;
	}
	return 0;
}

/* Runs the compiler on an empty C file, and notes what that shows. Returns 1 if it succeeds. */
static int try_flags(struct compiler *cc, const char *before, struct span lines, struct diag *diag)
{
	static const char *const list_macros[] = {
		"-O2", "-dM", "-E", "-x", "c", "/dev/null", NULL
	};
	size_t own_words = cc->words.len;
	struct buffer said = { 0 };
	struct span flag;
	uint32_t id;
	int rc;

	if (strtab_find(&cc->refused_lists, lines) != NO_ID)
		return 0;
	rc = add_flags(cc, before, lines, diag) < 0 ? -1
						    : compiler_ask(cc, list_macros, &said, diag);
	cc->words.len = own_words;
	if (rc <= 0) {
		buffer_free(&said);
		return rc < 0 || strtab_add(&cc->refused_lists, lines, &id, diag) < 0 ? -1 : 0;
	}
	buffer_free(&cc->macros);
	cc->macros = said;
	while (span_next_line(&lines, &flag))
		if (strtab_add(&cc->accepted, flag, &id, diag) < 0)
			return -1;
	return 1;
}

int compiler_open(struct compiler *cc, const char *command, struct diag *diag)
{
	const char *word;
	char *rest;

	*cc = (struct compiler){ .command = command };
	if (access(command, X_OK) == 0)
		return vec_push(&cc->words, command, diag);
	rest = arena_copy(&cc->arena, span_of(command), diag);
	if (!rest)
		return -1;
	while ((word = strsep(&rest, " \t")))
		if (*word && vec_push(&cc->words, word, diag) < 0)
			return -1;
	return cc->words.len > 0 ? 0 : diag_set(diag, "the name of the compiler is empty");
}

int compiler_identify(struct compiler *cc, const struct flag_list *likely, struct diag *diag)
{
	int rc = buffer_check(&likely->lines, diag);

	if (rc == 0)
		rc = try_flags(cc, likely->before, buffer_span(&likely->lines), diag);
	if (rc == 0)
		rc = try_flags(cc, NULL, SPAN(""), diag);
	return rc < 0 ? -1 : 0;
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

bool compiler_accepts(const struct compiler *cc, struct span flag)
{
	return strtab_find(&cc->accepted, flag) != NO_ID;
}

static bool accepts_all(const struct compiler *cc, struct span lines)
{
	for (struct span flag; span_next_line(&lines, &flag);)
		if (!compiler_accepts(cc, flag))
			return false;
	return true;
}

int compiler_sift(struct compiler *cc, const struct flag_list *flags, struct diag *diag)
{
	struct span all = buffer_span(&flags->lines), rest = all, flag;

	if (buffer_check(&flags->lines, diag) < 0 ||
	    (!accepts_all(cc, all) && try_flags(cc, flags->before, all, diag) < 0))
		return -1;
	while (span_next_line(&rest, &flag))
		if (!compiler_accepts(cc, flag) && try_flags(cc, flags->before, flag, diag) < 0)
			return -1;
	return accepts_all(cc, all);
}

void compiler_free(struct compiler *cc)
{
	vec_free(&cc->words);
	buffer_free(&cc->macros);
	strtab_free(&cc->accepted);
	strtab_free(&cc->refused_lists);
	arena_free(&cc->arena);
}
