/* cells.h: cells of tables that several verbs make. */
#ifndef CSG_CSGQUERY_CELLS_H
#define CSG_CSGQUERY_CELLS_H

#include "graph/places.h"
#include "io/table.h"

/* A weight, then its share of the column's total. */
static inline void table_add_weight(struct table *t, const struct graph_column *column,
				    int64_t weight)
{
	table_add_amount(t, weight, column->unit);
	table_add_share(t, weight, column->magnitude);
}

/* Adds the text, and frees it. */
static inline void table_take_text(struct table *t, struct buffer *text)
{
	table_add_text(t, buffer_span(text));
	t->cells.failed |= text->failed;
	buffer_free(text);
}

/* Adds a spelled path as a cell that parses back, and frees it. */
static inline void table_add_spelled(struct table *t, struct buffer *text)
{
	table_add_escaped(t, buffer_span(text));
	t->cells.failed |= text->failed;
	buffer_free(text);
}

/* As places_add_path. Node 0 gives an empty cell. */
static inline void table_add_path(struct table *t, const struct places *p, uint32_t node,
				  uint32_t callers, enum path_lines lines)
{
	struct buffer text = { 0 };

	places_add_path(&text, p, node, callers, lines);
	table_add_spelled(t, &text);
}

#endif
