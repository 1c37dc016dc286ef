#include "profile/profile.h"

#include "base/buffer.h"
#include "base/hash.h"

enum { REPEATED_BITS = 15, REPEATED_FIELDS = 5 };

/* A function or a frame that was added more than once. */
struct repeated {
	uint32_t fields[REPEATED_FIELDS];
	uint32_t id_plus_one;
};

_Static_assert(sizeof(struct function) == REPEATED_FIELDS * sizeof(uint32_t) &&
		       sizeof(struct frame) == sizeof(struct function),
	       "one kind of cache serves both");

static int intern(struct strtab *table, struct span bytes, uint32_t *id, struct diag *diag)
{
	return strtab_add(table, bytes, id, diag) < 0 ? -1 : 0;
}

static inline size_t cache_slot(const uint32_t fields[REPEATED_FIELDS])
{
	uint64_t hash = 0;

	for (size_t i = 0; i < REPEATED_FIELDS; i++)
		hash = hash * 8191 + fields[i];
	return hash_u64(hash) >> (64 - REPEATED_BITS);
}

/* Each input of a merge repeats most of the others. The cache finds those in one access. */
static inline int intern_cached(struct strtab *table, struct repeated **cache,
				const uint32_t fields[REPEATED_FIELDS], uint32_t *id,
				struct diag *diag)
{
	size_t slot = cache_slot(fields);
	int rc;

	if (*cache && (*cache)[slot].id_plus_one != 0 &&
	    memcmp((*cache)[slot].fields, fields, sizeof(*cache)->fields) == 0) {
		*id = (*cache)[slot].id_plus_one - 1;
		return 0;
	}
	rc = strtab_add(table, (struct span){ (const char *)fields, sizeof(*cache)->fields }, id,
			diag);
	if (rc != 0)
		return MIN(rc, 0);
	if (!*cache && !(*cache = calloc((size_t)1 << REPEATED_BITS, sizeof **cache)))
		return diag_no_memory(diag);
	memcpy((*cache)[slot].fields, fields, sizeof(*cache)->fields);
	(*cache)[slot].id_plus_one = *id + 1;
	return 0;
}

int profile_init(struct profile *p, struct diag *diag)
{
	uint32_t id;

	*p = (struct profile){ 0 };
	if (profile_add_string(p, SPAN(""), &id, diag) < 0)
		return -1;
	return profile_add_module(p, (struct module){ 0 }, &id, diag);
}

void profile_free(struct profile *p)
{
	strtab_free(&p->strings);
	strtab_free(&p->modules);
	strtab_free(&p->functions);
	strtab_free(&p->frames);
	strtab_free(&p->columns);
	vec_free(&p->named_frames);
	free(p->repeated_functions);
	free(p->repeated_frames);
	p->repeated_functions = p->repeated_frames = NULL;
}

int profile_add_string(struct profile *p, struct span text, uint32_t *id, struct diag *diag)
{
	return intern(&p->strings, text, id, diag);
}

int profile_add_module(struct profile *p, struct module module, uint32_t *id, struct diag *diag)
{
	return intern(&p->modules, BYTES_OF(module), id, diag);
}

static int name_after_module(struct profile *p, uint32_t module, uint32_t *name, struct diag *diag)
{
	struct span path = profile_string(p, profile_module(p, module)->path);
	struct buffer text = { 0 };
	int rc;

	if (path.len == 0)
		return profile_add_string(p, SPAN("<unknown>"), name, diag);
	buffer_add_char(&text, '[');
	buffer_add(&text, span_basename(path));
	buffer_add_char(&text, ']');
	rc = buffer_check(&text, diag) < 0 ? -1
					   : profile_add_string(p, buffer_span(&text), name, diag);
	buffer_free(&text);
	return rc;
}

int profile_add_function(struct profile *p, struct function function, uint32_t *id,
			 struct diag *diag)
{
	if (function.name == 0)
		function.name = function.linkage;
	if (function.name == 0 && name_after_module(p, function.module, &function.name, diag) < 0)
		return -1;
	if (function.linkage == function.name)
		function.linkage = 0;
	return intern_cached(&p->functions, &p->repeated_functions, (const uint32_t *)&function, id,
			     diag);
}

int profile_add_frame(struct profile *p, struct frame frame, uint32_t *id, struct diag *diag)
{
	return intern_cached(&p->frames, &p->repeated_frames, (const uint32_t *)&frame, id, diag);
}

void profile_expect_frame(const struct profile *p, const struct frame *frame)
{
	if (p->repeated_frames)
		__builtin_prefetch(&p->repeated_frames[cache_slot((const uint32_t *)frame)]);
}

int profile_add_named_frame(struct profile *p, struct span name, uint32_t *id, struct diag *diag)
{
	struct function function = { 0 };
	struct frame frame = { 0 };

	if (profile_add_string(p, name, &function.name, diag) < 0)
		return -1;
	if (function.name >= p->named_frames.len &&
	    vec_resize(&p->named_frames, strtab_count(&p->strings), diag) < 0)
		return -1;
	*id = p->named_frames.at[function.name] - 1;
	if (*id != NO_ID)
		return 0;
	if (profile_add_function(p, function, &frame.function, diag) < 0 ||
	    profile_add_frame(p, frame, id, diag) < 0)
		return -1;
	p->named_frames.at[function.name] = *id + 1;
	return 0;
}

int profile_add_named_frames(struct profile *p, const struct span *names, size_t count,
			     uint32_t *ids, struct diag *diag)
{
	strtab_find_batch(&p->strings, names, count, ids);
	for (size_t i = 0; i < count; i++) {
		ids[i] = ids[i] < p->named_frames.len ? p->named_frames.at[ids[i]] - 1 : NO_ID;
		if (ids[i] == NO_ID && profile_add_named_frame(p, names[i], &ids[i], diag) < 0)
			return -1;
	}
	return 0;
}

int profile_add_column(struct profile *p, struct span type, struct span unit, uint32_t *id,
		       struct diag *diag)
{
	struct column column;

	if (profile_add_string(p, type, &column.type, diag) < 0 ||
	    profile_add_string(p, unit, &column.unit, diag) < 0)
		return -1;
	return intern(&p->columns, BYTES_OF(column), id, diag);
}

int profile_add_count_column(struct profile *p, uint32_t *id, struct diag *diag)
{
	return profile_add_column(p, SPAN("samples"), SPAN("count"), id, diag);
}

int profile_compare_columns(const struct profile *p, const struct column *a, const struct column *b)
{
	int order = span_compare(profile_string(p, a->type), profile_string(p, b->type));

	return order != 0 ? order
			  : span_compare(profile_string(p, a->unit), profile_string(p, b->unit));
}
