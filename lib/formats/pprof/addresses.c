/* The frames of a location that has only an address. */
#include "formats/pprof/tables.h"

#include "symbol/shelf.h"

static bool link_address(const struct pprof_mapping *mapping, const struct binary *binary,
			 uint64_t *address)
{
	/* A mapping without a range stands for a program that was not relocated. */
	if (mapping->start == 0 && mapping->offset == 0 &&
	    (mapping->limit == 0 || mapping->limit == UINT64_MAX))
		return true;
	return *address >= mapping->start && *address < mapping->limit &&
	       elf_file_address(binary_file(binary), *address - mapping->start + mapping->offset,
				address);
}

/* As in pprof, a caller's address is taken to lie within its call instruction already. */
int pprof_add_located_frames(struct pprof_tables *t, const struct pprof_mapping *mapping,
			     uint64_t address, struct diag *diag)
{
	const struct module *module = profile_module(t->profile, mapping->module);
	struct source_location location;
	struct binary *binary;

	if (shelf_find(t->binaries, profile_string(t->profile, module->path).ptr,
		       profile_string(t->profile, module->build_id).ptr, &binary, diag) < 0)
		return -1;
	if (!binary || !link_address(mapping, binary, &address))
		return 0;
	if (binary_locate(binary, address, &location, diag) < 0)
		return -1;
	for (size_t i = 0; i < location.depth; i++) {
		const struct source_frame *source = &location.frames[i];
		struct frame frame = { .line = source->line,
				       .discriminator = source->discriminator,
				       .flags = i > 0 ? FRAME_INLINED : 0 };
		uint32_t id;

		if (source_add_function(t->profile, source->function, mapping->module,
					&frame.function, diag) < 0 ||
		    profile_add_frame(t->profile, frame, &id, diag) < 0 ||
		    vec_push(&t->frames, id, diag) < 0)
			return -1;
	}
	return 0;
}
