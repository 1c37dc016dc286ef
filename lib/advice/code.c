#include "advice/code.h"

#include "base/map.h"
#include "base/sort.h"

struct line_sum {
	uint64_t key, bytes, marks, shape;
	uint32_t copies;
};

struct survey {
	struct code *code;
	VEC(struct line_sum) sums;
	struct map sum_of_key;
	struct map copies; /* the hashes of the inline chains that were seen */
	struct map hosted; /* the set of code.copies */
};

uint32_t code_no_discriminator(uint32_t encoded)
{
	(void)encoded;
	return 0;
}

static uint64_t line_key(const struct code *code, uint32_t function, uint32_t first_line,
			 uint32_t line, uint32_t discriminator)
{
	uint32_t place =
		(line - first_line) << 16 | place_discriminator(code->decode(discriminator));

	return pair_of(function, line ? place : NO_ID);
}

static int add_function(struct code *code, const char *name, uint32_t unit, uint32_t *id,
			struct diag *diag)
{
	int is_new = strtab_add(&code->names, span_of(name), id, diag);

	if (is_new < 0)
		return -1;
	if (is_new)
		return vec_push(&code->functions, ((struct code_function){ .unit = unit }), diag);
	code->functions.at[*id].in_many_units |= code->functions.at[*id].unit != unit;
	return 0;
}

static int find_sum(struct survey *s, uint64_t key, uint32_t *id, struct diag *diag)
{
	*id = map_get(&s->sum_of_key, key);
	if (*id != NO_ID)
		return 0;
	*id = (uint32_t)s->sums.len;
	if (vec_push(&s->sums, ((struct line_sum){ .key = key }), diag) < 0)
		return -1;
	return map_put(&s->sum_of_key, key, *id, diag);
}

static int add_bytes(struct survey *s, uint32_t id, uint64_t chain, uint64_t bytes,
		     struct diag *diag)
{
	s->sums.at[id].bytes += bytes;
	if (bytes == 0 || map_get(&s->copies, chain) != NO_ID)
		return 0;
	s->sums.at[id].copies++;
	return map_put(&s->copies, chain, id, diag);
}

static uint64_t hash_column(uint64_t key, uint32_t column)
{
	uint64_t parts[] = { key, column };

	return hash_bytes(BYTES_OF(parts));
}

static void add_mark(struct line_sum *sum, uint64_t number)
{
	sum->marks |= (uint64_t)1 << number % 64;
}

static int add_column(struct code *code, struct line_sum *sum, uint32_t column, struct diag *diag)
{
	uint64_t key = sum->key, hash = hash_column(key, column);

	if (pair_low(key) == NO_ID || map_get(&code->columns, hash) != NO_ID)
		return 0;
	code->functions.at[pair_high(key)].shape += hash_column(pair_low(key), column);
	sum->shape += hash_column(place_discriminator(pair_low(key)), column);
	add_mark(sum, column);
	return map_put(&code->columns, hash, 0, diag);
}

static int add_copy(struct survey *s, uint32_t host, uint32_t function, struct diag *diag)
{
	uint64_t pair = pair_of(host, function);

	if (host == function || map_get(&s->hosted, pair) != NO_ID)
		return 0;
	return map_put(&s->hosted, pair, 0, diag) < 0 ? -1 : vec_push(&s->code->copies, pair, diag);
}

