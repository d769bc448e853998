/* The options with which `report`, `export` and `diff` transform stacks. Only the main thread. */
#pragma once

#include "views/view.h"

#define FW_MERGE_OPTION                                                                            \
  {                                                                                                \
    .name = "merge-function", .argument = "NAME",                                                  \
    .help = N_("Make a function a part of its callers; repeatable")                                \
  }
#define FW_COLLAPSE_OPTION                                                                         \
  {                                                                                                \
    .name = "collapse-library", .argument = "NAME",                                                \
    .help = N_("Show only the calls that enter a binary; repeatable")                              \
  }
#define FW_HIDE_INTERPRETER_OPTION                                                                 \
  {                                                                                                \
    .name = "hide-interpreter", .help = N_("Leave out a runtime’s functions among a script’s own") \
  }

/* Adds one to @transforms, which may point to NULL. */
void fw_add_transform(FwTransforms **transforms, FwTransformKind kind, const char *name);

/* Refuses transforms that would do nothing: with a @view that ignores them, or for a name that
 * neither @selection's session nor its baseline's has. */
gboolean fw_check_transforms(const FwView *view, const FwSelection *selection, GError **error);
