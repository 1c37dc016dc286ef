#include "base/pattern.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
	pcre2_code *code;
	pcre2_match_data *match;
};

static int describe(int error, const char *what, struct span text, struct diag *diag)
{
	PCRE2_UCHAR cause[256];

	pcre2_get_error_message(error, cause, sizeof cause);
	return diag_set(diag, "%s '%.*s': %s", what, SPAN_SHOWN(text), (const char *)cause);
}

struct pattern *pattern_compile(struct span source, enum pattern_scope scope, struct diag *diag)
{
	uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY;
	struct pattern *pattern = calloc(1, sizeof *pattern);
	PCRE2_SIZE offset;
	int error;

	if (!pattern) {
		diag_no_memory(diag);
		return NULL;
	}
	if (scope == PATTERN_WHOLE)
		options |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
	pattern->code =
		pcre2_compile((PCRE2_SPTR)source.ptr, source.len, options, &error, &offset, NULL);
	if (!pattern->code)
		describe(error, "bad pattern", source, diag);
	else if (!(pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL)))
		diag_no_memory(diag);
	else
		return pattern;
	pattern_free(pattern);
	return NULL;
}

int pattern_match(struct pattern *pattern, struct span text, struct diag *diag)
{
	int rc = pcre2_match(pattern->code, (PCRE2_SPTR)text.ptr, text.len, 0, 0, pattern->match,
			     NULL);

	if (rc < 0 && rc != PCRE2_ERROR_NOMATCH)
		return describe(rc, "cannot match a pattern against", text, diag);
	return rc >= 0;
}

void pattern_free(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->code);
	free(pattern);
}