static int add_range(void *context, const struct code_range *range, struct diag *diag)
{
	struct survey *s = context;
	const struct source_location *location = &range->location;
	uint64_t chain = hash_u64(range->symbol->address);
	uint32_t host = NO_ID, sum = NO_ID;

	for (size_t i = 0; i < location->depth; i++) {
		const struct source_frame *frame = &location->frames[i];
		uint32_t function;
		uint64_t key;

		if (add_function(s->code, frame->function->linkage, frame->unit, &function, diag) <
		    0)
			return -1;
		if (i == 0)
			host = function;
		s->code->functions.at[function].has_body |= i == 0;
		if (sum != NO_ID)
			add_mark(&s->sums.at[sum], hash_bytes(span_of(frame->function->linkage)));
		key = line_key(s->code, function, frame->function->first_line, frame->line,
			       frame->discriminator);
		chain = hash_u64(chain ^ key);
		if (find_sum(s, key, &sum, diag) < 0 ||
		    add_bytes(s, sum, chain, i + 1 == location->depth ? range->bytes : 0, diag) <
			    0 ||
		    add_copy(s, host, function, diag) < 0 ||
		    add_column(s->code, &s->sums.at[sum], frame->column, diag) < 0)
			return -1;
	}
	return 0;
}

int code_walk(struct binary *binary, code_visitor *visit, void *context, struct diag *diag)
{
	size_t count;
	const struct symbol *symbols = binary_symbols(binary, &count);

	for (size_t i = 0; i < count; i++) {
		struct code_range range = { .symbol = &symbols[i] };
		uint64_t end = symbols[i].address + symbols[i].size;

		for (uint64_t at = symbols[i].address; at < end; at = range.location.end) {
			if (binary_locate(binary, at, &range.location, diag) < 0)
				return -1;
			range.bytes = MIN(range.location.end, end) - at;
			if (range.location.depth > 0 && range.location.frames[0].unit != 0 &&
			    visit(context, &range, diag) < 0)
				return -1;
		}
	}
	return 0;
}

static int list_lines(struct survey *s, struct diag *diag)
{
	struct code *code = s->code;

	if (vec_sort_by_key(&s->sums, diag) < 0 ||
	    vec_resize(&code->lines, s->sums.len, diag) < 0 ||
	    vec_resize(&code->line_keys, s->sums.len, diag) < 0)
		return -1;
	for (uint32_t i = 0; i < s->sums.len; i++) {
		const struct line_sum *sum = &s->sums.at[i];
		struct code_function *function = &code->functions.at[pair_high(sum->key)];
		double bytes = (double)sum->bytes / MAX(sum->copies, 1);

		code->line_keys.at[i] = sum->key;
		code->lines.at[i] = (struct code_line){ pair_high(sum->key), pair_low(sum->key),
							bytes, sum->marks, sum->shape };
		if (function->end_line == 0)
			function->first_line = i;
		function->end_line = i + 1;
		function->bytes += bytes;
	}
	return 0;
}

int code_measure(struct code *code, struct binary *binary, discriminator_decoder *decode,
		 struct diag *diag)
{
	struct survey s = { .code = code };
	int rc;

	code->decode = decode;
	rc = code_walk(binary, add_range, &s, diag);
	if (rc == 0)
		rc = list_lines(&s, diag);
	vec_free(&s.sums);
	map_free(&s.sum_of_key);
	map_free(&s.copies);
	map_free(&s.hosted);
	return rc;
}

uint32_t code_find_line(const struct code *code, uint32_t function, uint32_t first_line,
			uint32_t line, uint32_t discriminator)
{
	uint64_t key = line_key(code, function, first_line, line, discriminator);
	size_t i = lower_bound_u64(code->line_keys.at, code->line_keys.len, key);

	return i < code->line_keys.len && code->line_keys.at[i] == key ? (uint32_t)i : NO_ID;
}

bool code_has_column(const struct code *code, uint32_t line, uint32_t column)
{
	return map_get(&code->columns, hash_column(code->line_keys.at[line], column)) != NO_ID;
}

bool code_shares_unit(const struct code *code, uint32_t caller, uint32_t callee)
{
	const struct code_function *a = &code->functions.at[caller];
	const struct code_function *b = &code->functions.at[callee];

	/* A body that several units hold comes from a header. */
	return a->unit == b->unit || b->in_many_units;
}

void code_free(struct code *code)
{
	strtab_free(&code->names);
	vec_free(&code->functions);
	vec_free(&code->lines);
	vec_free(&code->line_keys);
	vec_free(&code->copies);
	map_free(&code->columns);
}
