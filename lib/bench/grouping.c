#include "bench/cells.h"
#include "bench/unit.h"

static int set_config(struct record_sink *sink, struct span key, struct span value,
		      struct diag *diag)
{
	struct grouping *g = (struct grouping *)sink;
	int rc = config_set(&g->config, key, value, diag);

	if (rc > 0)
		g->context = g->last_series = NO_ID;
	return rc < 0 ? -1 : 0;
}

static int find_unit(struct grouping *g, struct span text, uint32_t *id, struct diag *diag)
{
	int rc = strtab_add(&g->written_units, text, id, diag);
	struct written_unit unit = { .kept = NO_ID };

	if (rc <= 0)
		return rc;
	g->scratch.len = 0;
	unit.factor = unit_tidy(text, &g->scratch);
	unit.tidied.len = g->scratch.len;
	if (buffer_check(&g->scratch, diag) < 0 ||
	    !(unit.tidied.ptr = arena_copy(&g->arena, buffer_span(&g->scratch), diag)))
		return -1;
	return vec_push(&g->units, unit, diag);
}

static struct span name_fact(struct grouping *g, struct span unit, struct span key)
{
	g->scratch.len = 0;
	buffer_add(&g->scratch, unit);
	buffer_add_char(&g->scratch, ' ');
	buffer_add(&g->scratch, key);
	return buffer_span(&g->scratch);
}

struct span grouping_fact(struct grouping *g, struct span unit, struct span key)
{
	uint32_t id = strtab_find(&g->facts, name_fact(g, unit, key));

	return id == NO_ID ? SPAN("") : g->fact_values.at[id];
}

static int describe_unit(struct record_sink *sink, struct span unit, struct span key,
			 struct span value, struct diag *diag)
{
	struct grouping *g = (struct grouping *)sink;
	uint32_t id;

	if (find_unit(g, unit, &id, diag) < 0 ||
	    strtab_add(&g->facts, name_fact(g, g->units.at[id].tidied, key), &id, diag) < 0 ||
	    buffer_check(&g->scratch, diag) < 0)
		return -1;
	if (id == g->fact_values.len) {
		value.ptr = arena_copy(&g->arena, value, diag);
		return value.ptr ? vec_push(&g->fact_values, value, diag) : -1;
	}
	if (span_equal(g->fact_values.at[id], value))
		return 0;
	diag_set(diag, "metadata %.*s of unit %.*s already set to %.*s", SPAN_SHOWN(key),
		 SPAN_SHOWN(unit), SPAN_SHOWN(g->fact_values.at[id]));
	return 1;
}

static int find_context(struct grouping *g, struct diag *diag)
{
	g->scratch.len = 0;
	buffer_add(&g->scratch, BYTES_OF(g->label.len));
	buffer_add(&g->scratch, g->label);
	if (g->config.live.len > 0)
		buffer_add(&g->scratch, BYTES_OF_VEC(&g->config.live));
	if (buffer_check(&g->scratch, diag) < 0)
		return -1;
	return strtab_add(&g->contexts, buffer_span(&g->scratch), &g->context, diag);
}

static int look_up_series(struct grouping *g, struct span name, uint32_t *id, struct diag *diag)
{
	struct series series = { .first_route = NO_ID, .next = NO_ID };
	int rc;

	if ((g->context == NO_ID && find_context(g, diag) < 0) ||
	    strtab_add(&g->names, name, &series.name, diag) < 0 ||
	    (rc = pair_ids_add(&g->series_ids, series.name, g->context, id, diag)) < 0)
		return -1;
	return rc > 0 ? vec_push(&g->series, series, diag) : 0;
}

/* Runs repeat one benchmark or cycle through all, so what came next last time is a good guess. */
static struct series *find_series(struct grouping *g, struct span name, struct diag *diag)
{
	uint32_t last = g->last_series, id = last == NO_ID ? NO_ID : g->series.at[last].next;

