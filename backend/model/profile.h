/* A whole session in memory, as columns. It never changes once loaded, so any number of threads may
 * read it, and it is reference counted.
 *
 * Every table is indexed by id, and row 0 means "none". A stack's parent has a lower id than the
 * stack, so one pass in either direction visits parents or children first. */
#pragma once

#include "model/packed-column.h"
#include "model/sample.h"

typedef struct {
  guint32 parent; /* the caller's stack */
  guint32 frame;
} FwStack;

/* No stack is deeper. */
#define FW_MAX_DEPTH 10000

/* What is worked out once, and then serves several selections or views. */
typedef enum {
  FW_MEMO_USUAL_OUTLINE,
  FW_MEMO_OTHER_OUTLINE,
  FW_MEMO_SUMS,
  FW_MEMO_LANES,
  FW_MEMO_HITS,
  FW_N_MEMOS
} FwMemoSlot;

typedef struct {
  GMutex lock;
  guint64 key;
  gpointer value;
  GDestroyNotify clear;
} FwMemo;

typedef struct {
  GHashTable *meta; /* FW_META_* to text */
  GPtrArray *notes; /* what the user should know about this recording */
  const char *part; /* if only some samples were loaded, a sentence that says which */
  GPtrArray *events;
  const FwEvent *waits; /* one of @events, or NULL */
  const FwEvent *heap;  /* the same */
  const FwEvent *clock; /* the first cpu-clock or task-clock among them, or NULL */
  FwEvent *wall_clock;  /* those two as one, or NULL if either is missing */
  guint64 start_ns, end_ns;
  gint64 saved_at; /* when its file was last written, in seconds since 1970 */
  FwFields fields; /* what at least one sample has */
  /* Each sample is another tool's sum for one stack. It has no time and no address, and the number
   * of samples says nothing. An event's period is what one of the original samples stood for, or 0
   * if that is not known. */
  gboolean is_summed;

  GStringChunk *strings;
  FwDso *dsos;
  FwSymbol *symbols;
  FwFrame *frames;
  FwStack *stacks;
  FwTask *tasks;
  FwData *data;
  guint32 n_dsos, n_symbols, n_frames, n_stacks, n_tasks, n_data; /* these count row 0 too */
  FwType *types;
  FwMember *members;
  guint32 n_types, n_members;
  struct FwCodeSet *code;         /* sorted; see code.h */
  struct FwExecution *executions; /* see execution.h */
  guint32 n_executions;
  FwResidentSize *resident_sizes; /* in time order */
  guint32 n_resident_sizes;
  FwWatchSpan *watch_spans; /* in time order */
  guint32 n_watch_spans;

  guint32 n_samples;
  FwPackedColumn event_indexes, task_ids;
  guint32 *stack;
  guint32 *datum;       /* a row of @data; NULL if there are none */
  guint32 *waker_stack; /* a row of @stacks; NULL if there is no event of waits */
  guint32 *free_stack;  /* the same for a hit in a freed block; NULL without watchpoints */
  FwPackedColumn columns[FW_N_SLOTS]; /* the slots of a task are in @tasks instead */

  FwMemo memos[FW_N_MEMOS];
} FwProfile;

#define FW_META_STATE "state"   /* "recording" until the file is finished, then "complete" */
#define FW_META_SOURCE "source" /* "record" or "import" */
#define FW_META_TARGET "target"
#define FW_META_COMMAND "command" /* if that is the target */
#define FW_META_HOST "host"
#define FW_META_KERNEL "kernel"
#define FW_META_ARCH "arch"
#define FW_META_CPU "cpu"
#define FW_META_CACHES "caches" /* for fw_caches_parse(): the simulated ones, or else the CPU's */
#define FW_META_DATE "date"     /* ISO 8601 */
#define FW_META_START "start_ns"
#define FW_META_END "end_ns"
#define FW_META_GRANT "grant"
#define FW_META_EXIT_STATUS "exit_status"
#define FW_META_EXIT_SIGNAL "exit_signal"
#define FW_META_ABANDONED "abandoned" /* nobody stopped it: its client or the helper went away */
#define FW_META_VERSION "version"
#define FW_META_CODE "code" /* "kept" or "omitted"; unset if no machine code was looked for */
#define FW_META_NAMED_BYTES "named_bytes" /* the least size of a named block; unset if none are */
#define FW_META_IMPORTED "imported_from"
#define FW_META_SUMMED "summed" /* "folded" or "pprof", if it was imported from those */
#define FW_META_DAMAGE "damage" /* why an import has only a part of its file */

FwProfile *fw_profile_new(void);
FwProfile *fw_profile_ref(FwProfile *profile);
void fw_profile_unref(FwProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwProfile, fw_profile_unref)

/* Frees all that is kept for each sample. For the loader. */
void fw_profile_drop_samples(FwProfile *profile);

/* A new reference to what @slot holds for @key; @make fills an empty slot, or one with another key.
 * The value is an atomic reference-counted box, and @clear is for its contents. */
gpointer fw_profile_memo(FwProfile *profile, FwMemoSlot slot, guint64 key,
                         gpointer (*make)(const FwProfile *profile, gconstpointer data),
                         GDestroyNotify clear, gconstpointer data);

