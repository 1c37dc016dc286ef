/* binaries.h: binaries that a test builds with a real compiler. */
#ifndef CSG_TESTS_BINARIES_H
#define CSG_TESTS_BINARIES_H

#include "symbol/binary.h"

/* Runs the shell command with `-o FILE` appended, and opens that file. The caller closes it. */
struct binary *binaries_build(const char *command);

#endif
