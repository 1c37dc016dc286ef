/* vec.h: growable arrays. A zeroed one is empty; growth moves the items. */
#ifndef CSG_BASE_VEC_H
#define CSG_BASE_VEC_H

#include <stdlib.h>

#include "base/diag.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */
#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *at;                                                                          \
		size_t len, cap;                                                                   \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

typedef VEC(uint32_t) u32_vec;
typedef VEC(uint64_t) u64_vec;
typedef VEC(int64_t) i64_vec;

/* These yield 0, or -1 with *diag set and the vector unchanged. They evaluate v many times. */

/* Makes room for `extra` more items. */
#define vec_reserve(v, extra, diag)                                                                \
	((v)->at && (v)->cap - (v)->len >= (size_t)(extra) ? 0                                     \
	 : ((v)->at = vec_grow((v)->at, &(v)->cap, (v)->len, extra, sizeof *(v)->at),              \
	    (v)->at && (v)->cap - (v)->len >= (size_t)(extra))                                     \
		 ? 0                                                                               \
		 : diag_no_memory(diag))
/* A compound literal as the item needs parentheses around it. */
#define vec_push(v, item, diag)                                                                    \
	(vec_reserve(v, 1, diag) < 0 ? -1 : ((v)->at[(v)->len] = (item), (v)->len += 1, 0))
/* Sets the length. New items are zeroed. */
#define vec_resize(v, count, diag)                                                                 \
	(vec_reserve(v, (size_t)(count) > (v)->len ? (size_t)(count) - (v)->len : 0, diag) < 0     \
		 ? -1                                                                              \
		 : (vec_set_length((v)->at, &(v)->len, count, sizeof *(v)->at), 0))
#define vec_last(v) ((v)->at[(v)->len - 1])
#define vec_free(v) (free((v)->at), (v)->at = NULL, (v)->len = (v)->cap = 0)
/* qsort that accepts an empty vector. */
#define vec_sort(v, compare)                                                                       \
	((v)->len > 1 ? qsort((v)->at, (v)->len, sizeof *(v)->at, compare) : (void)0)

/* Returns the moved items and raises *cap, or on failure the old items. */
void *vec_grow(void *items, size_t *cap, size_t len, size_t extra, size_t item_size);
void vec_set_length(void *items, size_t *len, size_t count, size_t item_size);

#endif
