#include "spans/model.h"

#include "base/buffer.h"

int span_model_init(struct span_model *m, struct diag *diag)
{
	uint32_t empty;

	*m = (struct span_model){ 0 };
	if (span_model_add_string(m, SPAN(""), &empty, diag) < 0)
		return -1;
	return vec_resize(&m->nodes, 1, diag);
}

void span_model_free(struct span_model *m)
{
	strtab_free(&m->strings);
	vec_free(&m->nodes);
	pair_ids_free(&m->children);
	map_free(&m->pair_names);
}

int span_model_add_string(struct span_model *m, struct span text, uint32_t *id, struct diag *diag)
{
	return strtab_add(&m->strings, text, id, diag) < 0 ? -1 : 0;
}

int span_model_add_node(struct span_model *m, uint32_t parent, uint32_t name, bool is_key_value,
			uint32_t *id, struct diag *diag)
{
	struct span_node node = { parent, name, m->nodes.at[parent].depth + 1, is_key_value };
	int rc = span_number_child(&m->children, parent, name, is_key_value, id, diag);

	return rc > 0 ? vec_push(&m->nodes, node, diag) : rc;
}

int span_model_name_pair(struct span_model *m, struct span_pair pair, uint32_t *id,
			 struct diag *diag)
{
	uint64_t key = pair_of(pair.key, pair.value);
	struct buffer text = { 0 };
	int rc;

	*id = map_get(&m->pair_names, key);
	if (*id != NO_ID)
		return 0;
	buffer_add(&text, span_model_string(m, pair.key));
	buffer_add_char(&text, '=');
	buffer_add(&text, span_model_string(m, pair.value));
	rc = buffer_check(&text, diag);
	if (rc == 0)
		rc = span_model_add_string(m, buffer_span(&text), id, diag);
	buffer_free(&text);
	return rc < 0 ? -1 : map_put(&m->pair_names, key, *id, diag);
}
