/* The rows that the writer hands to its thread, to be stored in one transaction. Private to the
 * writer. A batch belongs to one thread at a time. */
#pragma once

#include "session/tables.h"

enum {
  FW_N_SAMPLE_SLOTS = __builtin_popcountll(FW_SAMPLE_SLOTS),
  FW_N_DETAIL_SLOTS = __builtin_popcountll(FW_DETAIL_SLOTS),
};

/* In both kinds of row, @values has a number for each slot of the table, in the slots' order. */
typedef struct {
  guint32 event_id, task_id;
  guint32 n_frames;  /* 0 if it has no stack, or that of an earlier row */
  guint32 stack_row; /* the index of the row that has its frames; usually its own */
  guint32 detail;    /* the index of its FwDetailRow, if it has one */
  FwFields present;
  guint64 values[FW_N_SAMPLE_SLOTS];
} FwSampleRow;

typedef struct {
  guint32 sample_id, data_id, n_waker_frames;
  gboolean has_real_values; /* its event watches a floating-point variable */
  FwFields present;
  guint64 values[FW_N_DETAIL_SLOTS];
} FwDetailRow;

/* The end of a block whose sample was in an earlier batch. */
typedef struct {
  guint32 sample_id;
  guint64 time;
} FwFreeRow;

/* Where @slot is among the values of an FwDetailRow. */
static inline guint
fw_detail_position(FwField slot)
{
  FwFields lower_slots = (1ULL << slot) - 1;

  return __builtin_popcountll(FW_DETAIL_SLOTS & lower_slots);
}

/* What is new since the last batch. Objects are borrowed, and in the order of their ids. */
typedef struct {
  GPtrArray *dsos, *symbols, *frames, *tasks, *types, *data;
  GArray *stack_frames; /* guint32: each sample's in turn, the outermost first */
  GArray *waker_frames; /* the same for the waker of each detail */
  GArray *samples;      /* FwSampleRow */
  GArray *details;      /* FwDetailRow */
  GArray *frees;        /* FwFreeRow */
  GPtrArray *events;    /* copies of all, new or not */
  GPtrArray *meta;      /* a key, then its value */
  GPtrArray *notes;
  GArray *executions;     /* FwExecution, new or changed, with text that is in @strings */
  GArray *resident_sizes; /* FwResidentRow */
  GArray *spans;          /* FwSpanRow */
  GStringChunk *strings;
  FwCodeSet *code; /* owned, or NULL */
} FwBatch;

FwBatch *fw_batch_new(void);
void fw_batch_free(FwBatch *batch);
