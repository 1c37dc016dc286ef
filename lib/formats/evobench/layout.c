/* The quick way: lines spelled exactly as the probes write them. It leaves any doubt to json.c. */
#include "base/simd.h"
#include "formats/evobench/line.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* No step goes past the line's newline, and none looks further on than the block's padding. */

/* A literal of 1 to 16 bytes. GCC would call memcmp here, as it takes most of a line for cold. */
ALWAYS_INLINE bool skip(const char **at, struct span literal)
{
	uint64_t differences = 0;
	size_t len = literal.len;

	if (len >= 8) {
		differences = (load_le64(*at) ^ load_le64(literal.ptr)) |
			      (load_le64(*at + len - 8) ^ load_le64(literal.ptr + len - 8));
	} else {
#pragma GCC unroll 8
		for (size_t i = 0; i < len; i++)
			differences |= (uint64_t)(unsigned char)literal.ptr[i] << 8 * i;
		differences = (differences ^ load_le64(*at)) << (64 - 8 * len);
	}
	if (__builtin_expect(differences != 0, 0))
		return false;
	*at += len;
	return true;
}

/* Each byte holds the value of a digit, the most significant in the lowest. */
ALWAYS_INLINE uint64_t eight_digits(uint64_t bytes)
{
	bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ffU;
	bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffffU;
	return (bytes * 10000 + (bytes >> 32)) & 0xffffffffU;
}

/* The label, then a number of at most 18 digits. */
ALWAYS_INLINE bool number(const char **at, struct span label, uint64_t *out)
{
	uint64_t bytes, others;
	const char *p;
	unsigned len;

	if (!skip(at, label))
		return false;
	p = *at;
	bytes = load_le64(p) ^ 0x3030303030303030U;
	others = ((bytes + 0x7676767676767676U) | bytes) & 0x8080808080808080U;
	len = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
	if (len == 0 || ((p[0] == '0') & (len > 1)))
		return false;
	*out = eight_digits(bytes << (64 - 8 * len));
	for (; !others && len < 18 && ascii_is_digit(p[len]); len++)
		*out = *out * 10 + (uint64_t)(p[len] - '0');
	*at += len;
	return true;
}

ALWAYS_INLINE bool id(const char **at, struct span label, uint32_t *out)
{
	uint64_t value;

	if (!number(at, label, &value))
		return false;
	*out = (uint32_t)value;
	return value <= UINT32_MAX;
}

/* What follows an opening quote. *quoted gets both quotes. */
ALWAYS_INLINE bool string(const char **at, struct span *quoted)
{
	for (const char *p = *at;;) {
		bytes16 bytes = simd_load(p);
		uint32_t stops = simd_mask((bytes == '"') | (bytes == '\\') | (bytes == '\n'));

		if (stops == 0) {
			p += SIMD_WIDTH;
			continue;
		}
		p += __builtin_ctz(stops);
		if (*p == '"') {
			*quoted = (struct span){ *at - 1, (size_t)(p - *at) + 2 };
			*at = p + 1;
			return true;
		}
		if (p[0] == '\n' || p[1] == '\n')
			return false;
		p += 2;
	}
}

ALWAYS_INLINE bool clock_at(const char **at, struct span label, struct span fraction_label,
			    uint64_t unit, int64_t *out)
{
	uint64_t seconds, fraction;

	return number(at, label, &seconds) && number(at, fraction_label, &fraction) &&
	       evo_time(seconds, fraction, unit, out);
}

