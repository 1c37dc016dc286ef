/* Any bytes as the code of both machines. Instructions must follow one another within it. */
#include "symbol/instruction.h"

#include <elf.h>

#include "fuzz.h"

static void decode(unsigned machine, const uint8_t *data, size_t size)
{
	const uint64_t start = 0x401000;
	struct instruction_stream stream = {
		.machine = machine, .code = data, .size = size, .address = start
	};
	struct instruction next;

	for (uint64_t at = start; instruction_next(&stream, &next); at += next.length)
		require(next.address == at && next.length > 0 && at + next.length <= start + size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	decode(EM_X86_64, data, size);
	decode(EM_AARCH64, data, size);
	return 0;
}
