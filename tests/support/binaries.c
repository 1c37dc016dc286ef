#include "support/binaries.h"

#include <unistd.h>

#include "base/buffer.h"
#include "support/unit.h"

struct binary *binaries_build(const char *command)
{
	char path[] = "/tmp/csg_binary.XXXXXX";
	struct buffer line = { 0 };
	struct diag diag = { 0 };

	assert_int_equal(close(mkstemp(path)), 0);
	buffer_printf(&line, "%s -o %s", command, path);
	assert_int_equal(system(buffer_text(&line)), 0); /* NOLINT(cert-env33-c) */
	buffer_free(&line);
	struct binary *binary = binary_open(path, &diag);

	unlink(path);
	assert_non_null(binary);
	return binary;
}