/* NULL if the session does not say. */
const char *fw_profile_meta(const FwProfile *profile, const char *key);

/* When it was recorded, in seconds since 1970. If it does not say, that is when it was saved. */
gint64 fw_profile_date(const FwProfile *profile);

/* Sets @is_summed, @waits, @heap, @clock and @wall_clock. For the loader, once the samples are
 * counted. */
void fw_profile_find_event_roles(FwProfile *profile);

/* The event called @name, which may be the wall clock; for NULL, the first that has samples. */
const FwEvent *fw_profile_find_event(const FwProfile *profile, const char *name, GError **error);

/* Makes @path the functions of @stack from the root, joined by semicolons, and returns its text. */
const char *fw_profile_write_path(const FwProfile *profile, guint32 stack, GString *path);

/* @stack must not be 0. */
static inline const FwSymbol *
fw_profile_leaf(const FwProfile *profile, guint32 stack)
{
  return profile->frames[profile->stacks[stack].frame].symbol;
}

static inline guint
fw_profile_event_index(const FwProfile *profile, guint32 sample)
{
  return (guint)fw_packed_value(&profile->event_indexes, sample);
}

static inline FwEvent *
fw_profile_event(const FwProfile *profile, guint32 sample)
{
  return profile->events->pdata[fw_profile_event_index(profile, sample)];
}

static inline guint32
fw_profile_task_id(const FwProfile *profile, guint32 sample)
{
  return (guint32)fw_packed_value(&profile->task_ids, sample);
}

static inline FwTask *
fw_profile_task(const FwProfile *profile, guint32 sample)
{
  return &profile->tasks[fw_profile_task_id(profile, sample)];
}

/* Here and below, @field is a slot that is not a task's. */
static inline gboolean
fw_profile_has(const FwProfile *profile, guint32 sample, FwField field)
{
  return fw_packed_has(&profile->columns[field], sample);
}

/* 0 if the sample does not have it. */
static inline guint64
fw_profile_value(const FwProfile *profile, guint32 sample, FwField field)
{
  return fw_packed_value(&profile->columns[field], sample);
}

/* All of a sample's numbers, as they were written. */
FwValues fw_profile_values(const FwProfile *profile, guint32 sample);

/* What a sample stands for: its period, or one where that is unknown. */
static inline guint64
fw_profile_cost(const FwProfile *profile, guint32 sample)
{
  const FwSegment *periods = fw_packed_segment(&profile->columns[FW_FIELD_PERIOD], sample);

  if (G_LIKELY(periods->is_full) || fw_profile_has(profile, sample, FW_FIELD_PERIOD))
    return fw_segment_value(periods, sample % FW_SEGMENT_SAMPLES);
  return 1;
}

/* When a wait ended. For any other sample, it is its time. */
static inline guint64
fw_profile_end_time(const FwProfile *profile, guint32 sample)
{
  guint64 start = fw_profile_value(profile, sample, FW_FIELD_TIME);

  return start + MIN(fw_profile_value(profile, sample, FW_FIELD_DURATION), G_MAXUINT64 - start);
}

/* FW_WAIT_NO_REASON if it is not a wait, or if its reason is not known. */
static inline FwWaitReason
fw_profile_wait_reason(const FwProfile *profile, guint32 sample)
{
  guint64 reason = fw_profile_value(profile, sample, FW_FIELD_WAIT_REASON);

  return reason < FW_N_WAIT_REASONS ? (FwWaitReason)reason : FW_WAIT_NO_REASON;
}

/* Whether it is a short wait that was drawn by chance, and stands for others too. */
static inline gboolean
fw_profile_wait_is_drawn(const FwProfile *profile, guint32 sample)
{
  return fw_profile_has(profile, sample, FW_FIELD_DURATION) &&
         fw_profile_cost(profile, sample) > fw_profile_value(profile, sample, FW_FIELD_DURATION);
}

/* The stack of the thread that ended a wait, or 0. */
static inline guint32
fw_profile_waker_stack(const FwProfile *profile, guint32 sample)
{
  return profile->waker_stack ? profile->waker_stack[sample] : 0;
}

/* The stack that freed the block which a watchpoint's hit is in, or 0. */
static inline guint32
fw_profile_free_stack(const FwProfile *profile, guint32 sample)
{
  return profile->free_stack ? profile->free_stack[sample] : 0;
}

/* What lies at a sample's address, or NULL. */
static inline const FwData *
fw_profile_data(const FwProfile *profile, guint32 sample)
{
  if (!profile->datum || profile->datum[sample] == 0)
    return NULL;
  return &profile->data[profile->datum[sample]];
}

/* Its full name, or NULL. */
char *fw_profile_data_name(const FwProfile *profile, guint32 sample);

/* In cycles; 0 if none was measured. */
static inline guint64
fw_profile_latency(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_WEIGHT);
}

/* The binary with the greatest of @weights, or NULL if all are 0. Its weight becomes 0, so that the
 * next call gives the next binary. */
const FwDso *fw_profile_take_heaviest(const FwProfile *profile, guint64 *weights);
