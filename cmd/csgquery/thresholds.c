#include "thresholds.h"

#include "cli.h"
#include "graph/totals.h"
#include "io/amount.h"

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
	char *end;
	double given, own;

	*weight = strtod(text, &end);
	if (end == text || !(*weight >= 0 && *weight < 0x1p63) ||
	    (*end != '\0' && !amount_is_suffix(end)))
		return diag_set(diag, "%s takes a weight such as 500, 10ms or 4KiB, not '%s'",
				option, text);
	if (*end == '\0')
		return 0;
	if (!amount_sizes(end, column->unit, &given, &own))
		return diag_set(diag, "%s is %s, but the column %.*s is in '%.*s'", option, text,
				SPAN_SHOWN(column->type), SPAN_SHOWN(column->unit));
	*weight = graph_share_of(*weight / own, (uint64_t)given);
	return 0;
}
