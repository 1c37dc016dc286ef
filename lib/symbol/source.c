#include "symbol/source.h"

#include "profile/profile.h"

int source_intern_strings(struct profile *profile, const struct source_function *source,
			  uint32_t module, struct function *out, struct diag *diag)
{
	const char *linkage = strcmp(source->linkage, source->name) != 0 ? source->linkage : "";

	*out = (struct function){ .first_line = source->first_line, .module = module };
	if (profile_add_string(profile, span_of(source->name), &out->name, diag) < 0 ||
	    profile_add_string(profile, span_of(linkage), &out->linkage, diag) < 0)
		return -1;
	return profile_add_string(profile, span_of(source->file), &out->file, diag);
}

int source_add_function(struct profile *profile, const struct source_function *source,
			uint32_t module, uint32_t *id, struct diag *diag)
{
	struct function function;

	if (source_intern_strings(profile, source, module, &function, diag) < 0)
		return -1;
	return profile_add_function(profile, function, id, diag);
}
