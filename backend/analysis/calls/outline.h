/* The outline of a profile: the shape of the call tree of all its samples, by function, without
 * weights. The tree of a selection only puts weights on it, so a new filter builds nothing.
 * An outline never changes, so any thread may read it. */
#pragma once

#include "analysis/calls/stack-groups.h"
#include "analysis/tables/task-groups.h"

typedef struct {
  FwGrouping grouping; /* of the tasks, whose groups become the root's children */
  gboolean bottom_up;  /* the running function first, then its callers */
  gboolean collapse_recursion, hide_inlined;
} FwOutlineOptions;

/* Node 0 is the root. Each node is followed by its subtree, with the children in order of name.
 * The samples whose stacks end in one node are one stack group, and are numbered in that order. */
typedef struct {
  guint32 parent;
  guint32 end;   /* the node after its subtree */
  guint32 first; /* the number of its first stack group; those of its subtree follow its own */
  /* 0 for the root, a symbol's id, or the number of symbols plus the index of a group of tasks. */
  guint32 name : 30;
  guint32 was_called : 1; /* FALSE if it was only ever inlined in this place */
  guint32 is_repeat : 1;  /* one of its ancestors has its name */
} FwNode;

typedef struct {
  FwNode *nodes; /* after the last comes one more, of which only `first` is set */
  guint32 n_nodes, n_names;
  gboolean has_inlined;
  guint32 n_stack_groups;
  guint32 *stack_group_of; /* for each sample */
  guint32 key;             /* its options and transforms, as one number */
  GPtrArray *group_labels; /* for each group of tasks */
  GPtrArray *group_tasks;  /* for each group of tasks, the FwTask that it is named after */
} FwOutline;

/* The profile caches the outline with the default options, and the last one with other options.
 * The result must not outlive @profile. @transforms may be NULL. */
FwOutline *fw_outline_get(FwProfile *profile, FwOutlineOptions options,
                          const FwTransforms *transforms);
void fw_outline_unref(FwOutline *outline);

/* The text of a node's @name, which must not be 0. */
const char *fw_outline_label(const FwOutline *outline, const FwProfile *profile, guint32 name);

/* The order of siblings, in which the same function of two profiles is equal. Its signature counts
 * only if one of them has a namesake, so that it may gain a parameter. */
int fw_outline_compare(const FwOutline *outline, const FwProfile *profile, guint32 name,
                       const FwOutline *other, const FwProfile *other_profile, guint32 other_name);
