/* Transforms simplify the stacks of a selection. Unlike a filter they drop no sample: they leave
 * out frames, whose cost then belongs to their callers.
 *
 * They go by names, so the same ones serve two sessions that are compared. A list never changes, so
 * any thread may read it, and it is reference counted. NULL is the empty list. */
#pragma once

#include "model/profile.h"

typedef enum {
  FW_MERGE_FUNCTION,   /* leaves out the function; its callers take its own cost and its callees */
  FW_COLLAPSE_LIBRARY, /* of the calls within a binary, keeps only the one that enters it */
  FW_HIDE_INTERPRETER, /* leaves out a runtime's own functions below generated code; it has no name
                        */
} FwTransformKind;

typedef struct {
  FwTransformKind kind;
  /* A function's name, in full or as fw_short_name() gives it; or a binary's name or path. */
  char *name;
} FwTransform;

typedef struct {
  guint serial; /* from 1; no other list has the same */
  guint n_items;
  FwTransform *items;
} FwTransforms;

/* These return a new reference to a list with one more, or one fewer. Nothing is added twice. */
FwTransforms *fw_transforms_with(FwTransforms *transforms, FwTransformKind kind, const char *name);
FwTransforms *fw_transforms_without(const FwTransforms *transforms, guint index);

FwTransforms *fw_transforms_ref(FwTransforms *transforms);
void fw_transforms_unref(FwTransforms *transforms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTransforms, fw_transforms_unref)

/* Whether @profile has the function or the binary that @transform names. */
gboolean fw_transform_applies(const FwTransform *transform, const FwProfile *profile);

/* For each stack, what is left of it: itself if its last frame stays, or else the nearest caller's
 * stack of which that is true, or 0. Returns NULL for the empty list. */
guint32 *fw_transforms_map_stacks(const FwTransforms *transforms, const FwProfile *profile);

/* The options that give `report`, `export` and `diff` these transforms, quoted for a shell. */
char *fw_transforms_to_options(const FwTransforms *transforms);

/* Printable text, such as "Merged: memcpy". That of a list is NULL if the list is empty. */
char *fw_transform_describe(const FwTransform *transform);
char *fw_transforms_describe(const FwTransforms *transforms);
