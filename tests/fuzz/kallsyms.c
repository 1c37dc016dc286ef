/* Any bytes as the kernel's notes, and as kallsyms in the cache that PERF_BUILDID_DIR names. */
#include <limits.h>

#include "fuzz.h"
#include "symbol/debug_file.h"
#include "symbol/kernel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kernel kernel = {
		.build_id = "00", .anchor_name = "_text", .anchor = 0x1000, .end = UINT64_MAX
	};
	struct diag diag = { 0 };
	char path[PATH_MAX];
	const char *name;

	require(getenv("PERF_BUILDID_DIR") &&
		debug_file_cache_path(path, sizeof path, kernel.build_id, "kallsyms"));
	remove(path); /* some file systems flush a file that is rewritten */
	FILE *file = fopen(path, "w");

	require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
	for (uint64_t address = 0x800; address < 0x4000; address += 0x800)
		require_ok(kernel_name_at(&kernel, address, &name, &diag));
	kernel_free(&kernel);
	build_id_from_notes(kernel.build_id, data, size);
	return 0;
}
