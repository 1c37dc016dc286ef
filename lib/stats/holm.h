/* holm.h: Holm's correction, which bounds the chance of any false alarm among many tests. */
#ifndef CSG_STATS_HOLM_H
#define CSG_STATS_HOLM_H

#include <stddef.h>

/* Corrects the p-values that are pointed to, none of them NaN, and reorders the pointers. */
void holm_correct(double **p, size_t count);

#endif
