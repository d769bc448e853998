/* Where a part of a variable lies, and how to show its value. */
#pragma once

#include "model/watch.h"

typedef struct {
  /* Each offset counts from what the pointer before it leads to, or else from the variable. */
  guint64 pointer_offsets[FW_MAX_POINTERS];
  guint n_pointers, pointer_bytes;
  guint64 offset, size;
  gboolean has_type;
  FwValueType type;
  guint32 value_bytes; /* of one value, or 0 if the part is not made of scalars */
  char *labels;        /* as in FwWatch */
  GPtrArray *members;  /* the names that may follow a dot, or an arrow */
  gboolean is_pointer;
} FwShape;

static inline void
fw_shape_clear(FwShape *shape)
{
  g_clear_pointer(&shape->labels, g_free);
  g_clear_pointer(&shape->members, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwShape, fw_shape_clear)
