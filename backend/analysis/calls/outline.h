/* The shape of the call tree of all of a profile's samples, by function. A selection's tree only
 * puts weights on it, so a new filter builds nothing. It never changes, so any thread may read it.
 */
#pragma once

#include "analysis/calls/stack-groups.h"
#include "analysis/tables/task-groups.h"

typedef struct {
  FwGrouping grouping;
  gboolean bottom_up; /* the running function first, then its callers */
  gboolean collapse_recursion, hide_inlined;
} FwOutlineOptions;

/* Node 0 is the root. Each node is followed by its subtree, with the children in order of name. */
typedef struct {
  guint32 parent;
  guint32 end;            /* the node after its subtree */
  guint32 first;          /* its own bundles start here, and its subtree's follow */
  guint32 name : 30;      /* a symbol's id, the number of symbols + a group's index, or 0 */
  guint32 was_called : 1; /* and not only ever inlined there */
  guint32 is_repeat : 1;  /* one of its ancestors has its name */
} FwNode;

typedef struct {
  FwNode *nodes; /* and one more, with only its `first` */
  guint32 n_nodes, n_names;
  gboolean has_inlined;
  guint32 n_bundles;
  guint32 *bundle_of; /* for each sample */
  guint8 key;         /* of its options */
  GPtrArray *group_labels;
  GPtrArray *group_tasks; /* one FwTask of each */
} FwOutline;

/* The profile keeps the usual one, and the last other. The result must not outlive @profile. */
FwOutline *fw_outline_get(FwProfile *profile, FwOutlineOptions options);
void fw_outline_unref(FwOutline *outline);

/* Of any name but 0. */
const char *fw_outline_label(const FwOutline *outline, const FwProfile *profile, guint32 name);
