/* config.h: the configuration in force while an input is read. A zeroed one is empty. */
#ifndef CSG_BENCH_CONFIG_H
#define CSG_BENCH_CONFIG_H

#include "base/strtab.h"

struct config_entry {
	uint32_t key, value; /* ids in `keys` and `values`, which hold for all inputs */
};

struct config {
	struct strtab keys, values;
	/* A new key goes last, and the last takes the place of one that is unset. */
	VEC(struct config_entry) live;
	u32_vec places; /* for each key, 1 + its place in `live`, or 0 */
};

/* An empty value unsets the key. Returns 1 if that changes anything, else 0; or -1. */
int config_set(struct config *config, struct span key, struct span value, struct diag *diag);
/* Empty for a key that is not set. Borrowed until config_free. */
struct span config_get(const struct config *config, struct span key);
/* Unsets every key. */
void config_clear(struct config *config);
void config_free(struct config *config);

#endif
