/* entry_skip.h: passes over a DWARF entry with all its children, far quicker than libdw does. */
#ifndef CSG_SYMBOL_ENTRY_SKIP_H
#define CSG_SYMBOL_ENTRY_SKIP_H

#include <elfutils/libdw.h>

#include "base/vec.h"

/* For the entries of one unit. A zeroed one is ready. */
struct entry_skipper {
	const uint8_t *end; /* of the unit */
	uint8_t address_size, offset_size;
	u32_vec plans; /* by abbreviation code: 1 + where its steps start, or 0 */
	u32_vec steps;
};

/* The first byte after them, which is within the unit. NULL if that must be left to libdw. */
const uint8_t *entry_skip(struct entry_skipper *s, Dwarf_Die *die);
void entry_skipper_free(struct entry_skipper *s);

#endif
