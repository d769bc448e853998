/* A table of results, which the window shows and the command line prints. Cells are made when they
 * are asked for. A table never changes, so any thread may read it, and it is reference counted. */
#pragma once

#include "analysis/select/selection.h"

#define FW_MAX_COLUMNS 40

/* The comments name the members of FwCell that a type uses, where that is not just @number. */
typedef enum {
  FW_CELL_TEXT,     /* @text */
  FW_CELL_WORD,     /* @text, a keyword, which people see translated */
  FW_CELL_FUNCTION, /* @text, which people see shortened */
  FW_CELL_CODE,     /* @text, a line of source */
  FW_CELL_PATH,     /* @text, of which people see only the file's name */
  FW_CELL_COMMAND,  /* @text, quoted; @number is 1 for a fork that has executed nothing */
  FW_CELL_ID,       /* a number that is a name, such as a pid */
  FW_CELL_COUNT,
  FW_CELL_ESTIMATE, /* a count of which people see only the first digits */
  FW_CELL_SIZE,     /* in bytes */
  FW_CELL_ADDRESS,
  FW_CELL_TIME,     /* a reading of the perf clock */
  FW_CELL_DURATION, /* in nanoseconds */
  FW_CELL_COST,     /* a sum of periods */
  FW_CELL_SHARE,    /* @number out of @whole */
  FW_CELL_REAL,     /* @real */
  FW_CELL_CHANGE,   /* @real periods more or fewer */
  FW_CELL_POINTS,   /* @real percentage points more or fewer */
  FW_CELL_VALUE,    /* a value of a watchpoint */
  FW_CELL_BYTES,    /* people see @text, which also says what kind of figure it is */
  FW_CELL_LEVELS,   /* from fw_level_mix_cell(): a bar, @brief in text, and @text for programs */
} FwCellType;

/* The context under which such keywords are translated. Mark each as NC_("table cell", "word"). */
#define FW_WORD_CONTEXT "table cell"

static inline gboolean
fw_cell_type_is_text(FwCellType type)
{
  return type == FW_CELL_TEXT || type == FW_CELL_WORD || type == FW_CELL_FUNCTION ||
         type == FW_CELL_CODE || type == FW_CELL_PATH || type == FW_CELL_COMMAND ||
         type == FW_CELL_LEVELS;
}

/* Whether a tree indents the column. */
static inline gboolean
fw_cell_type_is_branch(FwCellType type)
{
  return type == FW_CELL_FUNCTION || type == FW_CELL_COMMAND;
}

typedef struct {
  const char *key;   /* its name in CSV and JSON */
  const char *title; /* untranslated; NULL for a column that only programs get */
  FwCellType type;
  FwFields needs; /* people see it only if the profile has one of these; 0 for always */
} FwColumn;

typedef struct {
  gboolean is_set;
  gboolean is_noise; /* it is a change that may be chance, and is shown in grey */
  const char *text;  /* it lives as long as the table */
  guint64 number, whole;
  double real;
  const FwEvent *event;   /* of a cost or a value, if it is not the selection's */
  const FwData *data;     /* if @text is only its object's name; then @number is the address */
  const FwSymbol *symbol; /* if @text is its name; people see its label */
  const struct FwLevelMix *mix;
  const char *brief; /* of @mix, only its largest parts */
} FwCell;

#define FW_NUMBER(value) ((FwCell){.is_set = TRUE, .number = (value)})
#define FW_SHARE(part, all) ((FwCell){.is_set = TRUE, .number = (part), .whole = (all)})

static inline FwCell
fw_empty_cell(void)
{
  return (FwCell){.is_set = FALSE};
}

/* It is empty if @text is NULL. */
static inline FwCell
fw_text_cell(const char *text)
{
  return (FwCell){.is_set = text != NULL, .text = text};
}

static inline FwCell
fw_optional_cell(gboolean is_set, guint64 number)
{
  return is_set ? FW_NUMBER(number) : fw_empty_cell();
}

static inline FwCell
fw_real_cell(double real)
{
  return (FwCell){.is_set = TRUE, .real = real};
}

/* It is empty if @text is NULL. */
static inline FwCell
fw_bytes_cell(guint64 bytes, const char *text)
{
  return (FwCell){.is_set = text != NULL, .number = bytes, .text = text};
}

/* For a cost of another event than the selection's. */
static inline FwCell
fw_cost_cell(const FwEvent *event, guint64 cost)
{
  return (FwCell){.is_set = TRUE, .number = cost, .event = event};
}

