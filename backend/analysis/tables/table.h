/* A table of results, which the window shows and the command line prints. Cells are made when they
 * are asked for. A table never changes, so any thread may read it, and it is reference counted. */
#pragma once

#include "analysis/select/selection.h"

#define FW_MAX_COLUMNS 32

typedef enum {
  FW_CELL_TEXT,
  FW_CELL_FUNCTION, /* text, which people see shortened */
  FW_CELL_CODE,     /* a line of source */
  FW_CELL_PATH,     /* text, of which people see only the file's name */
  FW_CELL_ID,       /* a number that is a name, such as a pid */
  FW_CELL_COUNT,
  FW_CELL_ADDRESS,
  FW_CELL_TIME,  /* the perf clock */
  FW_CELL_COST,  /* a sum of periods */
  FW_CELL_SHARE, /* @number out of @whole */
  FW_CELL_REAL,
  FW_CELL_CHANGE, /* @real periods more or fewer */
  FW_CELL_POINTS, /* @real percentage points more or fewer */
  FW_CELL_VALUE,  /* of the selection's watchpoint */
} FwCellType;

static inline gboolean
fw_cell_type_is_text(FwCellType type)
{
  return type <= FW_CELL_PATH;
}

typedef struct {
  const char *key;
  const char *title; /* untranslated; NULL for a column that only programs get */
  FwCellType type;
  FwFields needs; /* people see it only if the profile has one of these; 0 for always */
} FwColumn;

typedef struct {
  gboolean is_set;
  const char *text; /* it lives as long as the table */
  guint64 number, whole;
  double real;
  const FwEvent *event; /* of a cost, if it is not the selection's */
  const FwData *data;   /* if @text is only its object's name; then @number is the address */
} FwCell;

#define FW_NUMBER(value) ((FwCell){TRUE, .number = (value)})
#define FW_SHARE(part, all) ((FwCell){TRUE, .number = (part), .whole = (all)})

static inline FwCell
fw_text_cell(const char *text)
{
  return (FwCell){text != NULL, text};
}

static inline FwCell
fw_optional_cell(gboolean is_set, guint64 number)
{
  return (FwCell){is_set, .number = is_set ? number : 0};
}

/* The whole text of a cell, in a new string. */
static inline char *
fw_cell_text(const FwCell *cell)
{
  return cell->data ? fw_data_name(cell->data, cell->number) : g_strdup(cell->text);
}

typedef struct FwTable FwTable;

typedef struct {
  const FwColumn *columns; /* ends with a NULL key */
  void (*get_row)(const FwTable *table, guint row, FwCell *cells);
  char *(*get_clause)(const FwTable *table,
                      guint row); /* a filter for the row's samples; optional */
} FwTableKind;

struct FwTable {
  const FwTableKind *kind;
  FwSelection *selection;
  guint n_rows;
  GArray *rows;          /* the kind's own, or NULL */
  const char **texts;    /* the kind's own, or NULL */
  guint32 *samples;      /* the kind's own, or NULL */
  GStringChunk *strings; /* for text that the profile does not have */
};

/* It takes @rows. Without them, there is a row for each selected sample. */
FwTable *fw_table_new(const FwTableKind *kind, FwSelection *selection, GArray *rows);
FwTable *fw_table_ref(FwTable *table);
void fw_table_unref(FwTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTable, fw_table_unref)

/* While the table is made: frees @text, and returns a copy that lives as long as the table. */
const char *fw_table_keep(FwTable *table, char *text);

gboolean fw_table_shows(const FwTable *table, const FwColumn *column);

/* For people: printable, in the locale, with its unit. */
char *fw_table_format(const FwTable *table, const FwColumn *column, const FwCell *cell);

/* The numbers of the rows, ordered by a column. Empty cells come last. */
guint32 *fw_table_order(const FwTable *table, guint column, gboolean descending);
