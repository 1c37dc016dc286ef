/* Any bytes as a list of files for pprof2csg. None is opened. */
#include <limits.h>

#include "fuzz.h"
#include "pprof2csg/list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct diag diag = { 0 };
	struct file_list list;
	struct input in;
	const char *name;

	if (input_open_memory(&in, "in", fuzz_span(data, size), &diag) < 0)
		return 0;
	if (file_list_init(&list, &in, &diag) == 0) {
		while (file_list_next(&list, &name, &diag) > 0) {
			require(name[0] != '\0' && strlen(name) < PATH_MAX);
			require(strcmp(name, "-") != 0);
			require(list.has_nuls || !strchr(name, '\n'));
		}
		file_list_free(&list);
	}
	input_close(&in);
	return 0;
}
