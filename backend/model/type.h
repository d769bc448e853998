/* The type of some data, reduced to what its layout in memory needs.
 *
 * A type refers only to types that were complete before it, so there are no cycles, and a pointer
 * is a scalar. Whoever makes one keeps it within the limits below, which bound the work of walking
 * it. It never changes after that, except for its `id`. Any thread. */
#pragma once

#include "base/base.h"

#define FW_MAX_TYPE_DEPTH 64
#define FW_MAX_TYPE_PARTS 4096
#define FW_MAX_TYPE_BYTES (1ULL << 48)
#define FW_MAX_TYPE_NAME_BYTES 512

/* Sessions store these numbers. */
typedef enum {
  FW_TYPE_KIND_SCALAR, /* or anything else whose insides are not known */
  FW_TYPE_KIND_STRUCT,
  FW_TYPE_KIND_UNION,
  FW_TYPE_KIND_ARRAY, /* with any number of dimensions */
  FW_N_TYPE_KINDS,
} FwTypeKind;

typedef struct FwType FwType;

typedef struct {
  const char *name; /* empty for a base class, and for a nameless struct or union */
  FwType *type;
  guint64 offset;
  guint64 size;              /* of a bit field, the bytes that hold any of its bits */
  guint32 first_bit, n_bits; /* within those bytes; both are 0 unless it is a bit field */
  gboolean is_base;
} FwMember;

struct FwType {
  const char *name; /* as in the source, such as "struct node *" or "float[4][4]" */
  FwTypeKind kind;
  guint64 size;      /* 0 for an array of unknown length */
  FwType *element;   /* of an array; its size is not 0 */
  FwMember *members; /* in the order of their offsets */
  guint32 n_members;
  guint32 depth, n_parts; /* of the tree of its members and elements, which includes itself */
  guint32 id;
};

/* Sets the depth and the number of parts. FALSE if @type is beyond a limit. */
gboolean fw_type_measure(FwType *type);

/* The type of an array's innermost elements. Any other type is returned as it is. */
const FwType *fw_type_innermost(const FwType *type);

/* Whether the last member of @type is an array of unknown length. */
gboolean fw_type_is_flexible(const FwType *type);

/* Is told that an access touches the member @index of @owner. @outer is what it returned for the
 * member that holds @owner, or 0 if there is none. */
typedef gsize (*FwMemberFunc)(gsize outer, const FwType *owner, guint32 index, gpointer data);

/* Visits the members that overlap @n_bytes from @offset in @type, each before those inside it. All
 * elements of an array count as one. An access that runs from one element into the next may visit a
 * member twice. An @n_bytes of 0 means that the size is unknown, and counts as 1. */
void fw_type_visit(const FwType *type, guint64 offset, guint64 n_bytes, FwMemberFunc visit,
                   gpointer data);

/* A field's path is the names of the members that lead to it, without indexes: "slots.next". This
 * extends the @path of a struct to that of its @member. */
void fw_field_path_append(GString *path, const FwMember *member);
