/* wordfreq: make up words, and print how often the commonest one came. */
#include <stdio.h>
#include <stdlib.h>

#include "table.h"

static void make_word(char *word, unsigned seed)
{
	unsigned length = 1 + (seed >> 30);

	for (unsigned i = 0; i < length; i++)
		word[i] = (char)('a' + (seed >> (27 - 3 * i) & 7));
	word[length] = '\0';
}

int main(int argc, char **argv)
{
	long words = argc > 1 ? strtol(argv[1], NULL, 10) : 0, most = 0;
	unsigned seed = 1;

	while (words-- > 0) {
		char word[WORD_MAX + 1];
		long count;

		seed = seed * 1664525 + 1013904223;
		make_word(word, seed);
		count = table_add(word);
		most = count > most ? count : most;
	}
	printf("%ld\n", most);
	return 0;
}
