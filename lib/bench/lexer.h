/* lexer.h: the tokens of filters and projections, and errors that point at one. */
#ifndef CSG_BENCH_LEXER_H
#define CSG_BENCH_LEXER_H

#include "base/arena.h"

/* The kind of an operator is its character. */
enum { TOKEN_END = 256, TOKEN_WORD, TOKEN_REGEXP, TOKEN_AND, TOKEN_OR };

struct token {
	int kind;
	struct span text; /* less quotes or slashes; borrowed from the source or the arena */
	size_t offset;
};

/* Set the first three fields and zero the rest. */
struct lexer {
	struct span source;
	struct arena *arena;
	struct diag *diag;

	struct token token; /* the one last read */
	size_t position;
	const char *objection;
	size_t objection_offset;
};

/* Read the next token. Only where a value is expected does a slash open a regexp. */
int lexer_next(struct lexer *lexer);
int lexer_next_value(struct lexer *lexer);
/* Describes a syntax error at that offset of the source, and returns -1. */
int lexer_fail(const struct lexer *lexer, size_t offset, const char *message);
/* The same for `what "TOKEN"` at the current token. */
int lexer_fail_quoting(const struct lexer *lexer, const char *what);
/* Notes a fault of meaning, which yields to any fault of syntax. lexer_finish reports the first. */
void lexer_object(struct lexer *lexer, size_t offset, const char *message);
int lexer_finish(const struct lexer *lexer);

#endif
