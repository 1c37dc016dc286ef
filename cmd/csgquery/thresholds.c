#include "thresholds.h"

#include "cli.h"
#include "graph/totals.h"

static const struct unit {
	const char *suffix, *name;
	double size;
	bool is_time;
} units[] = {
	{ "ns", "nanoseconds", 1, true },
	{ "us", "microseconds", 1e3, true },
	{ "ms", "milliseconds", 1e6, true },
	{ "s", "seconds", 1e9, true },
	{ "B", "bytes", 1, false },
	{ "KiB", "kilobytes", 0x1p10, false },
	{ "MiB", "megabytes", 0x1p20, false },
	{ "GiB", "gigabytes", 0x1p30, false },
	{ "TiB", "terabytes", 0x1p40, false },
};

double threshold_share(const char *option, const char *text)
{
	char *end;
	double share = strtod(text, &end);
	bool is_percent = end != text && *end == '%';

	share /= is_percent ? 100 : 1;
	if (end == text || end[is_percent] != '\0' || !(share >= 0 && share <= 1))
		cli_usage_error("%s takes a share such as 5%% or 0.05, not '%s'", option, text);
	return share;
}

int threshold_weight(const char *option, const char *text, const struct graph_column *column,
		     double *weight, struct diag *diag)
{
	const struct unit *given = NULL, *own = NULL;
	char *end;

	*weight = strtod(text, &end);
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strcmp(end, units[i].suffix) == 0)
			given = &units[i];
		if (span_equal(column->unit, span_of(units[i].name)))
			own = &units[i];
	}
	if (end == text || !(*weight >= 0 && *weight < 0x1p63) || (*end != '\0' && !given))
		return diag_set(diag, "%s takes a weight such as 500, 10ms or 4KiB, not '%s'",
				option, text);
	if (!given)
		return 0;
	if (!own || own->is_time != given->is_time)
		return diag_set(diag, "%s is %s, but the column %.*s is in '%.*s'", option, text,
				SPAN_SHOWN(column->type), SPAN_SHOWN(column->unit));
	*weight = graph_share_of(*weight / own->size, (uint64_t)given->size);
	return 0;
}
