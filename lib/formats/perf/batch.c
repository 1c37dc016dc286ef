#include "formats/perf/batch.h"

#include "base/sort.h"

enum { FULL_BYTES = 16 << 20 };

struct batch_group {
	struct raw_sample first;
	struct stack_address *addresses; /* the leaf is filled in for each sample that is taken */
	uint32_t leaves;		 /* a list */
};

struct batch_leaf {
	struct stack_address address;
	struct stack_top top;
	struct sample_value *sums;
	uint64_t repeats;
	uint32_t group, next;
};

static void *copy_of(struct sample_batch *batch, const void *items, size_t count, size_t size,
		     struct diag *diag)
{
	void *copy = arena_array(&batch->arena, MAX(count, 1), size, diag);

	return copy && count ? memcpy(copy, items, count * size) : copy;
}

static const struct address_space *keep_space(struct sample_batch *batch,
					      const struct address_space *space, struct diag *diag)
{
	uint32_t id = map_get(&batch->spaces, space->version);

	if (id != NO_ID)
		return batch->copies.at[id];
	struct address_space *copy = copy_of(batch, space, 1, sizeof *space, diag);

	if (!copy)
		return NULL;
	copy->mappings.at = copy_of(batch, space->mappings.at, space->mappings.len,
				    sizeof *space->mappings.at, diag);
	if (!copy->mappings.at || vec_push(&batch->copies, copy, diag) < 0 ||
	    map_put(&batch->spaces, space->version, (uint32_t)batch->copies.len - 1, diag) < 0)
		return NULL;
	return copy;
}

static struct span callers_of(const struct raw_sample *sample)
{
	return (struct span){ (const char *)(sample->addresses + 1),
			      (sample->address_count - 1) * sizeof *sample->addresses };
}

static bool is_same_group(const struct raw_sample *a, const struct raw_sample *b)
{
	return a->space == b->space && a->command == b->command && a->pid == b->pid &&
	       a->tid == b->tid && a->is_cut_short == b->is_cut_short &&
	       a->value_count == b->value_count && span_equal(callers_of(a), callers_of(b));
}

/* Where two hashes collide, the earlier entry merely stops growing. */
static int find_group(struct sample_batch *batch, const struct raw_sample *sample, uint32_t *id,
		      struct diag *diag)
{
	uint64_t hash = hash_bytes(callers_of(sample)) ^ hash_u64(sample->space->version) ^
			pair_of(sample->tid, sample->values[0].column);
	struct batch_group group = { .first = *sample, .leaves = NO_ID };

	group.first.space = keep_space(batch, sample->space, diag);
	if (!group.first.space)
		return -1;
	*id = map_get(&batch->group_ids, hash);
	if (*id != NO_ID && is_same_group(&batch->groups.at[*id].first, &group.first))
		return 0;
	*id = (uint32_t)batch->groups.len;
	group.first.addresses = group.addresses = copy_of(
		batch, sample->addresses, sample->address_count, sizeof *sample->addresses, diag);
	if (!group.addresses || vec_push(&batch->groups, group, diag) < 0)
		return -1;
	return map_put(&batch->group_ids, hash, *id, diag);
}

static bool is_same_top(const struct stack_top *a, const struct stack_top *b)
{
	return a->machine == b->machine && a->link == b->link && a->record_at == b->record_at &&
	       (!a->machine || span_equal(a->bytes, b->bytes));
}

static bool add_to_leaf(struct batch_leaf *leaf, uint32_t group, const struct raw_sample *sample)
{
	if (leaf->group != group || !is_same_address(leaf->address, sample->addresses[0]) ||
	    !is_same_top(&leaf->top, &sample->top))
		return false;
	for (size_t i = 0; i < sample->value_count; i++)
		if (leaf->sums[i].column != sample->values[i].column ||
		    leaf->sums[i].value > INT64_MAX - sample->values[i].value)
			return false;
	for (size_t i = 0; i < sample->value_count; i++)
		leaf->sums[i].value += sample->values[i].value;
	leaf->repeats += sample->repeats;
	return true;
}

int batch_add(struct sample_batch *batch, const struct raw_sample *sample, struct diag *diag)
{
	struct batch_leaf leaf = { .address = sample->addresses[0],
				   .top = sample->top,
				   .repeats = sample->repeats };

	if (find_group(batch, sample, &leaf.group, diag) < 0)
		return -1;
	struct batch_group *group = &batch->groups.at[leaf.group];
	uint64_t hash = hash_u64(leaf.group) ^ leaf.address.address;

	if (leaf.top.machine)
		hash ^= hash_bytes(leaf.top.bytes) + hash_u64(leaf.top.link + leaf.top.record_at);
	uint32_t id = map_get(&batch->leaf_ids, hash);

	if (id != NO_ID && add_to_leaf(&batch->leaves.at[id], leaf.group, sample))
		return 0;
	leaf.next = group->leaves;
	if (leaf.top.bytes.len > 0) {
		leaf.top.bytes.ptr =
			copy_of(batch, leaf.top.bytes.ptr, leaf.top.bytes.len, 1, diag);
		if (!leaf.top.bytes.ptr)
			return -1;
	}
	leaf.sums = copy_of(batch, sample->values, sample->value_count, sizeof *leaf.sums, diag);
	if (!leaf.sums || vec_push(&batch->leaves, leaf, diag) < 0)
		return -1;
	group->leaves = (uint32_t)batch->leaves.len - 1;
	return map_put(&batch->leaf_ids, hash, group->leaves, diag) < 0 ? -1 : 1;
}

bool batch_take(struct sample_batch *batch, struct raw_sample *out)
{
	for (; batch->next_group < batch->groups.len; batch->next_group++) {
		struct batch_group *group = &batch->groups.at[batch->next_group];

		if (group->leaves == NO_ID)
			continue;
		const struct batch_leaf *leaf = &batch->leaves.at[group->leaves];

		group->leaves = leaf->next;
		group->addresses[0] = leaf->address;
		*out = group->first;
		out->top = leaf->top;
		out->values = leaf->sums;
		out->repeats = leaf->repeats;
		return true;
	}
	return false;
}

bool batch_is_full(const struct sample_batch *batch)
{
	return batch->arena.size >= FULL_BYTES;
}

void batch_free(struct sample_batch *batch)
{
	vec_free(&batch->groups);
	vec_free(&batch->leaves);
	map_free(&batch->group_ids);
	map_free(&batch->leaf_ids);
	map_free(&batch->spaces);
	vec_free(&batch->copies);
	arena_free(&batch->arena);
	batch->next_group = 0;
}
