/* Finds the objects that have a layout, and the one that a name means. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  /* One of its rows of data. Objects of one name can have several types, and this has the one that
   * costs most. */
  const FwData *data;
  guint64 cost;
  guint64 size; /* the largest */
} FwLayoutObject;

/* The sampled structs, arrays of structs and heap blocks of unknown type, the costliest first. */
GArray *fw_layout_objects_list(const FwSelection *selection);

/* The costliest of those whose type is known, or else of the others. */
gboolean fw_layout_object_choose(const FwSelection *selection, FwLayoutObject *object,
                                 GError **error);

/* @name is as a user typed it, or NULL. What follows the object's own name, such as ".slots[3]",
 * goes to @path in a new string. The error says why there is no layout, and what has one. */
gboolean fw_layout_object_find(const FwSelection *selection, const char *name,
                               FwLayoutObject *object, char **path, GError **error);