ALWAYS_INLINE bool reading(const char **at, struct reading *out)
{
	int64_t *values = out->values;
	uint64_t unused, voluntary, forced;

	if (!clock_at(at, SPAN(",\"r\":{\"sec\":"), SPAN(",\"nsec\":"), 1, &values[MEASURE_REAL]) ||
	    !clock_at(at, SPAN("},\"u\":{\"sec\":"), SPAN(",\"usec\":"), 1000,
		      &values[MEASURE_USER]) ||
	    !clock_at(at, SPAN("},\"s\":{\"sec\":"), SPAN(",\"usec\":"), 1000,
		      &values[MEASURE_SYSTEM]) ||
	    !skip(at, SPAN("}")))
		return false;
	if (**at == '}') { /* as on macOS */
		out->measures = ALL_MEASURES & ~(1U << MEASURE_SWITCHES);
		values[MEASURE_SWITCHES] = 0;
		return true;
	}
	if (!number(at, SPAN(",\"maxrss\":"), &unused) ||
	    !number(at, SPAN(",\"minflt\":"), &unused) ||
	    !number(at, SPAN(",\"majflt\":"), &unused) ||
	    !number(at, SPAN(",\"inblock\":"), &unused) ||
	    !number(at, SPAN(",\"oublock\":"), &unused) ||
	    !number(at, SPAN(",\"nvcsw\":"), &voluntary) ||
	    !number(at, SPAN(",\"nivcsw\":"), &forced))
		return false;
	out->measures = ALL_MEASURES;
	values[MEASURE_SWITCHES] = (int64_t)(voluntary + forced);
	return true;
}

ALWAYS_INLINE bool timed_kind(const char **at, enum evo_kind *kind)
{
	const char *p = *at;

	/* Starts and ends come in no order that a branch could predict. */
	if (((p[1] == 'S') | (p[1] == 'E')) && p[0] == 'T' && p[2] == '"') {
		*kind = p[1] == 'S' ? EVO_SCOPE_START : EVO_SCOPE_END;
		*at += 2;
		return true;
	}
	for (*kind = EVO_POINT; *kind < EVO_KEY_VALUE; ++*kind) {
		struct span name = evo_kind_names[*kind];

		if (p[name.len] == '"' && memcmp(p, name.ptr, name.len) == 0) {
			*at += name.len;
			return true;
		}
	}
	return false;
}

ALWAYS_INLINE bool message(const char **at, struct evo_line *out, struct span *name,
			   struct span *value)
{
	if (skip(at, SPAN("KeyValue\":{"))) {
		*out = (struct evo_line){ .kind = EVO_KEY_VALUE };
		return id(at, SPAN("\"tid\":"), &out->tid) && skip(at, SPAN(",\"k\":\"")) &&
		       string(at, name) && skip(at, SPAN(",\"v\":\"")) && string(at, value);
	}
	out->value = 0;
	return timed_kind(at, &out->kind) && skip(at, SPAN("\":{\"pn\":\"")) && string(at, name) &&
	       id(at, SPAN(",\"pid\":"), &out->pid) && id(at, SPAN(",\"tid\":"), &out->tid) &&
	       number(at, SPAN(",\"n\":"), &out->number) && reading(at, &out->at);
}

/* Each spelling is decoded once. Returns as evo_add_quoted does. */
static int add_spelling(struct evo_texts *t, struct span quoted, uint32_t *text, struct diag *diag)
{
	uint32_t spelling = strtab_find(&t->spellings, quoted);
	int rc;

	if (spelling != NO_ID) {
		*text = t->spelled.at[spelling];
		return 1;
	}
	rc = evo_add_quoted(t, quoted, text, diag);
	if (rc <= 0)
		return rc;
	t->bytes += quoted.len;
	if (vec_push(&t->spelled, *text, diag) < 0)
		return -1;
	return strtab_add(&t->spellings, quoted, &spelling, diag);
}

int evo_parse_layout(struct evo_texts *t, struct span *block, struct evo_line *out,
		     struct diag *diag)
{
	struct span name, value = SPAN("");
	const char *at = block->ptr;
	int rc;

	if (!skip(&at, SPAN("{\"")) || !message(&at, out, &name, &value) ||
	    !(skip(&at, SPAN("}}\n")) || skip(&at, SPAN("}}\r\n"))))
		return 0;
	rc = add_spelling(t, name, &out->name, diag);
	if (rc > 0 && out->kind == EVO_KEY_VALUE)
		rc = add_spelling(t, value, &out->value, diag);
	if (rc > 0)
		*block = span_from(*block, (size_t)(at - block->ptr));
	return rc;
}
