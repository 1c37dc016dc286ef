#include "formats/perf/sites.h"

#include "base/sort.h"

static int push_frame(struct sites *sites, struct frame frame, struct diag *diag)
{
	uint32_t id;

	if (profile_add_frame(sites->images->profile, frame, &id, diag) < 0)
		return -1;
	return vec_push(&sites->frames, id, diag);
}

static int push_source(struct sites *sites, const struct image *image,
		       const struct source_frame *source, uint32_t flags, struct diag *diag)
{
	uint64_t key = (uintptr_t)source->function;
	struct frame frame = { .function = map_get(&sites->functions, key),
			       .line = source->line,
			       .discriminator = source->discriminator,
			       .flags = flags };

	if (sites->images->names_only)
		frame.line = frame.discriminator = 0;
	if (frame.function == NO_ID &&
	    (source_add_function(sites->images->profile, source->function, image->module,
				 &frame.function, diag) < 0 ||
	     map_put(&sites->functions, key, frame.function, diag) < 0))
		return -1;
	return push_frame(sites, frame, diag);
}

/* With an empty name, the profile names the frame after its module. */
static int push_name(struct sites *sites, const char *name, uint32_t module, struct diag *diag)
{
	struct source_function source = { .name = name, .linkage = "", .file = "" };
	struct frame frame = { 0 };

	if (source_add_function(sites->images->profile, &source, module, &frame.function, diag) < 0)
		return -1;
	return push_frame(sites, frame, diag);
}

static int describe_kernel(struct sites *sites, const struct image *image, uint64_t address,
			   struct diag *diag)
{
	const struct kernel *kernel = &sites->images->kernel;
	const char *name;

	if (kernel_name_at(&sites->images->kernel, address, &name, diag) < 0)
		return -1;
	if (!name && sites->wants_kernel && !sites->warned_of_kernel &&
	    (!kernel->anchor || (address >= kernel->start && address < kernel->end))) {
		sites->warned_of_kernel = true;
		diag_warn(diag,
			  "kernel frames stay unnamed: the recorded kernel is not the running one, "
			  "or kernel.kptr_restrict hides its symbols");
	}
	return push_name(sites, name ? name : "", image->module, diag);
}