	if (id == NO_ID || !span_equal(strtab_get(&g->names, g->series.at[id].name), name)) {
		if (look_up_series(g, name, &id, diag) < 0)
			return NULL;
		if (last != NO_ID)
			g->series.at[last].next = id;
	}
	g->last_series = id;
	return &g->series.at[id];
}

/* Only a result that is kept may add to the fields and the orders of appearance. */
static int project(struct grouping *g, struct series *series, const struct subject *subject,
		   struct diag *diag)
{
	if (g->adopted_context != g->context && claims_adopt(&g->claims, &g->config, diag) < 0)
		return -1;
	g->adopted_context = g->context;
	for (size_t i = 0; i < AXIS_IGNORED; i++)
		if (projection_add(&g->axes[i], subject, &g->claims, &series->tuples[i], diag) < 0)
			return -1;
	series->projected = true;
	return 0;
}

static int find_cell(struct grouping *g, const struct series *series, struct written_unit *unit,
		     uint32_t *id, struct diag *diag)
{
	const uint32_t *tuples = series->tuples;
	struct cell fresh = { .variant = NO_ID }, *cell;
	struct variant variant;
	uint32_t table, column;
	int rc;

	memcpy(fresh.tuples, tuples, sizeof fresh.tuples);
	if (unit->kept == NO_ID && strtab_add(&g->kept_units, unit->tidied, &unit->kept, diag) < 0)
		return -1;
	fresh.unit = unit->kept;
	if (pair_ids_add(&g->table_ids, tuples[AXIS_TABLE], fresh.unit, &table, diag) < 0 ||
	    pair_ids_add(&g->column_ids, table, tuples[AXIS_COLUMN], &column, diag) < 0 ||
	    (rc = pair_ids_add(&g->cell_ids, tuples[AXIS_ROW], column, id, diag)) < 0)
		return -1;
	if (rc > 0)
		return vec_push(&g->cells, fresh, diag);
	cell = &g->cells.at[*id];
	if (cell->tuples[AXIS_RESIDUE] == tuples[AXIS_RESIDUE])
		return 0;
	variant = (struct variant){ tuples[AXIS_RESIDUE], cell->variant };
	cell->variant = (uint32_t)g->variants.len;
	return vec_push(&g->variants, variant, diag);
}

static int add_route(struct grouping *g, struct series *series, uint32_t unit, struct diag *diag)
{
	struct subject subject = { strtab_get(&g->names, series->name), g->label, &g->config };
	struct route route = { unit, NO_ID, NO_ID };
	int keep = filter_match(&g->filter, &subject, strtab_get(&g->written_units, unit),
				g->units.at[unit].tidied, diag);

	for (size_t i = 0; i < AXIS_COUNT && keep > 0; i++)
		keep = projection_admits(&g->axes[i], &subject);
	if (keep < 0)
		return -1;
	if (keep > 0 && ((!series->projected && project(g, series, &subject, diag) < 0) ||
			 find_cell(g, series, &g->units.at[unit], &route.cell, diag) < 0))
		return -1;
	return vec_push(&g->routes, route, diag);
}

static int look_up_route(struct grouping *g, struct series *series, struct span text, uint32_t *id,
			 struct diag *diag)
{
	uint32_t unit;
	int rc;

	if (find_unit(g, text, &unit, diag) < 0 ||
	    (rc = pair_ids_add(&g->route_ids, g->last_series, unit, id, diag)) < 0)
		return -1;
	return rc > 0 ? add_route(g, series, unit, diag) : 0;
}

static int add_sample(struct cell *cell, double value, struct diag *diag)
{
	if (!cell->is_filled) {
		cell->first = value;
		cell->is_filled = true;
		return 0;
	}
	if (cell->samples.len == 0 && vec_push(&cell->samples, cell->first, diag) < 0)
		return -1;
	return vec_push(&cell->samples, value, diag);
}

static int add_record(struct record_sink *sink, const struct bench_record *record,
		      struct diag *diag)
{
	struct grouping *g = (struct grouping *)sink;
	struct series *series = find_series(g, record->name, diag);
	uint32_t last = NO_ID;

