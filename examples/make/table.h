/* table.h: counts of short words. */
#ifndef TABLE_H
#define TABLE_H

enum { WORD_MAX = 4 };

/* Returns how often the word has now been added. */
long table_add(const char *word);

#endif
