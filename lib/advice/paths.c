#include "advice/paths.h"

#include "base/sort.h"

static int add_path(struct call_paths *paths, uint32_t parent, uint32_t site, uint32_t function,
		    struct diag *diag)
{
	struct call_path path = { .parent = parent,
				  .site = site,
				  .function = function,
				  .first_child = NO_ID,
				  .next_sibling = NO_ID };

	if (vec_push(&paths->all, path, diag) < 0)
		return -1;
	if (parent != NO_ID) {
		vec_last(&paths->all).next_sibling = paths->all.at[parent].first_child;
		paths->all.at[parent].first_child = (uint32_t)paths->all.len - 1;
	}
	return 0;
}

int paths_start(struct call_paths *paths, size_t functions, struct diag *diag)
{
	for (; paths->bodies < functions; paths->bodies++)
		if (add_path(paths, NO_ID, NO_ID, (uint32_t)paths->bodies, diag) < 0)
			return -1;
	return 0;
}

int paths_add_call(struct call_paths *paths, uint32_t parent, uint32_t site, uint32_t function,
		   uint32_t *id, struct diag *diag)
{
	uint32_t call[] = { parent, site, function };
	int is_new = strtab_add(&paths->calls, BYTES_OF(call), id, diag);

	if (is_new < 0)
		return -1;
	*id += (uint32_t)paths->bodies;
	return is_new ? add_path(paths, parent, site, function, diag) : 0;
}

uint32_t paths_find_call(const struct call_paths *paths, uint32_t parent, uint32_t site,
			 uint32_t function)
{
	uint32_t call[] = { parent, site, function };
	uint32_t id = strtab_find(&paths->calls, BYTES_OF(call));

	return id == NO_ID ? NO_ID : id + (uint32_t)paths->bodies;
}

/* Sets *id to the path of the call that leads to node, if that call has a line in the code. */
static int find_call(struct call_paths *paths, const struct evidence *e, uint32_t node,
		     uint32_t *id, struct diag *diag)
{
	uint32_t caller = graph_node_parent(e->graph, node);
	struct frame_evidence frame = evidence_frame(e, node);
	uint32_t site = evidence_frame(e, caller).line, function = NO_ID;

	*id = NO_ID;
	if (site == NO_ID || e->code->lines.at[site].place == NO_ID)
		return 0;
	if (frame.line != NO_ID && !(frame.flags & FRAME_GAP))
		function = e->code->lines.at[frame.line].function;
	return paths_add_call(paths, paths->body_of_node.at[caller], site, function, id, diag);
}

void paths_add_samples(struct call_path *path, const struct evidence *e, uint32_t node)
{
	path->total += evidence_total(e, node);
	path->self += evidence_self(e, node);
}

static int weigh_node(struct call_paths *paths, const struct evidence *e, uint32_t node,
		      struct diag *diag)
{
	struct frame_evidence frame = evidence_frame(e, node);
	uint32_t *body = &paths->body_of_node.at[node];
	uint32_t *call = &paths->of_node.at[node];

	if (find_call(paths, e, node, call, diag) < 0)
		return -1;
	if (*call != NO_ID) {
		paths_add_samples(&paths->all.at[*call], e, node);
		paths->all.at[*call].was_inlined |= (frame.flags & FRAME_INLINED) != 0;
	}
	if (*call != NO_ID && paths->all.at[*call].inlined) {
		*body = *call;
	} else if (frame.line != NO_ID) {
		*body = e->code->lines.at[frame.line].function;
		paths_add_samples(&paths->all.at[*body], e, node);
	}
	return 0;
}

int paths_weigh(struct call_paths *paths, const struct evidence *e, struct diag *diag)
{
	uint32_t nodes = e->graph->node_count;

	if (paths_start(paths, e->functions.len, diag) < 0 ||
	    vec_resize(&paths->of_node, nodes, diag) < 0 ||
	    vec_resize(&paths->body_of_node, nodes, diag) < 0)
		return -1;
	for (size_t i = 0; i < paths->all.len; i++)
		paths->all.at[i].total = paths->all.at[i].self = 0;
	for (uint32_t node = 1; node < nodes; node++)
		if (weigh_node(paths, e, node, diag) < 0)
			return -1;
	return 0;
}

int paths_weigh_lines(struct call_paths *paths, const struct evidence *e, struct diag *diag)
{
	for (uint32_t node = 1; node < e->graph->node_count; node++) {
		uint32_t line = evidence_frame(e, node).line;
		uint64_t key = pair_of(paths->body_of_node.at[node], line);
		uint32_t id;

		if (line == NO_ID || !graph_node_has_stack(e->graph, node))
			continue;
		id = map_get(&paths->line_index, key);
		if (id == NO_ID) {
			id = (uint32_t)paths->line_samples.len;
			if (vec_push(&paths->line_samples, 0, diag) < 0 ||
			    map_put(&paths->line_index, key, id, diag) < 0)
				return -1;
		}
		paths->line_samples.at[id] += evidence_self(e, node);
	}
	return 0;
}

double paths_line_samples(const struct call_paths *paths, uint32_t body, uint32_t line)
{
	uint32_t id = map_get(&paths->line_index, pair_of(body, line));

	return id == NO_ID ? 0 : paths->line_samples.at[id];
}

void paths_free(struct call_paths *paths)
{
	vec_free(&paths->all);
	vec_free(&paths->of_node);
	strtab_free(&paths->calls);
	vec_free(&paths->body_of_node);
	map_free(&paths->line_index);
	vec_free(&paths->line_samples);
}
