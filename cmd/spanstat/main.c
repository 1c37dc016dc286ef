/* spanstat: statistics of timed scopes. */
#include "base/memory.h"
#include "cli.h"
#include "inputs.h"
#include "io/output.h"
#include "sheet.h"

/* Sets *measures to the set to show. */
static int check_summary(const struct request *r, const struct summary *s, unsigned *measures,
			 struct diag *diag)
{
	unsigned present = s->measures | 1 << MEASURE_REAL,
		 missing = r->summary.measures & ~present;

	*measures = r->summary.measures & present;
	if (s->span_count == 0) {
		diag_warn(diag, "the input holds no spans");
		return 0;
	}
	if (missing != 0 && !r->wants_all_measures)
		return diag_set(diag, "the input does not have the measure '%s'; try --measure all",
				measure_names[__builtin_ctz(missing)]);
	for (size_t i = 0; i < r->summary.facet_count; i++)
		if (r->summary.facets[i].kind == FACET_KEY && !s->has_key[i])
			diag_warn(diag, "no span has the key '%s'", r->facet_names[i]);
	return 0;
}

static int render(const struct request *r, const struct summary *summary, struct buffer *out,
		  struct diag *diag)
{
	struct sheet sheets[MEASURES];
	size_t count = 0;
	unsigned measures;
	int rc = check_summary(r, summary, &measures, diag);

	for (int m = 0; rc == 0 && m < MEASURES; m++)
		if (measures >> m & 1)
			rc = sheet_make(&sheets[count++], r, summary, (enum measure)m, diag);
	if (rc == 0 && count > 0 && !r->as_benchmarks)
		rc = render_tables(sheets, count, out, diag);
	for (size_t i = 0; i < count; i++) {
		if (rc == 0 && r->as_benchmarks)
			rc = render_benchmarks(&sheets[i], out, diag);
		sheet_free(&sheets[i]);
	}
	return rc < 0 ? -1 : buffer_check(out, diag);
}

/* No path at all is stdin. */
static int summarise(const struct request *r, char *const *paths, size_t count, struct buffer *out,
		     struct diag *diag)
{
	struct summary summary;
	int rc = summary_init(&summary, &r->summary, diag);

	for (size_t i = 0; rc == 0 && i < MAX(count, 1); i++)
		rc = inputs_read(&summary, count > 0 ? paths[i] : "-", &r->read, diag);
	if (rc == 0)
		rc = render(r, &summary, out, diag);
	summary_free(&summary);
	return rc;
}

static int run(const struct request *r, char *const *paths, size_t count, struct diag *diag)
{
	/* The spans of one run are not independent, so each path gives one sample. */
	size_t each = r->as_benchmarks ? MIN(count, 1) : count, done = 0;
	struct buffer out = { 0 };
	int rc = output_check(r->output, OUTPUT_TEXT, diag);

	while (rc == 0) {
		rc = summarise(r, paths + done, each, &out, diag);
		done += each;
		if (done == count)
			break;
	}
	if (rc == 0)
		rc = output_save(r->output, buffer_span(&out), OUTPUT_TEXT, diag);
	buffer_free(&out);
	return rc;
}

int main(int argc, char **argv)
{
	struct request request;
	struct diag diag;
	int rc;

	cli_start("spanstat", request_usage, &diag);
	memory_prefer_huge_heap();
	rc = request_parse(&request, argc, argv, &diag);
	if (rc == 0)
		rc = run(&request, argv + optind, (size_t)(argc - optind), &diag);
	pattern_free(request.match);
	return cli_finish(rc, &diag);
}
