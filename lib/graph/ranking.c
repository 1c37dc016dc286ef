#include "graph/ranking.h"

enum { MAX_FIELDS = 5 };

/* A table of structs of 32-bit fields. */
struct records {
	const struct strtab *source;
	struct ranked_table *ranked;
	struct ranked_table *refers_to[MAX_FIELDS]; /* NULL for a plain number */
};

static int init_table(struct ranked_table *table, const struct strtab *source, size_t record_size,
		      struct arena *arena, struct diag *diag)
{
	*table = (struct ranked_table){ .fields = (uint32_t)(record_size / sizeof(uint32_t)) };
	table->rank = arena_zeroed(arena, strtab_count(source), sizeof *table->rank, diag);
	return table->rank ? 0 : -1;
}

int ranking_init(struct ranking *r, const struct profile *p, struct arena *arena, struct diag *diag)
{
	if (init_table(&r->strings, &p->strings, 0, arena, diag) < 0 ||
	    init_table(&r->modules, &p->modules, sizeof(struct module), arena, diag) < 0 ||
	    init_table(&r->functions, &p->functions, sizeof(struct function), arena, diag) < 0 ||
	    init_table(&r->frames, &p->frames, sizeof(struct frame), arena, diag) < 0)
		return -1;
	r->strings.rank[0] = 1; /* the empty string is always string 0 */
	return 0;
}

static uint32_t field_of(const struct records *records, uint32_t id, uint32_t field)
{
	uint32_t value;

	memcpy(&value, strtab_get(records->source, id).ptr + field * sizeof value, sizeof value);
	return value;
}

static void mark_references(const struct records *records)
{
	struct ranked_table *table = records->ranked;

	for (uint32_t id = 0; id < strtab_count(records->source); id++) {
		if (!table->rank[id])
			continue;
		table->count++;
		for (uint32_t field = 0; field < table->fields; field++)
			if (records->refers_to[field])
				records->refers_to[field]->rank[field_of(records, id, field)] = 1;
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct records *records = context;
	const uint32_t *a = left, *b = right;

	for (uint32_t field = 0; field < records->ranked->fields; field++)
		if (a[field] != b[field])
			return COMPARE(a[field], b[field]);
	return 0;
}

static int sort_records(struct records *records, struct arena *arena, struct diag *diag)
{
	struct ranked_table *table = records->ranked;
	size_t stride = table->fields + 1;
	uint32_t *row = arena_array(arena, table->count, stride * sizeof *row, diag);

	if (!row)
		return -1;
	table->rows = row;
	for (uint32_t id = 0; id < strtab_count(records->source); id++) {
		if (!table->rank[id])
			continue;
		for (uint32_t field = 0; field < table->fields; field++) {
			const struct ranked_table *target = records->refers_to[field];
			uint32_t value = field_of(records, id, field);

			*row++ = target ? target->rank[value] : value;
		}
		*row++ = id;
	}
	if (table->fields > 0)
		qsort_r(table->rows, table->count, stride * sizeof *row, compare_rows, records);
	else if (strtab_sort(records->source, table->rows, table->count, diag) < 0)
		return -1;
	for (uint32_t rank = 0; rank < table->count; rank++)
		table->rank[table->rows[rank * stride + table->fields]] = rank;
	return 0;
}

int ranking_sort(struct ranking *r, const struct profile *p, struct arena *arena, struct diag *diag)
{
	/* Each refers only to those before it. */
	struct records tables[] = {
		{ &p->strings, &r->strings, { NULL } },
		{ &p->modules, &r->modules, { &r->strings, &r->strings } },
		{ &p->functions,
		  &r->functions,
		  { &r->strings, &r->strings, &r->strings, NULL, &r->modules } },
		{ &p->frames, &r->frames, { &r->functions } },
	};

	for (size_t i = COUNT_OF(tables); i-- > 0;)
		mark_references(&tables[i]);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (sort_records(&tables[i], arena, diag) < 0)
			return -1;
	return 0;
}
