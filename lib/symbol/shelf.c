#include "symbol/shelf.h"

#include <strings.h>
#include <unistd.h>

static int keep(struct shelf *s, struct binary *binary, const char *name, struct diag *diag)
{
	if (vec_push(&s->binaries, ((struct shelved_binary){ binary, name, false }), diag) == 0)
		return 0;
	binary_close(binary);
	return -1;
}

int shelf_add(struct shelf *s, const char *path, struct diag *diag)
{
	struct binary *binary = binary_open(path, diag);

	return binary ? keep(s, binary, path, diag) : -1;
}

static uint32_t find_named(const struct shelf *s, const char *path, const char *build_id)
{
	for (uint32_t i = 0; i < s->binaries.len && s->binaries.at[i].name; i++) {
		const struct shelved_binary *named = &s->binaries.at[i];

		if (build_id[0] ? strcasecmp(build_id, binary_build_id(named->binary)) == 0
				: span_equal(span_basename(span_of(path)),
					     span_basename(span_of(named->name))))
			return i;
	}
	return NO_ID;
}

/* A profile from another host names many files that are not here, which is no fault. */
static int open_at_path(struct shelf *s, const char *path, const char *build_id, uint32_t *place,
			struct diag *diag)
{
	struct diag reason = { 0 };
	struct binary *binary;

	if (!build_id[0] || access(path, F_OK) < 0)
		return 0;
	if (!(binary = binary_open(path, &reason))) {
		diag_warn(diag, "%s; its addresses stay unnamed", reason.text);
		return 0;
	}
	if (strcasecmp(build_id, binary_build_id(binary)) == 0) {
		*place = (uint32_t)s->binaries.len;
		return keep(s, binary, NULL, diag);
	}
	diag_warn(diag,
		  "%s: is not the recorded build %s, so its addresses stay unnamed; try --binary",
		  path, build_id);
	binary_close(binary);
	return 0;
}

int shelf_find(struct shelf *s, const char *path, const char *build_id, struct binary **out,
	       struct diag *diag)
{
	uint32_t module, *place;
	int is_new;

	s->key.len = 0;
	buffer_printf(&s->key, "%s%c%s", build_id, 0, path);
	if (buffer_check(&s->key, diag) < 0 ||
	    (is_new = strtab_add(&s->modules, buffer_span(&s->key), &module, diag)) < 0 ||
	    (is_new && vec_push(&s->answers, find_named(s, path, build_id), diag) < 0))
		return -1;
	place = &s->answers.at[module];
	if (is_new && *place == NO_ID && open_at_path(s, path, build_id, place, diag) < 0)
		return -1;
	*out = NULL;
	if (*place != NO_ID) {
		*out = s->binaries.at[*place].binary;
		s->binaries.at[*place].is_used = true;
	}
	return 0;
}

void shelf_free(struct shelf *s)
{
	for (size_t i = 0; i < s->binaries.len; i++)
		binary_close(s->binaries.at[i].binary);
	vec_free(&s->binaries);
	strtab_free(&s->modules);
	vec_free(&s->answers);
	buffer_free(&s->key);
}
