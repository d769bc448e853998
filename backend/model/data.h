/* What lies at a data address: a variable's field, a heap block, a stack, a mapped file.
 *
 * All elements of an array share one FwData, so a sample's full name needs its address too. Any
 * thread. */
#pragma once

#include "model/type.h"

/* Sessions store these numbers. */
typedef enum {
  FW_DATA_VARIABLE,
  FW_DATA_BINARY, /* a binary's data that no symbol names */
  FW_DATA_BLOCK,  /* from an allocator */
  FW_DATA_HEAP,
  FW_DATA_STACK,
  FW_DATA_FILE,
  FW_DATA_ANONYMOUS,
  FW_DATA_KERNEL,
  FW_N_DATA_KINDS,
} FwDataKind;

extern const char *const fw_data_kind_names[FW_N_DATA_KINDS];

/* The name "ring.slots[42].next" is @object, @path, an index, and @rest. The index counts @stride
 * bytes from @base. With a @base and no @stride, an offset such as "+8" takes its place. */
typedef struct {
  const char *object, *path, *rest;
  guint64 base, stride;
  guint64 size; /* of the object, or 0 if it has no fixed one */
  FwDataKind kind;
  guint32 id;

  /* Of the whole object, or NULL. A sample's FW_FIELD_DATA_OFFSET is its place in that. A block's
   * type is inferred, from the pointer or the function that @receiver names. */
  FwType *type;
  const char *receiver;
} FwData;

char *fw_data_name(const FwData *data, guint64 address);

/* Whether @name is @whole, or a field or an element of it. */
gboolean fw_data_name_is_within(const char *name, const char *whole);
