#include "table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 14 };

static struct slot {
	char word[WORD_MAX + 1];
	long count;
} slots[SLOTS];

static unsigned hash(const char *word)
{
	unsigned sum = 0;

	for (; *word; word++)
		sum = (sum + (unsigned char)*word) * 2654435761U;
	return sum >> 16;
}

long table_add(const char *word)
{
	unsigned start = hash(word);

	for (unsigned i = 0; i < SLOTS; i++) {
		struct slot *slot = &slots[(start + i) % SLOTS];

		if (slot->count == 0)
			snprintf(slot->word, sizeof slot->word, "%s", word);
		if (strcmp(slot->word, word) == 0)
			return ++slot->count;
	}
	abort();
}
