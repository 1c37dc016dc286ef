/*
 * Counts the words of each file, and logs where the time goes.
 *
 *   cc words.c $(pkg-config --cflags --libs libcsgprobe) -o words
 *   EVOBENCH_LOG=words.log ./words FILE...
 */
#include <csgprobe.h>
#include <ctype.h>
#include <stdio.h>

static long words_in_block(const char *block, size_t len, int *in_word)
{
	CSG_SCOPE_EVERY(10, "words", "block");
	long words = 0;

	for (size_t i = 0; i < len; i++) {
		int letter = !isspace((unsigned char)block[i]);

		words += letter && !*in_word;
		*in_word = letter;
	}
	return words;
}

static int count_file(const char *path)
{
	CSG_SCOPE("words", "file");
	FILE *file = fopen(path, "r");
	char block[4096];
	long words = 0;
	int in_word = 0, failed;

	CSG_KEY_VALUE("path", path);
	if (!file) {
		CSG_POINT("words", "missing");
		perror(path);
		return 1;
	}
	while (!feof(file) && !ferror(file))
		words += words_in_block(block, fread(block, 1, sizeof(block), file), &in_word);
	failed = ferror(file);
	if (failed)
		perror(path);
	else
		printf("%ld %s\n", words, path);
	fclose(file);
	return failed != 0;
}

int main(int argc, char **argv)
{
	int status = 0;

	for (int i = 1; i < argc; i++)
		status |= count_file(argv[i]);
	return CSG_PROBES_FINISH() ? 1 : status;
}
