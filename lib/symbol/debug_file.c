#include "symbol/debug_file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* What a candidate must have: the build id, or without one the checksum of .gnu_debuglink. */
struct identity {
	const char *build_id;
	GElf_Word checksum;
};

bool debug_file_has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}

bool debug_file_cache_path(char *path, size_t size, const char *build_id, const char *member)
{
	const char *chosen = getenv("PERF_BUILDID_DIR"), *root = chosen ? chosen : getenv("HOME");

	return root && build_id[0] &&
	       (size_t)snprintf(path, size, "%s%s/.build-id/%.2s/%s/%s", root,
				chosen ? "" : "/.debug", build_id, build_id + 2, member) < size;
}

static bool open_if_same(struct elf_file *out, const char *path, struct identity wanted)
{
	if (elf_file_open(out, path))
		return false;
	bool same = wanted.build_id[0] ? strcmp(out->build_id, wanted.build_id) == 0
				       : crc32_z(0, out->image, out->size) == wanted.checksum;

	if (same && (debug_file_has_dwarf(out) || elf_file_section(out, ".debug_str") ||
		     elf_file_section(out, ".symtab")))
		return true;
	elf_file_close(out);
	return false;
}

static bool open_by_build_id(struct elf_file *out, const char *build_id)
{
	struct identity wanted = { .build_id = build_id };
	char path[PATH_MAX];

	if (!build_id[0])
		return false;
	snprintf(path, sizeof(path), SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", build_id,
		 build_id + 2);
	return open_if_same(out, path, wanted) ||
	       (debug_file_cache_path(path, sizeof(path), build_id, "debug") &&
		open_if_same(out, path, wanted));
}

/* Tries ROOT, the directory of neighbour, SUBDIRECTORY and name, joined. */
static bool open_near(struct elf_file *out, const char *root, const char *neighbour,
		      const char *subdirectory, const char *name, struct identity wanted)
{
	const char *slash = neighbour ? strrchr(neighbour, '/') : NULL;
	char path[PATH_MAX];

	return slash &&
	       (size_t)snprintf(path, sizeof(path), "%s%.*s/%s%s", root, (int)(slash - neighbour),
				neighbour, subdirectory, name) < sizeof(path) &&
	       strcmp(path, neighbour) != 0 && open_if_same(out, path, wanted);
}

bool debug_file_open(struct elf_file *out, const struct elf_file *binary)
{
	struct identity wanted = { .build_id = binary->build_id };
	const char *name = dwelf_elf_gnu_debuglink(binary->elf, &wanted.checksum);

	if (open_by_build_id(out, binary->build_id))
		return true;
	return name && (open_near(out, "", binary->path, "", name, wanted) ||
			open_near(out, "", binary->path, ".debug/", name, wanted) ||
			open_near(out, SYSTEM_DEBUG_DIRECTORY, binary->path, "", name, wanted));
}

bool debug_file_open_shared(struct elf_file *out, const struct elf_file *owner, const char *name,
			    const char *build_id)
{
	struct identity wanted = { .build_id = build_id };

	if (name[0] == '/' ? open_if_same(out, name, wanted)
			   : open_near(out, "", owner->path, "", name, wanted))
		return true;
	return open_by_build_id(out, build_id);
}
