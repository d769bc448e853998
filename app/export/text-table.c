#include "export/text-table.h"

#include "base/text.h"

/* One long name should not push every other row's later columns off the screen. */
#define MAX_PADDED_WIDTH 48
/* The widths of columns come from the first rows, so that a long table is formatted only once. */
#define MAX_MEASURED_ROWS 10000

/* The spaces before a function in a tree, for each level. */
#define TREE_INDENT 2

/* Long names are wrapped to fit a terminal this wide. */
#define LINE_CHARACTERS 100
#define NAME_INDENT "  "
#define FIGURES_INDENT "    "

/* A terminal shows the text between these in grey. */
#define DIM "\033[2m"
#define NORMAL "\033[22m"

static guint
row_at(const guint32 *order, guint position)
{
  return order ? order[position] : position;
}

/* Writes @text in lines that end before a @separator, which starts with a space. A part between two
 * of those is never broken. */
static void
write_wrapped(const char *text, const char *separator, const char *indent, FILE *out)
{
  g_auto(GStrv) parts = g_strsplit(text, separator, -1);
  glong column = 0;

  for (guint i = 0; parts[i]; i++) {
    const char *joint = i > 0 ? separator : "";
    glong length = g_utf8_strlen(joint, -1) + g_utf8_strlen(parts[i], -1);

    if (i > 0 && column + length > LINE_CHARACTERS) {
      fprintf(out, "\n%s", indent);
      joint++;
      column = (glong)strlen(indent) - 1;
    }
    fprintf(out, "%s%s", joint, parts[i]);
    column += length;
  }
  fputc('\n', out);
}

/* A name of an allocation site breaks between its calls. */
static void
write_long_name(const char *name, FILE *out)
{
  write_wrapped(name, " < ", NAME_INDENT, out);
}

static void
write_caption(const char *caption, FILE *out)
{
  g_auto(GStrv) lines = g_strsplit(caption, "\n", -1);

  for (guint i = 0; lines[i]; i++)
    write_long_name(lines[i], out);
  fputc('\n', out);
}

/* The columns that people see. */
typedef struct {
  FwShownColumns shown;
  int widths[FW_MAX_COLUMNS]; /* in characters */
} TextLayout;

/* This and the next return a text for each column of @layout. */
static GStrv
format_heading(const FwTable *table, const TextLayout *layout)
{
  GStrv texts = g_new0(char *, layout->shown.n_columns + 1);

  for (guint i = 0; i < layout->shown.n_columns; i++)
    texts[i] = g_strdup(fw_table_title(table, &table->kind->columns[layout->shown.indexes[i]]));
  return texts;
}

static GStrv
format_row(const FwTable *table, const TextLayout *layout, guint row)
{
  GStrv texts = g_new0(char *, layout->shown.n_columns + 1);
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  for (guint i = 0; i < layout->shown.n_columns; i++) {
    guint index = layout->shown.indexes[i];
    const FwColumn *column = &table->kind->columns[index];

    texts[i] = fw_table_format(table, column, &cells[index]);
    if (table->kind->get_branch && fw_cell_type_is_branch(column->type)) {
      g_autofree char *name = texts[i];
      int indent = TREE_INDENT * (int)table->kind->get_branch(table, row).depth;

      texts[i] = g_strdup_printf("%*s%s", indent, "", name);
    }
  }
  return texts;
}

static void
widen_columns(TextLayout *layout, char *const *texts)
{
  for (guint i = 0; i < layout->shown.n_columns; i++) {
    int length = (int)g_utf8_strlen(texts[i], -1);

    layout->widths[i] = MAX(layout->widths[i], MIN(length, MAX_PADDED_WIDTH));
  }
}

static TextLayout
lay_out_text(const FwTable *table, const guint32 *order, guint n_rows)
{
  TextLayout layout = {.shown = fw_table_shown_columns(table)};
  g_auto(GStrv) heading = format_heading(table, &layout);

  widen_columns(&layout, heading);
  for (guint row = 0; row < MIN(n_rows, MAX_MEASURED_ROWS); row++) {
    g_auto(GStrv) texts = format_row(table, &layout, row_at(order, row));

    widen_columns(&layout, texts);
  }
  return layout;
}

/* Text is aligned to the left, and numbers to the right. A name that is too long for the first
 * column gets a line of its own, so that the numbers stay under their headings. */
static void
write_text_line(const FwTable *table, const TextLayout *layout, char *const *texts, FILE *out)
{
  g_autoptr(GString) line = g_string_new(NULL);

  for (guint i = 0; i < layout->shown.n_columns; i++) {
    FwCellType type = table->kind->columns[layout->shown.indexes[i]].type;
    int length = (int)g_utf8_strlen(texts[i], -1);
    int padding = MAX(layout->widths[i] - length, 0);

    if (i == 0 && table->kind->has_long_names)
      g_string_append(line, FIGURES_INDENT);
    else if (i == 0 && fw_cell_type_is_text(type) && length > layout->widths[i])
      g_string_append_printf(line, "%s\n%*s  ", texts[i], layout->widths[i], "");
    else if (fw_cell_type_is_text(type))
      g_string_append_printf(line, "%s%*s  ", texts[i], padding, "");
    else
      g_string_append_printf(line, "%*s%s  ", padding, "", texts[i]);
  }
  fprintf(out, "%s\n", g_strchomp(line->str));
}

static void
write_row_description(const FwTable *table, guint row, FILE *out)
{
  g_autofree char *text = table->describe_row(table, row);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

  for (guint i = 0; lines[i]; i++)
    fprintf(out, FIGURES_INDENT "%s\n", lines[i]);
  fputc('\n', out);
}

static gboolean
starts_with_noise(const FwTable *table, const TextLayout *layout, guint row)
{
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  return cells[layout->shown.indexes[0]].is_noise;
}

void
fw_write_text_table(const FwTable *table, const guint32 *order, guint max_rows, FILE *out)
{
  guint n_rows = max_rows ? MIN(table->n_rows, max_rows) : table->n_rows;
  guint n_left_out = table->n_rows - n_rows;
  TextLayout layout = lay_out_text(table, order, n_rows);
  g_auto(GStrv) heading = format_heading(table, &layout);
  gboolean can_dim = isatty(fileno(out)) && !g_getenv("NO_COLOR");

  if (table->caption)
    write_caption(table->caption, out);
  write_text_line(table, &layout, heading, out);
  for (guint row = 0; row < n_rows && !ferror(out); row++) {
    g_auto(GStrv) texts = format_row(table, &layout, row_at(order, row));

    if (table->kind->has_long_names)
      write_long_name(texts[0], out);
    if (can_dim && starts_with_noise(table, &layout, row_at(order, row))) {
      fputs(DIM, out);
      write_text_line(table, &layout, texts, out);
      fputs(NORMAL, out);
    } else {
      write_text_line(table, &layout, texts, out);
    }
    if (table->describe_row)
      write_row_description(table, row_at(order, row), out);
  }
  if (n_left_out > 0) {
    fprintf(out, ngettext("… and %u more row", "… and %u more rows", n_left_out), n_left_out);
    fputc('\n', out);
  }
  if (!table->note)
    return;
  fputc('\n', out);
  if (table->kind->has_long_names)
    write_wrapped(table->note, " ", "", out);
  else
    fprintf(out, "%s\n", table->note);
}
