#include "base/arena.h"

#include <stddef.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/util.h"

enum { ALIGNMENT = 8, FIRST_BLOCK = 4096, LARGEST_BLOCK = 4 << 20 };

struct arena_block {
	struct arena_block *next;
	uint64_t data[];
};

static char *add_block(struct arena *arena, size_t size, struct diag *diag)
{
	struct arena_block *block =
		memory_prefer_huge(malloc(sizeof *block + size), sizeof *block + size);

	if (!block) {
		diag_no_memory(diag);
		return NULL;
	}
	block->next = arena->blocks;
	arena->blocks = block;
	arena->size += size;
	return (char *)block->data;
}

void *arena_array(struct arena *arena, size_t count, size_t item_size, struct diag *diag)
{
	size_t size;

	if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX / 2) {
		diag_no_memory(diag);
		return NULL;
	}
	size = roundup(MAX(size, 1), ALIGNMENT);
	if (size > arena->room) {
		size_t block_size = MIN(MAX(arena->size, FIRST_BLOCK), LARGEST_BLOCK);
		char *block;

		/* A large item gets its own block, so the current one stays in use. */
		if (size > block_size / 4)
			return add_block(arena, size, diag);
		block = add_block(arena, block_size, diag);
		if (!block)
			return NULL;
		arena->next = block;
		arena->room = block_size;
	}
	arena->room -= size;
	arena->next += size;
	return arena->next - size;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t item_size, struct diag *diag)
{
	void *items = arena_array(arena, count, item_size, diag);

	return items ? memset(items, 0, count * item_size) : NULL;
}

char *arena_copy(struct arena *arena, struct span text, struct diag *diag)
{
	char *copy = arena_array(arena, text.len + 1, 1, diag);

	if (copy) {
		memcpy(copy, text.ptr, text.len);
		copy[text.len] = '\0';
	}
	return copy;
}

void arena_free(struct arena *arena)
{
	for (struct arena_block *block = arena->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
