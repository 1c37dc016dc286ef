#include "bench/config.h"

static void unset(struct config *config, uint32_t place)
{
	struct config_entry gone = config->live.at[place - 1], last = vec_last(&config->live);

	config->live.at[place - 1] = last;
	config->live.len--;
	config->places.at[last.key] = place;
	config->places.at[gone.key] = 0;
}

int config_set(struct config *config, struct span key, struct span value, struct diag *diag)
{
	struct config_entry entry;
	uint32_t *place;

	if (strtab_add(&config->keys, key, &entry.key, diag) < 0 ||
	    strtab_add(&config->values, value, &entry.value, diag) < 0 ||
	    vec_resize(&config->places, strtab_count(&config->keys), diag) < 0)
		return -1;
	place = &config->places.at[entry.key];
	if (*place == 0 ? value.len == 0 : config->live.at[*place - 1].value == entry.value)
		return 0;
	if (value.len == 0)
		unset(config, *place);
	else if (*place > 0)
		config->live.at[*place - 1] = entry;
	else if (vec_push(&config->live, entry, diag) < 0)
		return -1;
	else
		*place = (uint32_t)config->live.len;
	return 1;
}

struct span config_get(const struct config *config, struct span key)
{
	uint32_t id = strtab_find(&config->keys, key);

	if (id == NO_ID || config->places.at[id] == 0)
		return SPAN("");
	return strtab_get(&config->values, config->live.at[config->places.at[id] - 1].value);
}

void config_clear(struct config *config)
{
	while (config->live.len > 0)
		unset(config, 1);
}

void config_free(struct config *config)
{
	strtab_free(&config->keys);
	strtab_free(&config->values);
	vec_free(&config->live);
	vec_free(&config->places);
}
