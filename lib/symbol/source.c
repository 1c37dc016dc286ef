#include "symbol/source.h"

#include "profile/profile.h"

int source_add_function(struct profile *profile, const struct source_function *source,
			uint32_t module, uint32_t *id, struct diag *diag)
{
	struct function function = { .first_line = source->first_line, .module = module };
	const char *linkage = strcmp(source->linkage, source->name) != 0 ? source->linkage : "";

	if (profile_add_string(profile, span_of(source->name), &function.name, diag) < 0 ||
	    profile_add_string(profile, span_of(linkage), &function.linkage, diag) < 0 ||
	    profile_add_string(profile, span_of(source->file), &function.file, diag) < 0)
		return -1;
	return profile_add_function(profile, function, id, diag);
}
