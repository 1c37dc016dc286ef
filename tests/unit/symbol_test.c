/* lib/symbol against llvm-symbolizer, and against known instructions. */
#include <stdio.h>

#include "base/buffer.h"
#include "support/binaries.h"
#include "support/unit.h"
#include "symbol/entrances.h"
#include "symbol/instruction.h"

static void shell(const char *directory, const char *command)
{
	struct buffer line = { 0 };

	buffer_printf(&line, "D=%s; %s", directory, command);
	assert_int_equal(system(buffer_text(&line)), 0); /* NOLINT(cert-env33-c) */
	buffer_free(&line);
}

static FILE *create(const char *directory, const char *name)
{
	char path[256];

	snprintf(path, sizeof path, "%s/%s", directory, name);
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	return file;
}

/* Writes the first and last byte of each range as llvm-symbolizer does. Returns the depth. */
static size_t list_function(struct binary *binary, const struct symbol *symbol, FILE *addresses,
			    FILE *frames)
{
	uint64_t end = symbol->address + symbol->size;
	struct source_location at;
	struct diag diag = { 0 };
	size_t deepest = 0;

	for (uint64_t address = symbol->address; address < end; address = at.end) {
		assert_ok(binary_locate(binary, address, &at, &diag));
		if (at.frames[0].function->first_line == 0)
			break;
		fprintf(addresses, "0x%" PRIx64 "\n0x%" PRIx64 "\n", address, MIN(at.end, end) - 1);
		for (size_t i = 2 * at.depth; i-- > 0;) {
			const struct source_frame *frame = &at.frames[i % at.depth];

			fprintf(frames, "%s %u %u %u\n", frame->function->name,
				frame->function->first_line, frame->line, frame->discriminator);
		}
		deepest = MAX(deepest, at.depth);
	}
	return deepest;
}

static void agrees_with_llvm(void **state)
{
	char directory[] = "/tmp/symbol_test.XXXXXX", text[256];
	struct diag diag = { 0 };
	size_t count, deepest = 0;

	assert_non_null(mkdtemp(directory));
	snprintf(text, sizeof text,
		 "P=$PWD/tests/programs; cd $D && %s -O2 -o app $P/lost_frames*.c",
		 (const char *)*state);
	shell(directory, text);
	snprintf(text, sizeof text, "%s/app", directory);
	struct binary *binary = binary_open(text, &diag);

	assert_ok(binary ? 0 : -1);
	FILE *addresses = create(directory, "addresses"), *frames = create(directory, "ours");
	const struct symbol *symbols = binary_symbols(binary, &count);

	for (size_t i = 0; i < count; i++) {
		size_t depth = list_function(binary, &symbols[i], addresses, frames);

		deepest = MAX(deepest, depth);
	}
	fclose(addresses);
	fclose(frames);
	binary_close(binary);
	assert_int_equal(deepest, 3);
	shell(directory,
	      "cd $D && llvm-symbolizer-19 --inlining --verbose --functions=short -e app <addresses |"
	      " awk 'function put() { if (name) print name, first, line, part; part = 0 }"
	      " /^[^ ]/ { put(); name = $1 } /start line:/ { first = $NF } /^  Line:/ { line = $NF }"
	      " /Discriminator:/ { part = $NF } END { put() }' | diff - ours && rm -r $D");
}

static void expect_next(struct instruction_stream *stream, enum instruction_kind kind,
			enum instruction_operand operand, uint64_t target)
{
	struct instruction found;

	do
		assert_true(instruction_next(stream, &found));
	while (found.kind == INSTRUCTION_OTHER);
	assert_int_equal(found.kind, kind);
	assert_int_equal(found.operand, operand);
	assert_int_equal(found.target, target);
}