/* It is empty if @symbol is NULL. */
static inline FwCell
fw_function_cell(const FwSymbol *symbol)
{
  return (FwCell){.is_set = symbol != NULL, .text = symbol ? symbol->name : NULL, .symbol = symbol};
}

/* The name of the binary that has @symbol. It is empty if there is none. */
static inline FwCell
fw_binary_cell(const FwSymbol *symbol)
{
  return fw_text_cell(symbol->dso ? symbol->dso->name : NULL);
}

/* The whole text of a cell, in a new string. */
static inline char *
fw_cell_text(const FwCell *cell)
{
  return cell->data ? fw_data_name(cell->data, cell->number) : g_strdup(cell->text);
}

typedef struct FwTable FwTable;

/* A row's place in a tree. A row is followed by those of its descendants that the table has. */
typedef struct {
  guint32 id;    /* the same in every table of that tree */
  guint32 depth; /* 0 for the outermost rows */
  gboolean has_children, is_open;
} FwBranch;

typedef struct {
  const FwColumn *columns; /* ends with a NULL key */
  /* Optional. The keys of the columns that people see, in their order, and then NULL. Programs keep
   * the order of @columns, which never changes. */
  const char *const *shown_keys;
  /* Writes a cell for each column. */
  void (*get_row)(const FwTable *table, guint row, FwCell *cells);
  /* Optional. Returns a filter for the row's samples, or NULL. */
  char *(*get_clause)(const FwTable *table, guint row);
  /* Optional. It takes the place of g_free() for the table's details. */
  GDestroyNotify free_details;
  /* The first column that people see is too long to stand beside the others. In text it gets lines
   * of its own, and the note is wrapped. */
  gboolean has_long_names;
  /* Its figures are not all of the selection's event. */
  gboolean spans_events;

  /* A tree sets these two. People see its column of functions or commands indented. */
  FwBranch (*get_branch)(const FwTable *table, guint row);
  FwTable *(*open_all)(const FwTable *table); /* a new table with every row of the tree */
} FwTableKind;

struct FwTable {
  const FwTableKind *kind;
  FwSelection *selection;
  guint n_rows;
  guint64 hidden;      /* a bit for each column that people do not see in this table */
  const char *caption; /* printable lines that go above it in text, or NULL */
  const char *note;    /* what people must know to read it, or NULL */
  /* Optional. Returns printable lines that go below a row in text. */
  char *(*describe_row)(const FwTable *table, guint row);

  /* The kind uses these four as it likes, or leaves them NULL. The table frees them. */
  GArray *rows;
  const char **texts;
  guint32 *samples;
  gpointer details;

  GStringChunk *strings; /* for text that the profile does not have */
};

/* It takes @rows. Without them, there is a row for each selected sample. */
FwTable *fw_table_new(const FwTableKind *kind, FwSelection *selection, GArray *rows);
FwTable *fw_table_ref(FwTable *table);
void fw_table_unref(FwTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTable, fw_table_unref)

/* Frees @text, which may be NULL, and returns a copy that lives as long as the table. Only the code
 * that makes the table may call it. */
const char *fw_table_keep(FwTable *table, char *text);

/* These keep columns from people: the one called @key, or those that have no cell. Only the code
 * that makes the table may call them. */
void fw_table_hide(FwTable *table, const char *key);
void fw_table_hide_empty_columns(FwTable *table);

/* The columns that people see, in their order. Programs get every column. */
typedef struct {
  guint n_columns;
  guint indexes[FW_MAX_COLUMNS]; /* among all the table's columns; the unused ones are 0 */
} FwShownColumns;

FwShownColumns fw_table_shown_columns(const FwTable *table);

/* The translated heading of a column that people see. */
const char *fw_table_title(const FwTable *table, const FwColumn *column);

/* A cell as people see it: printable, in the locale, and with its unit. */
char *fw_table_format(const FwTable *table, const FwColumn *column, const FwCell *cell);

/* "estimated" or "measured" for a table of the heap, which programs get in every row. For any other
 * table it is NULL. */
const char *fw_table_basis(const FwTable *table);

/* The number of the column called @key, or -1. */
int fw_table_find_column(const FwTableKind *kind, const char *key);

/* The function that a row is about: the one in the column "symbol". NULL if there is none, or if it
 * is not a function of this session. */
const FwSymbol *fw_table_function(const FwTable *table, guint row);
