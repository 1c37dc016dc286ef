#include "io/amount.h"

#include "base/util.h"

struct scale {
	const char *unit; /* as profiles spell it */
	const char *suffix;
	double size;
};

static const struct scale times[] = {
	{ "nanoseconds", "ns", 1 },
	{ "microseconds", "us", 1e3 },
	{ "milliseconds", "ms", 1e6 },
	{ "seconds", "s", 1e9 },
};

static const struct scale sizes[] = {
	{ "bytes", "B", 1 },
	{ "kilobytes", "KiB", 0x1p10 },
	{ "megabytes", "MiB", 0x1p20 },
	{ "gigabytes", "GiB", 0x1p30 },
	{ "terabytes", "TiB", 0x1p40 },
};

/* Returns count if the unit is not there. */
static size_t find_scale(struct span unit, const struct scale *scales, size_t count)
{
	size_t at = 0;

	while (at < count && !span_equal(unit, span_of(scales[at].unit)))
		at++;
	return at;
}

bool amount_is_scaled(struct span unit)
{
	return find_scale(unit, times, COUNT_OF(times)) < COUNT_OF(times) ||
	       find_scale(unit, sizes, COUNT_OF(sizes)) < COUNT_OF(sizes);
}

static bool find_sizes(const char *suffix, struct span unit, const struct scale *scales,
		       size_t count, double *of_suffix, double *of_unit)
{
	size_t own = find_scale(unit, scales, count);

	for (size_t i = 0; i < count && own < count; i++)
		if (strcmp(suffix, scales[i].suffix) == 0) {
			*of_suffix = scales[i].size;
			*of_unit = scales[own].size;
			return true;
		}
	return false;
}

bool amount_sizes(const char *suffix, struct span unit, double *of_suffix, double *of_unit)
{
	return find_sizes(suffix, unit, times, COUNT_OF(times), of_suffix, of_unit) ||
	       find_sizes(suffix, unit, sizes, COUNT_OF(sizes), of_suffix, of_unit);
}

double amount_nanoseconds_in(const char *suffix)
{
	for (size_t i = 0; i < COUNT_OF(times); i++)
		if (strcmp(suffix, times[i].suffix) == 0)
			return times[i].size;
	/* People type these, but no profile has them and no amount is shown in them. */
	return strcmp(suffix, "m") == 0 ? 60e9 : strcmp(suffix, "h") == 0 ? 3600e9 : 0;
}

bool amount_is_suffix(const char *text)
{
	double unused;

	return amount_sizes(text, span_of(times->unit), &unused, &unused) ||
	       amount_sizes(text, span_of(sizes->unit), &unused, &unused);
}

static bool add_scaled(struct buffer *out, int64_t value, struct span unit,
		       const struct scale *scales, size_t count)
{
	size_t given = find_scale(unit, scales, count), shown = count - 1;
	double size;

	if (given == count)
		return false;
	size = (double)magnitude_of(value) * scales[given].size;
	while (shown > 0 && size < scales[shown].size)
		shown--;
	buffer_printf(out, "%s%.2f", value < 0 ? "-" : "", size / scales[shown].size);
	while (!out->failed && out->at[out->len - 1] == '0')
		out->len--;
	out->len -= span_ends(buffer_span(out), SPAN("."));
	buffer_add(out, span_of(scales[shown].suffix));
	return true;
}

void amount_add(struct buffer *out, int64_t value, struct span unit)
{
	if (value == 0 || (!add_scaled(out, value, unit, times, COUNT_OF(times)) &&
			   !add_scaled(out, value, unit, sizes, COUNT_OF(sizes))))
		buffer_add_i64(out, value);
}

/* printf would take most of the time of a batch of queries. */
static void add_ratio(struct buffer *out, int64_t part, int64_t whole, double steps,
		      size_t decimals)
{
	double ratio = whole > 0 ? (double)magnitude_of(part) / (double)whole : 0;
	uint64_t digits = (uint64_t)(MIN(ratio, 1e9) * steps + 0.5);
	char fraction[8] = ".";

	if (part < 0 && digits > 0)
		buffer_add_char(out, '-');
	for (size_t i = decimals; i > 0; i--, digits /= 10)
		fraction[i] = (char)('0' + digits % 10);
	buffer_add_u64(out, digits);
	buffer_add(out, (struct span){ fraction, decimals + 1 });
}

void amount_add_fraction(struct buffer *out, int64_t part, int64_t whole)
{
	add_ratio(out, part, whole, 1e6, 6);
}

void amount_add_percent(struct buffer *out, int64_t part, int64_t whole)
{
	add_ratio(out, part, whole, 1e4, 2);
	buffer_add_char(out, '%');
}
