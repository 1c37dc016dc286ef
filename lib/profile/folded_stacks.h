/* folded_stacks.h: stacks of printed names, added up and written as "main;parse;lex 42". */
#ifndef CSG_PROFILE_FOLDED_STACKS_H
#define CSG_PROFILE_FOLDED_STACKS_H

#include "base/buffer.h"
#include "profile/calltree.h"

/* Values are whole, so a fraction is kept apart, as so many parts of one. */
#define FOLDED_PARTS 1000000000

/* A zeroed one is empty. */
struct folded_stacks {
	struct strtab names;
	struct calltree tree; /* its frames are ids of names */
	/* By stack of the tree; may be short. The second is for the other side of a diff. */
	i64_vec weights[2];
	i64_vec parts[2]; /* likewise: what fractions add to those */
	bool is_diff;
	struct buffer scratch; /* private */
};

/* The id of a name as it is printed: with ":" for ";", and a space for CR or LF. */
int folded_stacks_name(struct folded_stacks *s, struct span name, uint32_t *id, struct diag *diag);
/* Appends a line for each stack that has weight, sorted bytewise by stack. */
int folded_stacks_write(const struct folded_stacks *s, struct buffer *out, struct diag *diag);
/* The same, to a path as output_save takes it. */
int folded_stacks_save(const struct folded_stacks *s, const char *path, struct diag *diag);
/* Whether there is no line to write. */
bool folded_stacks_is_empty(const struct folded_stacks *s);
void folded_stacks_free(struct folded_stacks *s);

static inline int64_t folded_stacks_weight(const struct folded_stacks *s, size_t side, size_t stack)
{
	return stack < s->weights[side].len ? s->weights[side].at[stack] : 0;
}

#endif
