#include "stats/holm.h"

#include <math.h>
#include <stdlib.h>

#include "base/util.h"

static int compare_targets(const void *a, const void *b)
{
	return COMPARE(**(double *const *)a, **(double *const *)b);
}

void holm_correct(double **p, size_t count)
{
	double greatest = 0;

	if (count > 1)
		qsort((void *)p, count, sizeof *p, compare_targets);
	for (size_t i = 0; i < count; i++) {
		greatest = fmax(greatest, *p[i] * (double)(count - i));
		*p[i] = fmin(greatest, 1);
	}
}