TEST(x86_branches)
{
	static const uint8_t code[] = {
		0xc4, 0xe3, 0x7d, 0x39, 0xc1,
		0xe8,			      /* vextracti128, whose value looks like a call */
		0xe8, 0xf5, 0xff, 0xff, 0xff, /* call 0x1000 */
		0xff, 0x25, 0x10, 0x00, 0x00,
		0x00,			      /* jmp *0x1021 */
		0x41, 0xff, 0x54, 0x24, 0x08, /* call *8(%r12) */
		0x75, 0x02,		      /* jne 0x101a */
		0xe9, 0x00,		      /* cut short */
	};
	struct instruction_stream stream = {
		.machine = EM_X86_64, .code = code, .size = sizeof code, .address = 0x1000
	};
	struct instruction found;

	expect_next(&stream, INSTRUCTION_CALL, OPERAND_DIRECT, 0x1000);
	expect_next(&stream, INSTRUCTION_JUMP, OPERAND_SLOT, 0x1021);
	expect_next(&stream, INSTRUCTION_CALL, OPERAND_COMPUTED, 0);
	expect_next(&stream, INSTRUCTION_JUMP, OPERAND_DIRECT, 0x101a);
	assert_false(instruction_next(&stream, &found));
}

TEST(arm64_branches)
{
	static const uint32_t code[] = {
		0x97ffffff, /* bl 0xffc */
		0xb0000010, /* adrp x16, 0x2000 */
		0xf9400e11, /* ldr x17, [x16, #24] */
		0x91006210, /* add x16, x16, #24 */
		0xd61f0220, /* br x17 */
		0xd63f0020, /* blr x1 */
		0xd65f03c0, /* ret */
		0xb4000040, /* cbz x0, 0x1024 */
	};
	struct instruction_stream stream = { .machine = EM_AARCH64,
					     .code = (const uint8_t *)code,
					     .size = sizeof code,
					     .address = 0x1000 };

	expect_next(&stream, INSTRUCTION_CALL, OPERAND_DIRECT, 0xffc);
	expect_next(&stream, INSTRUCTION_ADDRESS, OPERAND_DIRECT, 0x2018);
	expect_next(&stream, INSTRUCTION_JUMP, OPERAND_SLOT, 0x2018);
	expect_next(&stream, INSTRUCTION_CALL, OPERAND_COMPUTED, 0);
	expect_next(&stream, INSTRUCTION_JUMP, OPERAND_DIRECT, 0x1024);
}

static uint64_t sum_of_sites(struct entrances *entrances, struct binary *binary,
			     const struct symbol *function)
{
	struct diag diag = { 0 };
	uint64_t sum = 0;
	uint32_t id;

	assert_ok(entrances_find(entrances, binary, function, &id, &diag));
	for (; id != NO_ID; id = entrances->all.at[id].next)
		sum += entrances->all.at[id].site;
	return sum;
}

/* The first question about a binary is answered by a search, and late ones by decoding it all. */
TEST(a_search_finds_the_entrances_that_decoding_does)
{
	struct binary *binary = binaries_build(
		"for i in $(seq 150); do far=f$((i * 7 % 150 + 1)) near=f$((i % 150 + 1)); "
		"echo \"volatile int v$i; int $far(void), $near(void); "
		"int f$i(void) { return v$i ? $far() / 3 : $near(); }\"; done | "
		"cc -O2 -fno-inline -fvisibility=hidden -shared -nostdlib -x c -");
	struct entrances late = { 0 };
	size_t count;
	const struct symbol *functions = binary_symbols(binary, &count);

	assert_int_equal(count, 150);
	for (size_t i = 0; i < count; i++)
		sum_of_sites(&late, binary, &functions[i]);
	for (size_t i = 0; i < count; i++) {
		struct entrances first = { 0 };
		uint64_t sum = sum_of_sites(&first, binary, &functions[i]);

		assert_true(sum > 0);
		assert_int_equal(sum, sum_of_sites(&late, binary, &functions[i]));
		entrances_free(&first);
	}
	entrances_free(&late);
	binary_close(binary);
}

#define BUILT_BY(command) { command, agrees_with_llvm, NULL, NULL, (void *)(command) }

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILT_BY("gcc -gdwarf-4"),
		BUILT_BY("gcc -gdwarf-5 -gz"),
		BUILT_BY("${CLANG:-clang-19} -gdwarf-4"),
		BUILT_BY("${CLANG:-clang-19} -gdwarf-5"),
		BUILT_BY("${CLANG:-clang-19} -g -gsplit-dwarf"),
		BUILT_BY("${CLANG:-clang-19} -gline-tables-only -fdebug-info-for-profiling"),
		cmocka_unit_test(x86_branches),
		cmocka_unit_test(arm64_branches),
		cmocka_unit_test(a_search_finds_the_entrances_that_decoding_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
