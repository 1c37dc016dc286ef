#include "bench/record.h"

#include "base/util.h"

int record_describe_size(struct record_sink *sink, struct span unit, struct diag *diag)
{
	static const char *const facts[][2] = { { "assume", "exact" }, { "better", "lower" } };

	for (size_t i = 0; i < COUNT_OF(facts); i++) {
		int rc = sink->describe_unit(sink, unit, span_of(facts[i][0]), span_of(facts[i][1]),
					     diag);

		if (rc < 0)
			return -1;
		if (rc > 0)
			diag_warn(diag, "%s", diag->text);
	}
	return 0;
}
