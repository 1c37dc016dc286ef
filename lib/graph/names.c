#include "graph/names.h"

#include "base/hash.h"
#include "base/sort.h"

enum { CANDIDATES_SHOWN = 10, MAX_SUFFIXES = 32 };

static bool ends_path(struct span path, struct span end)
{
	return span_ends(path, end) &&
	       (path.len == end.len || path.ptr[path.len - end.len - 1] == '/');
}

static int add_if_in_file(const struct graph *g, uint32_t id, struct span file, u32_vec *functions,
			  struct diag *diag)
{
	struct function function = graph_function(g, id);

	if (file.len > 0 && !ends_path(graph_string(g, function.file), file) &&
	    !ends_path(graph_string(g, graph_module(g, function.module).path), file))
		return 0;
	return vec_push(functions, id, diag);
}

static int add_named(const struct graph *g, uint32_t name, struct span file, u32_vec *functions,
		     struct diag *diag)
{
	for (uint32_t id = graph_name_functions(g, name);
	     id < g->function_count && graph_function_name(g, id) == name; id++)
		if (add_if_in_file(g, id, file, functions, diag) < 0)
			return -1;
	return 0;
}

static int sort_index(u64_vec *index, struct diag *diag)
{
	u64_vec scratch = { 0 };
	int rc = sort_u64(index->at, index->len, 32, &scratch, diag);

	vec_free(&scratch);
	return rc;
}

static int index_linkages(struct names *names, struct diag *diag)
{
	if (vec_reserve(&names->by_linkage, names->graph->function_count, diag) < 0)
		return -1;
	for (uint32_t id = 0; id < names->graph->function_count; id++) {
		uint32_t linkage = graph_function(names->graph, id).linkage;

		if (linkage != 0)
			names->by_linkage.at[names->by_linkage.len++] = pair_of(linkage, id);
	}
	return sort_index(&names->by_linkage, diag);
}

static int find_whole(struct names *names, struct span name, struct span file, u32_vec *functions,
		      struct diag *diag)
{
	uint32_t string = graph_find_string(names->graph, name);
	const u64_vec *index = &names->by_linkage;

	if (string == NO_ID)
		return 0;
	if (add_named(names->graph, string, file, functions, diag) < 0)
		return -1;
	if (functions->len > 0)
		return 0;
	if (!index->at && index_linkages(names, diag) < 0)
		return -1;
	for (size_t i = lower_bound_u64(index->at, index->len, pair_of(string, 0));
	     i < index->len && pair_high(index->at[i]) == string; i++)
		if (add_if_in_file(names->graph, pair_low(index->at[i]), file, functions, diag) < 0)
			return -1;
	return 0;
}

/* Indexes what follows each '.', '/', '#' and "::" outside brackets. */
static int index_suffixes_of(struct names *names, uint32_t function, struct diag *diag)
{
	struct span name = graph_string(names->graph, graph_function_name(names->graph, function));
	unsigned depth = 0, count = 0;

	for (size_t i = 0; i + 1 < name.len && count < MAX_SUFFIXES; i++) {
		char c = name.ptr[i];

		depth += c == '(' || c == '[' || c == '<' || c == '{';
		depth -= depth > 0 && (c == ')' || c == ']' || c == '>' || c == '}');
		if (depth > 0 || !(c == '.' || c == '/' || c == '#' ||
				   (c == ':' && i > 0 && name.ptr[i - 1] == ':')))
			continue;
		count++;
		if (vec_push(&names->by_suffix,
			     pair_of((uint32_t)hash_bytes(span_from(name, i + 1)), function),
			     diag) < 0)
			return -1;
	}
	return 0;
}

static int index_suffixes(struct names *names, struct diag *diag)
{
	const struct graph *g = names->graph;

	if (vec_reserve(&names->by_suffix, g->function_count, diag) < 0)
		return -1;
	for (uint32_t id = 0; id < g->function_count; id++)
		if ((id == 0 || graph_function_name(g, id) != graph_function_name(g, id - 1)) &&
		    index_suffixes_of(names, id, diag) < 0)
			return -1;
	return sort_index(&names->by_suffix, diag);
}

static int check_unique(const struct graph *g, struct span name, const u32_vec *functions,
			struct diag *diag)
{
	struct buffer list = { 0 };
	uint32_t previous = NO_ID;
	size_t count = 0;

	for (size_t i = 0; i < functions->len; i++) {
		uint32_t candidate = graph_function_name(g, functions->at[i]);

		if (candidate != previous && count++ < CANDIDATES_SHOWN)
			buffer_printf(&list, "\n  %.*s", SPAN_SHOWN(graph_string(g, candidate)));
		previous = candidate;
	}
	if (count > 1)
		diag_set(diag, "'%.*s' is ambiguous; give more of one of these %zu names:%s%s",
			 SPAN_SHOWN(name), count, buffer_text(&list),
			 count > CANDIDATES_SHOWN ? "\n  ..." : "");
	buffer_free(&list);
	return count > 1 ? -1 : 0;
}

static int find_short(struct names *names, struct span name, struct span file, u32_vec *functions,
		      struct diag *diag)
{
	const struct graph *g = names->graph;
	const u64_vec *index = &names->by_suffix;
	uint32_t hash = (uint32_t)hash_bytes(name);

	if (!index->at && index_suffixes(names, diag) < 0)
		return -1;
	for (size_t i = lower_bound_u64(index->at, index->len, pair_of(hash, 0));
	     i < index->len && pair_high(index->at[i]) == hash; i++) {
		uint32_t whole = graph_function_name(g, pair_low(index->at[i]));

		if (span_ends(graph_string(g, whole), name) &&
		    add_named(g, whole, file, functions, diag) < 0)
			return -1;
	}
	return check_unique(g, name, functions, diag);
}

int names_find(struct names *names, enum name_match match, struct span name, struct span file,
	       u32_vec *functions, struct diag *diag)
{
	functions->len = 0;
	return (match == NAME_WHOLE ? find_whole : find_short)(names, name, file, functions, diag);
}

void names_free(struct names *names)
{
	vec_free(&names->by_linkage);
	vec_free(&names->by_suffix);
}
