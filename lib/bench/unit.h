/* unit.h: what the name of a unit says about it. */
#ifndef CSG_BENCH_UNIT_H
#define CSG_BENCH_UNIT_H

#include "base/buffer.h"
#include "bench/report.h"

/* Appends the unit in base units, as "sec/op" for "ns/op". Returns the factor for its values. */
double unit_tidy(struct span unit, struct buffer *out);
/* How many of a unit of time, such as "ms" in any case, make a second; 0 for any other unit. */
double units_per_second(struct span unit);
/* Whether it counts bytes. */
bool unit_is_binary(struct span unit);
/* Rates are better higher; times, sizes and costs for each operation are better lower. */
enum direction unit_direction(struct span unit);

#endif
