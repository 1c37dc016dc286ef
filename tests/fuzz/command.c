/* Any bytes as a command for benchrun to split into words. Nothing is run. */
#include "benchrun/command.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup(fuzz_span(data, size).ptr, size);
	struct arena arena = { 0 };
	struct diag diag = { 0 };
	struct command command;
	size_t len = 0;

	require(text);
	require_ok(command_parse(&command, text, "sh", &arena, &diag));
	for (size_t i = 0; command.path && command.words[i]; i++)
		len += strlen(command.words[i]) + 1;
	require(len <= strlen(text) + 1);
	arena_free(&arena);
	free(text);
	return 0;
}
