#include "session/row-buffer.h"

/* A frame in an array of callers takes at least a digit and a comma. */
#define LEAST_STACK_FRAME_BYTES 2

/* One slot of all rows. */
typedef struct {
  guint64 values[FW_MAX_ROWS];
  guint64 present[FW_MAX_ROWS / 64];
} Slot;

struct FwRowBuffer {
  const FwLargeTables *tables;
  const guint64 *wanted;

  guint32 start;
  guint n_rows;
  guint next_detail; /* no earlier row gets details any more */
  guint32 ids[FW_MAX_ROWS];
  guint64 event_indexes[FW_MAX_ROWS], task_ids[FW_MAX_ROWS];
  FwFields used;
  Slot *slots[FW_N_SLOTS]; /* each is made when it is first needed */
};

static gboolean
read_base(FwScan *scan, sqlite3_value **row)
{
  FwLargeTables *tables = scan->data;

  return fw_scan_unpack(scan, row, &tables->bases[scan->id - 1]);
}

/* Format 1 has no bases, also once it is saved in a later format. Zeros take their place. */
static gboolean
read_bases(FwScan *scan, FwLargeTables *tables, GError **error)
{
  guint32 n_bases = (tables->n_samples + FW_BASE_SAMPLES - 1) / FW_BASE_SAMPLES;
  g_auto(FwScanTable) bases = {0};

  tables->bases = g_new0(FwSampleBase, n_bases + 1);
  if (!fw_scan_measure(scan, &fw_base_table, FW_LEAST_ROW_BYTES, &bases, error))
    return FALSE;
  return bases.length == 1 || fw_scan_rows(scan, &bases, 1, n_bases, read_base, tables, error);
}

gboolean
fw_large_tables_measure(FwScan *scan, FwLargeTables *tables, GError **error)
{
  if (!fw_scan_measure(scan, &fw_stack_table, LEAST_STACK_FRAME_BYTES, &tables->stacks, error) ||
      !fw_scan_measure(scan, &fw_sample_table, FW_LEAST_ROW_BYTES, &tables->samples, error) ||
      !fw_scan_measure(scan, &fw_detail_table, FW_LEAST_ROW_BYTES, &tables->details, error))
    return FALSE;
  if (tables->details.length > tables->samples.length)
    return fw_fail_damaged(scan->path, fw_detail_table.name, _("it has too many rows"), error);
  tables->n_samples = tables->samples.length - 1;
  return read_bases(scan, tables, error);
}

void
fw_large_tables_clear(FwLargeTables *tables)
{
  fw_scan_table_clear(&tables->stacks);
  fw_scan_table_clear(&tables->samples);
  fw_scan_table_clear(&tables->details);
  g_free(tables->bases);
}

FwRowBuffer *
fw_row_buffer_new(const FwLargeTables *tables, const guint64 *wanted)
{
  FwRowBuffer *rows = g_new0(FwRowBuffer, 1);

  rows->tables = tables;
  rows->wanted = wanted;
  return rows;
}

void
fw_row_buffer_free(FwRowBuffer *rows)
{
  for (FwField slot = 0; slot < FW_N_SLOTS; slot++)
    g_free(rows->slots[slot]);
  g_free(rows);
}

void
fw_row_buffer_begin(FwRowBuffer *rows, guint32 start)
{
  while (rows->used)
    memset(rows->slots[fw_take_slot(&rows->used)], 0, sizeof(Slot));
  rows->start = start;
  rows->n_rows = 0;
  rows->next_detail = 0;
}

static inline gboolean
has_value(const FwRowBuffer *rows, guint row, FwField slot)
{
  return FW_HAS(rows->used, slot) && FW_HAS(rows->slots[slot]->present[row / 64], row % 64);
}

static inline void
set_value(FwRowBuffer *rows, guint row, FwField slot, guint64 value)
{
  if (G_UNLIKELY(!rows->slots[slot]))
    rows->slots[slot] = g_new0(Slot, 1);
  rows->used |= 1ULL << slot;
  rows->slots[slot]->values[row] = value;
  rows->slots[slot]->present[row / 64] |= 1ULL << (row % 64);
}

/* @cells has a value for each of @slots, from the highest to the lowest. */
FW_INLINE void
read_slots(FwRowBuffer *rows, guint row, FwFields slots, sqlite3_value **cells,
           const FwSampleBase *base)
{
  for (int i = __builtin_popcountll(slots) - 1; i >= 0; i--) {
    FwField slot = fw_take_slot(&slots);
    int type = sqlite3_value_type(cells[i]);

    if (type == SQLITE_FLOAT)
      set_value(rows, row, slot, fw_value_from_real(sqlite3_value_double(cells[i])));
    else if (type != SQLITE_NULL)
      set_value(rows, row, slot, fw_row_number(cells[i]) ^ fw_base_value(base, slot));
  }
}

static inline gboolean
is_wanted(const FwRowBuffer *rows, guint32 id)
{
  return !rows->wanted || FW_HAS(rows->wanted[(id - 1) / 64], (id - 1) % 64);
}