	if (!series)
		return -1;
	g->record_count++;
	for (size_t i = 0; i < record->count; i++) {
		const struct measurement *m = &record->measurements[i];
		uint32_t id = i == 0 ? series->first_route : g->routes.at[last].next;
		const struct route *route;

		if (id == NO_ID ||
		    !span_equal(strtab_get(&g->written_units, g->routes.at[id].unit), m->unit)) {
			if (look_up_route(g, series, m->unit, &id, diag) < 0)
				return -1;
			*(i == 0 ? &series->first_route : &g->routes.at[last].next) = id;
		}
		route = &g->routes.at[last = id];
		if (route->cell != NO_ID &&
		    add_sample(&g->cells.at[route->cell],
			       m->value * g->units.at[route->unit].factor, diag) < 0)
			return -1;
	}
	return 0;
}

static int parse_options(struct grouping *g, const struct grouping_options *options,
			 struct diag *diag)
{
	const struct {
		enum axis axis;
		const char *flag, *source;
	} axes[] = { { AXIS_TABLE, "table", options->table },
		     { AXIS_ROW, "row", options->row },
		     { AXIS_COLUMN, "col", options->column },
		     { AXIS_IGNORED, "ignore", options->ignore } };

	if (filter_parse(&g->filter, span_of(options->filter), diag) < 0)
		return diag_set(diag, "parsing -filter: %s", diag->text);
	for (size_t i = 0; i < COUNT_OF(axes); i++)
		if (projection_parse(&g->axes[axes[i].axis], span_of(axes[i].source), &g->claims,
				     diag) < 0)
			return diag_set(diag, "parsing -%s: %s", axes[i].flag, diag->text);
	return projection_of_residue(&g->axes[AXIS_RESIDUE], &g->claims, diag);
}

struct grouping *grouping_new(const struct grouping_options *options, struct diag *diag)
{
	struct grouping *g = calloc(1, sizeof *g);

	if (!g) {
		diag_no_memory(diag);
		return NULL;
	}
	g->sink = (struct record_sink){ .set_config = set_config,
					.describe_unit = describe_unit,
					.add_record = add_record };
	g->adopted_context = NO_ID;
	if (parse_options(g, options, diag) == 0)
		return g;
	grouping_free(g);
	return NULL;
}

struct record_sink *grouping_start_input(struct grouping *g, struct span label, struct diag *diag)
{
	config_clear(&g->config);
	g->context = g->last_series = NO_ID;
	g->label = (struct span){ arena_copy(&g->arena, label, diag), label.len };
	return g->label.ptr ? &g->sink : NULL;
}

uint64_t grouping_record_count(const struct grouping *g)
{
	return g->record_count;
}

void grouping_free_routes(struct grouping *g)
{
	pair_ids_free(&g->series_ids);
	pair_ids_free(&g->route_ids);
	pair_ids_free(&g->column_ids);
	pair_ids_free(&g->cell_ids);
	vec_free(&g->series);
	vec_free(&g->routes);
	strtab_free(&g->names);
}

void grouping_free(struct grouping *g)
{
	if (!g)
		return;
	filter_free(&g->filter);
	for (size_t i = 0; i < AXIS_COUNT; i++)
		projection_free(&g->axes[i]);
	claims_free(&g->claims);
	config_free(&g->config);
	strtab_free(&g->contexts);
	strtab_free(&g->written_units);
	strtab_free(&g->kept_units);
	strtab_free(&g->facts);
	vec_free(&g->units);
	vec_free(&g->fact_values);
	pair_ids_free(&g->table_ids);
	grouping_free_routes(g);
	for (size_t i = 0; i < g->cells.len; i++)
		vec_free(&g->cells.at[i].samples);
	vec_free(&g->cells);
	vec_free(&g->variants);
	buffer_free(&g->scratch);
	arena_free(&g->arena);
	free(g);
}