static bool starts_threads(const char *name)
{
	static const char *const names[] = {
		"main",
		"_start",
		"_dl_start_user",
		"__libc_start_main",
		"__libc_start_call_main",
		"start_thread",
		"__start_context",
		"runtime.goexit",
		"runtime.goexit.abi0",
		"runtime.mstart",
		"runtime.mstart.abi0",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static bool is_c_library(const char *path)
{
	struct span name = span_basename(span_of(path));

	return span_starts(name, SPAN("libc.so")) || span_starts(name, SPAN("libc-2")) ||
	       span_starts(name, SPAN("libpthread")) || span_starts(name, SPAN("ld-musl"));
}

/* For a site whose address is known. Comes after binary_locate, which brings in .debug_frame. */
static int describe_code(struct sites *sites, struct site *site, struct diag *diag)
{
	struct binary *binary = site->image->calls.binary;
	enum frame_state state = binary_frame_state(binary, site->address);

	site->symbol = binary_symbol_at(binary, site->address);
	site->unlinked = state == FRAME_STATE_UNLINKED || (site->symbol && site->symbol->stub);
	site->is_root = state == FRAME_STATE_OUTERMOST ||
			(site->symbol && starts_threads(site->symbol->name));
	uint64_t key = site->symbol ? (uintptr_t)site->symbol : (uintptr_t)site->image;

	site->arrival = map_get(&sites->arrivals, key);
	if (site->arrival != NO_ID)
		return 0;
	site->arrival = (uint32_t)sites->arrivals.count;
	return map_put(&sites->arrivals, key, site->arrival, diag);
}

static int describe_user(struct sites *sites, struct site *site, uint64_t offset, struct diag *diag)
{
	struct image *image = site->image;
	struct binary *binary = image->calls.binary;
	struct source_location location = { 0 };

	if (binary && elf_file_address(binary_file(binary), offset, &site->address) &&
	    (binary_locate(binary, site->address, &location, diag) < 0 ||
	     describe_code(sites, site, diag) < 0))
		return -1;
	site->may_be_root = location.depth == 0 && is_c_library(image->path);
	for (size_t i = 0; i < location.depth; i++)
		if (push_source(sites, image, &location.frames[i], i ? FRAME_INLINED : 0, diag) < 0)
			return -1;
	return location.depth == 0 ? push_name(sites, "", image->module, diag) : 0;
}

static int describe(struct sites *sites, struct site *site, uint64_t offset, struct diag *diag)
{
	if (!site->image)
		return push_name(sites, "", 0, diag);
	if (images_load(sites->images, site->image, diag) < 0)
		return -1;
	if (site->image->kind == MODULE_KERNEL)
		return describe_kernel(sites, site->image, offset, diag);
	if (site->image->kind == MODULE_JIT) {
		const struct symbol *symbol =
			symbol_table_find(&site->image->generated.table, offset);

		return push_name(sites, symbol ? symbol->name : "", site->image->module, diag);
	}
	return describe_user(sites, site, offset, diag);
}

int sites_find(struct sites *sites, struct image *image, uint64_t offset, uint32_t *id,
	       struct diag *diag)
{
	struct map *known = image ? &image->sites : &sites->unmapped;
	uint64_t key = image ? offset : 0;

	*id = map_get(known, key);
	if (*id != NO_ID)
		return 0;
	struct site site = { .frames.first = (uint32_t)sites->frames.len,
			     .image = image,
			     .arrival = NO_ID };

	if (describe(sites, &site, offset, diag) < 0)
		return -1;
	site.frames.count = (uint32_t)sites->frames.len - site.frames.first;
	*id = (uint32_t)sites->all.len;
	return vec_push(&sites->all, site, diag) < 0 ? -1 : map_put(known, key, *id, diag);
}

static int make_link(struct sites *sites, const struct site *caller, const struct site *callee,
		     bool unlinked, struct site_link *out, struct diag *diag)
{
	struct restorer *r = &sites->restorer;
	struct function_place place = { &callee->image->calls, callee->symbol };

	if (restore_frames(r, &caller->image->calls, caller->address + 1, place, unlinked, diag) <
	    0)
		return -1;
	out->restored = (struct frame_run){ (uint32_t)sites->frames.len, (uint32_t)r->frames.len };
	out->flags = (r->gap ? FRAME_GAP : 0) | (r->indirect ? FRAME_INDIRECT : 0);
	for (size_t i = 0; i < r->frames.len; i++) {
		const struct restored_frame *frame = &r->frames.at[i];
		const struct image *image =
			frame->calls == place.calls ? callee->image : caller->image;
		uint32_t flags = (frame->inlined ? FRAME_INLINED : 0) |
				 (frame->after_gap ? FRAME_GAP : 0) |
				 (frame->indirect ? FRAME_INDIRECT : 0);

		if (push_source(sites, image, &frame->source, flags, diag) < 0)
			return -1;
	}
	return 0;
}

int sites_link(struct sites *sites, uint32_t caller, uint32_t callee, bool exact,
	       struct site_link *out, struct diag *diag)
{
	const struct site *from = &sites->all.at[caller], *to = &sites->all.at[callee];
	bool unlinked = to->unlinked && !exact;

	if (from->arrival == NO_ID || to->arrival == NO_ID) {
		*out = (struct site_link){ .flags = unlinked ? FRAME_GAP : 0 };
		return 0;
	}
	uint64_t key = pair_of(caller, to->arrival << 1 | unlinked);
	uint32_t id = map_get(&sites->link_ids, key);

	if (id != NO_ID) {
		*out = sites->links.at[id];
		return 0;
	}
	if (make_link(sites, from, to, unlinked, out, diag) < 0 ||
	    vec_push(&sites->links, *out, diag) < 0)
		return -1;
	return map_put(&sites->link_ids, key, (uint32_t)sites->links.len - 1, diag);
}

int sites_flag_frame(struct sites *sites, uint32_t *frame, uint32_t flags, struct diag *diag)
{
	uint64_t key = pair_of(*frame, flags);
	uint32_t id = map_get(&sites->flagged, key);

	if (id == NO_ID) {
		struct frame flagged = *profile_frame(sites->images->profile, *frame);

		flagged.flags |= flags;
		if (profile_add_frame(sites->images->profile, flagged, &id, diag) < 0 ||
		    map_put(&sites->flagged, key, id, diag) < 0)
			return -1;
	}
	*frame = id;
	return 0;
}

void sites_free(struct sites *sites)
{
	vec_free(&sites->frames);
	vec_free(&sites->all);
	vec_free(&sites->links);
	map_free(&sites->link_ids);
	map_free(&sites->arrivals);
	map_free(&sites->functions);
	map_free(&sites->flagged);
	map_free(&sites->unmapped);
	restorer_free(&sites->restorer);
}
