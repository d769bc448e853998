/* A row of the table `stack` is a run of frames, as tables.c describes, and is expanded into a
 * stack for each of them.
 *
 * To read all, the rows are taken in order. To read some, each is looked up: the run that has a
 * stack is the first whose id is not lower. Its callers are looked up before it is expanded, so a
 * parent still gets the lower number. */
#include "session/stack-runs.h"

#include "base/bulk.h"
#include "base/int-map.h"

typedef struct {
  FwProfile *profile;
  guint16 *depths; /* by stack */
  guint32 next_stack, capacity;

  /* For looking up. */
  sqlite3_stmt *find_run;
  FwIntMap numbers; /* from a stack's number in the file to its new one */
} Stacks;

static void
clear_stacks(Stacks *stacks)
{
  g_free(stacks->depths);
  sqlite3_finalize(stacks->find_run);
  fw_int_map_clear(&stacks->numbers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stacks, clear_stacks)

/* Reads the digits at @text, and steps over them. Without any, the result is 0. */
static inline guint64
take_number(const guchar **text)
{
  guint64 number = 0;

  for (; **text >= '0' && **text <= '9'; (*text)++)
    number = number * 10 + (**text - '0');
  return number;
}

/* Appends a run of @n_frames under the stack @parent. There must be room for it. */
static gboolean
append_run(Stacks *stacks, guint32 parent, guint64 n_frames, guint64 frame, const guchar *callers)
{
  const FwProfile *profile = stacks->profile;
  guint32 outermost = stacks->next_stack;
  guint32 innermost = outermost + n_frames - 1;

  if (stacks->depths[parent] + n_frames > FW_MAX_DEPTH || !callers || *callers != '[')
    return FALSE;
  callers++;

  for (guint32 id = innermost; id >= outermost; id--) {
    if (id < innermost)
      frame = take_number(&callers);
    if (frame == 0 || frame >= profile->n_frames)
      return FALSE;
    /* A comma follows every caller but the last. */
    if (id < innermost && id > outermost) {
      if (*callers != ',')
        return FALSE;
      callers++;
    }
    profile->stacks[id] = (FwStack){.parent = id > outermost ? id - 1 : parent, .frame = frame};
    stacks->depths[id] = stacks->depths[parent] + id - outermost + 1;
  }
  stacks->next_stack = innermost + 1;
  return *callers == ']';
}

static gboolean
read_next_run(FwScan *scan, sqlite3_value **row)
{
  Stacks *stacks = scan->data;
  guint32 outermost = stacks->next_stack;
  guint64 innermost = fw_row_number(row[FW_STACK_ID]);
  guint64 parent = fw_row_number(row[FW_STACK_PARENT]);

  if (innermost < outermost || innermost >= stacks->capacity || parent >= outermost)
    return FALSE;
  return append_run(stacks, parent, innermost - outermost + 1, fw_row_number(row[FW_STACK_FRAME]),
                    sqlite3_value_text(row[FW_STACK_CALLERS]));
}

static Stacks
begin_stacks(FwProfile *profile, guint32 capacity)
{
  profile->stacks = fw_bulk_new(FwStack, capacity);
  return (Stacks){
      .profile = profile,
      .depths = fw_bulk_new(guint16, capacity),
      .next_stack = 1,
      .capacity = capacity,
  };
}

gboolean
fw_stack_runs_read_all(FwScan *scan, const FwScanTable *table, GError **error)
{
  g_auto(Stacks) stacks = begin_stacks(scan->profile, table->length);

  if (!fw_scan_rows(scan, table, 1, table->length - 1, read_next_run, &stacks, error))
    return FALSE;
  if (stacks.next_stack != table->length)
    return fw_fail_damaged(scan->path, fw_stack_table.name, _("rows are missing"), error);
  scan->profile->n_stacks = table->length;
  return TRUE;
}

static void
make_room(Stacks *stacks, guint32 n_frames)
{
  if (stacks->next_stack + n_frames <= stacks->capacity)
    return;
  stacks->capacity = 2 * (stacks->next_stack + n_frames);
  stacks->profile->stacks = g_renew(FwStack, stacks->profile->stacks, stacks->capacity);
  stacks->depths = g_renew(guint16, stacks->depths, stacks->capacity);
}

static guint64
count_callers(const char *callers)
{
  guint64 n_commas = 0;

  if (strcmp(callers, "[]") == 0)
    return 0;
  for (; *callers; callers++)
    n_commas += *callers == ',';
  return n_commas + 1;
}

typedef struct {
  guint64 innermost, parent, frame, n_frames;
  char *callers;
} Run;

static void
clear_run(Run *run)
{
  g_free(run->callers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, clear_run)

/* Returns whether a valid run has the stack @id. */
static gboolean
find_run(const Stacks *stacks, guint32 id, Run *run)
{
  sqlite3_stmt *query = stacks->find_run;

  sqlite3_bind_int64(query, 1, id);
  if (sqlite3_step(query) == SQLITE_ROW) {
    run->innermost = sqlite3_column_int64(query, FW_STACK_ID);
    run->parent = sqlite3_column_int64(query, FW_STACK_PARENT);
    run->frame = sqlite3_column_int64(query, FW_STACK_FRAME);
    run->callers = g_strdup((const char *)sqlite3_column_text(query, FW_STACK_CALLERS));
  }
  sqlite3_reset(query);
  if (!run->callers)
    return FALSE;
  run->n_frames = count_callers(run->callers) + 1;
  if (run->n_frames > MIN(run->innermost, FW_MAX_DEPTH))
    return FALSE;
  return run->innermost - id < run->n_frames && run->parent <= run->innermost - run->n_frames;
}

/* Replaces the file's number @id by a new one. It is called for the parents of @n_runs runs. */
static gboolean
renumber(Stacks *stacks, guint32 *id, guint n_runs)
{
  guint32 known = fw_int_map_get(&stacks->numbers, *id);
  g_auto(Run) run = {0};
  guint32 innermost;

  if (*id == 0 || known != 0) {
    *id = known;
    return TRUE;
  }
  if (n_runs >= FW_MAX_DEPTH || !find_run(stacks, *id, &run))
    return FALSE;

  innermost = fw_int_map_get(&stacks->numbers, run.innermost);
  if (innermost == 0) {
    guint32 parent = run.parent;

    if (!renumber(stacks, &parent, n_runs + 1))
      return FALSE;
    make_room(stacks, run.n_frames);
    if (!append_run(stacks, parent, run.n_frames, run.frame, (const guchar *)run.callers))
      return FALSE;
    innermost = fw_int_map_intern(&stacks->numbers, run.innermost, stacks->next_stack - 1);
  }
  /* In a damaged file, runs can overlap. */
  if (run.innermost - *id >= innermost)
    return FALSE;
  *id = fw_int_map_intern(&stacks->numbers, *id, innermost - (run.innermost - *id));
  return TRUE;
}

/* @ids may be NULL. */
static gboolean
renumber_all(Stacks *stacks, guint32 *ids)
{
  for (guint32 i = 0; ids && i < stacks->profile->n_samples; i++)
    if (!renumber(stacks, &ids[i], 0))
      return FALSE;
  return TRUE;
}

gboolean
fw_stack_runs_read_sampled(FwScan *scan, const FwScanTable *table, GError **error)
{
  FwProfile *profile = scan->profile;
  g_auto(Stacks) stacks = begin_stacks(profile, 1);
  g_autofree char *sql =
      g_strdup_printf("SELECT %s FROM %s NOT INDEXED WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT 1",
                      table->select_list, fw_stack_table.name);

  if (sqlite3_prepare_v2(scan->db, sql, -1, &stacks.find_run, NULL) != SQLITE_OK)
    return fw_fail_damaged(scan->path, fw_stack_table.name, sqlite3_errmsg(scan->db), error);
  if (!renumber_all(&stacks, profile->stack) || !renumber_all(&stacks, profile->waker_stack) ||
      !renumber_all(&stacks, profile->free_stack))
    return fw_fail_damaged(scan->path, fw_stack_table.name, _("rows are missing"), error);
  profile->n_stacks = stacks.next_stack;
  return TRUE;
}
