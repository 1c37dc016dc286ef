#include "benchrun/command.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int command_find(const char *name, const char **path, struct arena *arena, struct diag *diag)
{
	const char *search = getenv("PATH");
	struct span rest = span_of(search ? search : "/usr/bin:/bin"), folder;
	char file[PATH_MAX];
	struct stat about;

	*path = strchr(name, '/') ? name : NULL;
	while (!*path && span_next(&rest, ':', &folder)) {
		int len = snprintf(file, sizeof file, "%.*s%s%s", (int)folder.len, folder.ptr,
				   folder.len ? "/" : "./", name);

		if ((size_t)len >= sizeof file || stat(file, &about) < 0 ||
		    !S_ISREG(about.st_mode) || access(file, X_OK) < 0)
			continue;
		if (!(*path = arena_copy(arena, span_of(file), diag)))
			return -1;
	}
	return 0;
}

/* Copies the word at *from to *to without its quotes. False if a shell would do more than that. */
static bool unquote_word(const char **from, char **to)
{
	const char *at = *from;
	char quote = 0;

	if (*at == '#')
		return false;
	for (; *at && (quote || (*at != ' ' && *at != '\t')); at++) {
		if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		else if (!quote && *at == '\\' && at[1] && at[1] != '\n')
			*(*to)++ = *++at;
		else if (quote != '\'' && strchr(quote ? "$`\\" : "$`\\|&;<>()*?[{~!\n", *at))
			return false;
		else
			*(*to)++ = *at;
	}
	*(*to)++ = '\0';
	*from = at;
	return !quote;
}

/* Some systems have programs of these names, which do not do what the shell's own words do. */
static bool is_for_the_shell(const char *word)
{
	static const char *const own[] = { "cd",   "command", "exec", "read",
					   "time", "ulimit",  "umask" };

	for (size_t i = 0; i < sizeof own / sizeof *own; i++)
		if (strcmp(word, own[i]) == 0)
			return true;
	return memchr(word, '=', strcspn(word, "/")) != NULL;
}

int command_parse(struct command *command, const char *text, const char *shell, struct arena *arena,
		  struct diag *diag)
{
	char *to = arena_copy(arena, span_of(text), diag);
	const char **words = arena_zeroed(arena, strlen(text) / 2 + 2, sizeof *words, diag);

	if (!to || !words)
		return -1;
	*command = (struct command){ text, NULL, words, { shell, "-c", text, NULL } };
	for (size_t count = 0; *(text += strspn(text, " \t")); count++) {
		words[count] = to;
		if (!unquote_word(&text, &to))
			return 0;
	}
	if (!words[0] || is_for_the_shell(words[0]))
		return 0;
	/* What PATH lacks may be built into the shell, which otherwise says what is wrong. */
	return command_find(words[0], &command->path, arena, diag);
}
