/* The private tables of a session. Each column is named once, in tables.c, together with the member
 * of a struct that holds its value. The schema, the writer and the loader all follow from that.
 * Private to this folder. Constant, so any thread.
 *
 * Ids count from 1 without gaps, and a row refers only to rows that were stored before it.
 *
 * A file may lack a column that is not FW_SQL_REQUIRED, or a table that is optional. The loader
 * then reads NULL or no rows, and saving adds what was missing. So a new column or table needs no
 * migration, as long as it is optional. */
#pragma once

#include "model/code.h"
#include "model/execution.h"
#include "model/profile.h"

typedef enum {
  FW_SQL_NUMBER,    /* an unsigned member of 4 or 8 bytes; NULL is read as 0 */
  FW_SQL_REFERENCE, /* a number that is the id of a row; 0 is stored as NULL */
  FW_SQL_OPTIONAL,  /* a gint64; a negative one is stored as NULL, and NULL is read as -1 */
  FW_SQL_BOOLEAN,
  FW_SQL_REAL,
  FW_SQL_TEXT,
  FW_SQL_BLOB, /* a GBytes, which the reader of a row must release; NULL if it is empty */
} FwSqlType;

typedef enum {
  FW_SQL_REQUIRED = 1 << 0, /* a file without the column is damaged */
  FW_SQL_NOT_NULL = 1 << 1,
  FW_SQL_KEY = 1 << 2,
} FwSqlFlags;

typedef struct {
  const char *name;
  FwSqlType type;
  FwSqlFlags flags;
  gsize offset, size; /* of the member, in the struct of the table's rows */
} FwSqlColumn;

typedef struct {
  const char *name;
  const FwSqlColumn *columns; /* ends with a NULL name */
  FwFields slots;             /* each of these has a further column, in the order of the slots */
  gboolean has_ids;           /* its first column is an id that counts from 1 without gaps */
  gboolean is_optional;
} FwSqlTable;

/* The rows of the tables that have no struct in the model, or that need more than it has. */

typedef struct {
  const char *key, *value;
} FwMetaRow;

typedef struct {
  guint32 id;
  const char *text;
} FwTextRow;

typedef struct {
  guint32 id;
  const char *path, *checksum;
  gint64 built_ns;
} FwSourceRow;

typedef struct {
  FwMachineCode code;
  guint32 id, dso_id;
} FwCodeRow;

typedef struct {
  guint32 id;
  FwEvent event;
  gint64 count, time_enabled, time_running; /* -1 if the event was not counted */
} FwEventRow;

typedef struct {
  guint32 event_id;
  FwWatch watch;
} FwWatchRow;

typedef struct {
  FwSymbol symbol;
  guint32 dso_id;
} FwSymbolRow;

typedef struct {
  FwFrame frame;
  guint32 symbol_id, file_id;
  gint64 line; /* -1 if there is no file */
} FwFrameRow;

typedef struct {
  guint64 data_src;
  const char *mem_op, *mem_lvl;
} FwDataSourceRow;

typedef struct {
  FwType type;
  guint32 element_id;
} FwTypeRow;

typedef struct {
  FwMember member;
  guint32 id, owner_id, type_id;
} FwMemberRow;

typedef struct {
  FwData data;
  guint32 type_id;
} FwDataRow;

typedef struct {
  guint32 id;
  FwResidentSize size;
} FwResidentRow;

typedef struct {
  guint32 id, event_id;
  FwWatchSpan span;
} FwSpanRow;

/* Neighbouring samples have nearly the same large numbers, and SQLite stores a small number in
 * fewer bytes, and 0 in none. So every FW_BASE_SAMPLES samples share a row of these, which are the
 * first one's. A sample's row has the exclusive or of each with its own. Unlike a difference, that
 * cannot overflow in SQL. */
#define FW_BASE_SAMPLES 1024

typedef struct {
  guint32 id;
  guint64 time, period, ip, counter_id;
} FwSampleBase;

/* 0 for a slot that has no base. */
static inline guint64
fw_base_value(const FwSampleBase *base, FwField slot)
{
  switch (slot) {
  case FW_FIELD_TIME:
    return base->time;
  case FW_FIELD_PERIOD:
    return base->period;
  case FW_FIELD_IP:
    return base->ip;
  case FW_FIELD_ID:
    return base->counter_id;
  default:
    return 0;
  }
}

extern const FwSqlTable fw_base_table;        /* FwSampleBase */
extern const FwSqlTable fw_meta_table;        /* FwMetaRow */
extern const FwSqlTable fw_note_table;        /* FwTextRow */
extern const FwSqlTable fw_event_table;       /* FwEventRow */
extern const FwSqlTable fw_watch_table;       /* FwWatchRow */
extern const FwSqlTable fw_task_table;        /* FwTask */
extern const FwSqlTable fw_execution_table;   /* FwExecution */
extern const FwSqlTable fw_dso_table;         /* FwDso */
extern const FwSqlTable fw_symbol_table;      /* FwSymbolRow */
extern const FwSqlTable fw_source_file_table; /* FwSourceRow */
extern const FwSqlTable fw_frame_table;       /* FwFrameRow */
extern const FwSqlTable fw_data_source_table; /* FwDataSourceRow */
extern const FwSqlTable fw_type_table;        /* FwTypeRow */
extern const FwSqlTable fw_member_table;      /* FwMemberRow */
extern const FwSqlTable fw_data_table;        /* FwDataRow */
extern const FwSqlTable fw_code_table;        /* FwCodeRow */
extern const FwSqlTable fw_resident_table;    /* FwResidentRow */
extern const FwSqlTable fw_span_table;        /* FwSpanRow */

/* These three have millions of rows, so their values do not pass through a struct. The writer and
 * the loader find them by these positions. */
extern const FwSqlTable fw_stack_table, fw_sample_table, fw_detail_table;
enum { FW_STACK_ID, FW_STACK_PARENT, FW_STACK_FRAME, FW_STACK_CALLERS };
enum { FW_SAMPLE_ID, FW_SAMPLE_EVENT, FW_SAMPLE_TASK, FW_SAMPLE_STACK, FW_SAMPLE_FIRST_SLOT };
enum { FW_DETAIL_SAMPLE, FW_DETAIL_DATA, FW_DETAIL_WAKER_STACK, FW_DETAIL_FIRST_SLOT };

#define FW_SAMPLE_SLOTS FW_FIELDS_WITH(FW_IN_SAMPLE_TABLE)
#define FW_DETAIL_SLOTS FW_FIELDS_WITH(FW_IN_DETAIL_TABLE)

/* All of them, and then NULL. */
extern const FwSqlTable *const fw_sql_tables[];

/* Takes the lowest slot out of @slots, which must not be empty. */
static inline FwField
fw_take_slot(FwFields *slots)
{
  FwField lowest = __builtin_ctzll(*slots);

  *slots &= *slots - 1;
  return lowest;
}
