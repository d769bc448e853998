/* One object as its fields, holes and cache lines, with the accesses to each field. All elements of
 * an array are added up, and so are all blocks of a heap site. A layout never changes, so any
 * thread may read it. */
#pragma once

#include "analysis/memory/layout-objects.h"
#include "analysis/memory/level-mix.h"

typedef enum {
  FW_LAYOUT_WHOLE, /* the first row */
  FW_LAYOUT_FIELD,
  FW_LAYOUT_HOLE,
  FW_LAYOUT_PADDING, /* a hole at the end of a struct */
} FwLayoutKind;

/* A field is hot if it costs at least this part of what the costliest one does. */
#define FW_HOT_FIELD_PART 0.1

typedef enum { FW_FIELD_IS_UNSAMPLED, FW_FIELD_IS_COLD, FW_FIELD_IS_HOT } FwFieldHeat;

typedef struct {
  FwLayoutKind kind;
  guint depth;            /* 0 for the whole */
  const FwMember *member; /* NULL for a hole, and for the whole object */
  const FwType *type;     /* NULL for a hole */
  const char *path;       /* as `data_field` has it; a nameless member has that of its struct */
  guint64 offset, size;   /* within the whole. In an array, they are those of its first element */
  /* The tiles cover the whole, but for later elements of arrays. They are the holes, the unions,
   * and the fields that have none inside them. Only bit fields share bytes with another tile. */
  gboolean is_tile;

  /* The accesses that touch any of its bytes. A hole has none. */
  FwWeight all;
  guint64 costs[FW_N_ACCESSES];
  FwLevelMix levels;
  guint32 n_threads;
  FwFieldHeat heat;
} FwLayoutRow;

typedef struct {
  FwSelection *selection;
  FwLayoutObject object;
  const char
      *name;    /* of the whole: the object's, and the path to it if it is only a part of that */
  GArray *rows; /* FwLayoutRow, each before those inside it. If the whole is an array, they are
                 * of one element */

  /* For a block of unknown type, this makes up a field for each stretch of bytes. Otherwise NULL.
   */
  FwType *stretches;
  guint64 other_cost; /* of the objects that have the same name, but another type */
  guint64 starts;     /* bit N is set if a sampled whole begins N bytes into a cache line */
  guint start;        /* the lowest such N, for which the lines are shown */
  GStringChunk *strings;
} FwLayout;

typedef struct {
  const char *object;  /* as a user typed it, or NULL; borrowed */
  gboolean may_choose; /* without a name, the hottest struct will do */
} FwLayoutOptions;

/* The error says why there is no such layout, and which objects have one. */
FwLayout *fw_layout_new(FwSelection *selection, FwLayoutOptions options, GError **error);
void fw_layout_free(FwLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwLayout, fw_layout_free)

static inline FwLayoutRow *
fw_layout_row(const FwLayout *layout, guint index)
{
  return &g_array_index(layout->rows, FwLayoutRow, index);
}

/* The index after the last row inside the one at @index. */
guint fw_layout_row_end(const FwLayout *layout, guint index);

static inline gboolean
fw_layout_row_is_gap(const FwLayoutRow *row)
{
  return row->kind == FW_LAYOUT_HOLE || row->kind == FW_LAYOUT_PADDING;
}

/* Cache lines are numbered from the one in which the whole begins. */
static inline guint64
fw_layout_first_line(const FwLayout *layout, const FwLayoutRow *row)
{
  return (layout->start + row->offset) / FW_LINE_BYTES;
}

static inline guint64
fw_layout_last_line(const FwLayout *layout, const FwLayoutRow *row)
{
  return (layout->start + row->offset + MAX(row->size, 1) - 1) / FW_LINE_BYTES;
}
