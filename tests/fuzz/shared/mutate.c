/* Puts numbers at the limits of their types into inputs, which changing bytes seldom does. */
#include <stdint.h>
#include <string.h>

#include "base/random.h"
#include "base/span.h"
#include "base/util.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Replaces the first run of digits from `at` on. */
static size_t replace_digits(uint8_t *data, size_t size, size_t max_size, size_t at,
			     uint64_t *state)
{
	static const char *const limits[] = {
		"0",
		"-1",
		"2147483648",
		"4294967295",
		"9223372036",
		"4611686018427387904",
		"9223372036854775807",
		"-9223372036854775808",
		"18446744073709551615",
		"ffffffffffffffff",
		"1.7e308",
		"-1.7e308",
		"5e-324",
		"NaN",
		"Inf",
	};
	struct span limit = span_of(limits[random_below(state, COUNT_OF(limits))]);
	size_t end;

	while (at < size && !ascii_is_digit((char)data[at]))
		at++;
	while (at > 0 && ascii_is_digit((char)data[at - 1]))
		at--;
	for (end = at; end < size && ascii_is_digit((char)data[end]);)
		end++;
	if (end == at || size - (end - at) + limit.len > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	memmove(data + at + limit.len, data + end, size - end);
	memcpy(data + at, limit.ptr, limit.len);
	return size - (end - at) + limit.len;
}

/* Overwrites the aligned field at `at`, which 8 bytes follow. */
static void replace_field(uint8_t *data, size_t at, uint64_t *state)
{
	size_t width = (size_t)2 << random_below(state, 3);
	uint64_t sign = UINT64_C(1) << (width * 8 - 1);
	const uint64_t limits[] = { 0, sign - 1, sign, UINT64_MAX - 7, UINT64_MAX };
	uint64_t value = limits[random_below(state, COUNT_OF(limits))];

	for (size_t i = 0; i < width; i++)
		data[at - at % width + i] = (uint8_t)(value >> 8 * i);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	uint64_t state = seed;

	if (size <= 8 || random_below(&state, 3) > 0)
		return LLVMFuzzerMutate(data, size, max_size);
	size_t at = random_below(&state, (uint32_t)size - 8);

	if (!memchr(data, 0, 8) && !memchr(data + at, 0, 8))
		return replace_digits(data, size, max_size, at, &state);
	replace_field(data, at, &state);
	return size;
}