static gboolean
read_sample(FwScan *scan, sqlite3_value **cells)
{
  FwRowBuffer *rows = scan->data;
  FwProfile *profile = scan->profile;
  guint row = rows->n_rows;
  guint64 event_id = fw_row_number(cells[FW_SAMPLE_EVENT]);
  guint64 task = fw_row_number(cells[FW_SAMPLE_TASK]);
  guint64 stack = fw_row_number(cells[FW_SAMPLE_STACK]);

  if (!is_wanted(rows, scan->id))
    return TRUE;
  if (event_id == 0 || event_id > profile->events->len)
    return FALSE;
  if (task == 0 || task >= profile->n_tasks || stack >= rows->tables->stacks.length)
    return FALSE;
  rows->n_rows++;
  rows->ids[row] = scan->id;
  rows->event_indexes[row] = event_id - 1;
  rows->task_ids[row] = task;
  profile->stack[rows->start + row] = stack;
  read_slots(rows, row, FW_SAMPLE_SLOTS, cells + FW_SAMPLE_FIRST_SLOT,
             &rows->tables->bases[(scan->id - 1) / FW_BASE_SAMPLES]);
  return TRUE;
}

/* Details come in the order of their samples, so the search goes on where the last one ended. */
static gboolean
find_row(FwRowBuffer *rows, guint32 id, guint *row)
{
  while (rows->next_detail < rows->n_rows && rows->ids[rows->next_detail] < id)
    rows->next_detail++;
  *row = rows->next_detail;
  return *row < rows->n_rows && rows->ids[*row] == id;
}

static gboolean
read_detail(FwScan *scan, sqlite3_value **cells)
{
  FwRowBuffer *rows = scan->data;
  FwProfile *profile = scan->profile;
  guint64 sample_id = fw_row_number(cells[FW_DETAIL_SAMPLE]);
  guint64 data = fw_row_number(cells[FW_DETAIL_DATA]);
  guint64 waker_stack = fw_row_number(cells[FW_DETAIL_WAKER_STACK]);
  guint row;

  if (sample_id < scan->first || sample_id > scan->last || data >= profile->n_data)
    return FALSE;
  if (!is_wanted(rows, sample_id))
    return TRUE;
  if (!find_row(rows, sample_id, &row))
    return FALSE;
  if (waker_stack != 0) {
    const FwEvent *event = profile->events->pdata[rows->event_indexes[row]];
    guint32 *stacks = event->watch.access ? profile->free_stack : profile->waker_stack;

    if (!stacks || waker_stack >= rows->tables->stacks.length)
      return FALSE;
    stacks[rows->start + row] = waker_stack;
  }
  read_slots(rows, row, FW_DETAIL_SLOTS, cells + FW_DETAIL_FIRST_SLOT, &(FwSampleBase){0});
  if (data == 0)
    return TRUE;
  profile->datum[rows->start + row] = data;
  /* Data has no name without an address. */
  return has_value(rows, row, FW_FIELD_ADDR);
}

gboolean
fw_row_buffer_read(FwRowBuffer *rows, FwScan *scan, guint32 from, guint32 to, GError **error)
{
  const FwLargeTables *tables = rows->tables;

  if (!fw_scan_rows(scan, &tables->samples, from + 1, to, read_sample, rows, error))
    return FALSE;
  if (from + 1 >= tables->details.length)
    return TRUE;
  return fw_scan_rows(scan, &tables->details, from + 1, to, read_detail, rows, error);
}

void
fw_row_buffer_scale(FwRowBuffer *rows, guint factor)
{
  for (guint row = 0; row < rows->n_rows; row++) {
    guint64 cost = 1;

    if (has_value(rows, row, FW_FIELD_PERIOD))
      cost = rows->slots[FW_FIELD_PERIOD]->values[row];
    set_value(rows, row, FW_FIELD_PERIOD, cost * factor);
  }
}

FwFields
fw_row_buffer_slots(const FwRowBuffer *rows)
{
  return rows->used;
}

static void
pack_column(const FwRowBuffer *rows, const guint64 *values, const guint64 *present,
            FwPackedColumn *column)
{
  for (guint row = 0; row < rows->n_rows; row += FW_SEGMENT_SAMPLES)
    fw_segment_pack(&column->segments[(rows->start + row) / FW_SEGMENT_SAMPLES], values + row,
                    present ? present + row / 64 : NULL, fw_segment_length(row, rows->n_rows));
}

void
fw_row_buffer_pack(const FwRowBuffer *rows, FwProfile *profile)
{
  FwFields slots = rows->used;

  pack_column(rows, rows->event_indexes, NULL, &profile->event_indexes);
  pack_column(rows, rows->task_ids, NULL, &profile->task_ids);
  while (slots) {
    FwField slot = fw_take_slot(&slots);

    pack_column(rows, rows->slots[slot]->values, rows->slots[slot]->present,
                &profile->columns[slot]);
  }
}
