/* buffer.h: bytes that are built piece by piece. A failed growth is remembered and tested once. */
#ifndef CSG_BASE_BUFFER_H
#define CSG_BASE_BUFFER_H

#include "base/span.h"
#include "base/vec.h"

/* A zeroed one is empty. Set len to shorten it. */
struct buffer {
	char *at;
	size_t len, cap;
	bool failed;
};

bool buffer_grow(struct buffer *b, size_t extra);

/* Appends n bytes for the caller to fill. Returns them, valid until the next append, or NULL. */
static inline char *buffer_extend(struct buffer *b, size_t n)
{
	if ((!b->at || b->cap - b->len <= n) && !buffer_grow(b, n))
		return NULL;
	b->len += n;
	return b->at + b->len - n;
}

/* s must not lie in the buffer itself. */
static inline void buffer_add(struct buffer *b, struct span s)
{
	char *to = buffer_extend(b, s.len);

	if (to)
		memcpy(to, s.ptr, s.len);
}

static inline void buffer_add_char(struct buffer *b, char c)
{
	buffer_add(b, (struct span){ &c, 1 });
}

/* Valid until the next append. */
static inline struct span buffer_span(const struct buffer *b)
{
	return (struct span){ b->at ? b->at : "", b->len };
}

static inline int buffer_check(const struct buffer *b, struct diag *diag)
{
	return b->failed ? diag_no_memory(diag) : 0;
}

void buffer_add_repeated(struct buffer *b, char c, size_t count);
void buffer_add_u64(struct buffer *b, uint64_t value);
void buffer_add_i64(struct buffer *b, int64_t value);
/* As UTF-8. Returns false, and adds nothing, for a surrogate or a number past Unicode. */
bool buffer_add_code_point(struct buffer *b, uint32_t code);
/* The low `size` bytes of value, little-endian. */
void buffer_add_le(struct buffer *b, uint64_t value, size_t size);
PRINTF_LIKE(2) void buffer_printf(struct buffer *b, const char *format, ...);
/* The content with a NUL after it, valid until the next append. */
const char *buffer_text(struct buffer *b);
void buffer_free(struct buffer *b);

#endif
