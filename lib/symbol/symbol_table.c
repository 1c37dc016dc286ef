#include "symbol/symbol_table.h"

#include <string.h>

#include "symbol/address.h"

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	size_t a_underscores = strspn(a->name, "_"), b_underscores = strspn(b->name, "_");
	size_t a_length = strlen(a->name), b_length = strlen(b->name);

	if (a->unsized != b->unsized)
		return b->unsized;
	if (a->binding != b->binding)
		return a->binding < b->binding;
	if (a_underscores != b_underscores)
		return a_underscores < b_underscores;
	if (a_length != b_length)
		return a_length > b_length;
	return strcmp(a->name, b->name) < 0;
}

void symbol_table_sort(struct symbol_table *table)
{
	struct symbol *symbols = table->symbols.at, *last = NULL;
	size_t kept = 0;

	ADDRESS_SORT(&table->symbols);
	for (size_t i = 0; i < table->symbols.len; i++) {
		const struct symbol *next = &symbols[i];

		if (last && next->address == last->address) {
			if (is_better_alias(next, last))
				*last = *next;
			continue;
		}
		if (last && next->address - last->address < last->size) {
			if (next->unsized && !last->unsized) /* a label inside a function */
				continue;
			last->size = next->address - last->address;
		}
		last = &symbols[kept++];
		*last = *next;
	}
	table->symbols.len = kept;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	size_t rank = ADDRESS_RANK(&table->symbols, address);
	const struct symbol *symbol = rank ? &table->symbols.at[rank - 1] : NULL;

	return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

uint64_t symbol_table_boundary(const struct symbol_table *table, uint64_t address)
{
	const struct symbol *symbol = symbol_table_find(table, address);
	size_t rank = ADDRESS_RANK(&table->symbols, address);

	if (symbol && symbol->size <= UINT64_MAX - symbol->address)
		return symbol->address + symbol->size;
	return rank < table->symbols.len ? table->symbols.at[rank].address : UINT64_MAX;
}

void symbol_table_free(struct symbol_table *table)
{
	vec_free(&table->symbols);
}
