/* sqlrun: run the SQL of its argument on an in-memory database and print the rows. */
#include <stdio.h>

#include "sqlite3.h"

static int print_row(void *unused, int count, char **values, char **names)
{
	(void)unused;
	(void)names;
	for (int i = 0; i < count; i++)
		printf("%s%c", values[i] ? values[i] : "", i + 1 < count ? '|' : '\n');
	return 0;
}

int main(int argc, char **argv)
{
	sqlite3 *db;

	if (argc != 2 || sqlite3_open(":memory:", &db) != SQLITE_OK)
		return 2;
	if (sqlite3_exec(db, argv[1], print_row, NULL, NULL) != SQLITE_OK) {
		fprintf(stderr, "sqlrun: %s\n", sqlite3_errmsg(db));
		return 2;
	}
	return sqlite3_close(db) == SQLITE_OK ? 0 : 2;
}
