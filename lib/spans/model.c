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
	map_free(&m->children);
	map_free(&m->pair_names);
}

int span_model_add_string(struct span_model *m, struct span text, uint32_t *id, struct diag *diag)
{
	return strtab_add(&m->strings, text, id, diag) < 0 ? -1 : 0;
}

int span_model_add_node(struct span_model *m, uint32_t parent, uint32_t name, bool is_key_value,
			uint32_t *id, struct diag *diag)
{
	uint64_t key = span_child_key(parent, name, is_key_value);
	struct span_node node = { parent, name, m->nodes.at[parent].depth + 1, is_key_value };

	*id = map_get(&m->children, key);
	if (*id != NO_ID)
		return 0;
	if (m->nodes.len >= INT32_MAX)
		return diag_set(diag, "the scopes have more than %d different paths", INT32_MAX);
	*id = (uint32_t)m->nodes.len;
	if (vec_push(&m->nodes, node, diag) < 0)
		return -1;
	return map_put(&m->children, key, *id, diag);
}

int span_model_name_pair(struct span_model *m, struct span_pair pair, uint32_t *id,
			 struct diag *diag)
{
	uint64_t key = (uint64_t)pair.key << 32 | pair.value;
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
