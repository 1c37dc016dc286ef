/* key.h: the parts of a benchmark's name, and the keys by which expressions refer to a result. */
#ifndef CSG_BENCH_KEY_H
#define CSG_BENCH_KEY_H

#include "base/buffer.h"
#include "bench/config.h"

struct subject {
	struct span name, file;
	const struct config *config;
};

/* For ".name", ".fullname", ".file", "/part" or a configuration key. Borrowed from the subject. */
struct span key_value(struct span key, const struct subject *subject);
/* Appends the name less what the keys in `claimed` stand for. */
void key_reduce_name(struct span text, const struct strtab *claimed, struct buffer *out);

#endif
