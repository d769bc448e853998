/* A linker that drops a function leaves its lines behind, counted from address 0. In a program that
 * is position-independent, live code has such low addresses too, and libdw sorts the rows of both
 * into one list.
 *
 * The entries still say which function runs at an address. So there a row counts only if it is a
 * line of that function: in its file, after its declaration, and before the next function's. */
#include "symbols/dwarf/discarded.h"

#include "symbols/dwarf/dies.h"

/* The row that is looked for is among this many before the address. */
#define MAX_SKIPPED_ROWS 512

typedef struct {
  const char *file;
  int line;
} Declaration;

struct FwDiscarded {
  guint64 end;          /* of the longest discarded function */
  GArray *declarations; /* of all functions, unless none was discarded */
};

static void
collect(FwDiscarded *discarded, Dwarf_Die *parent, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, parent) {
    Declaration declaration = {0};
    Dwarf_Addr start, end;

    if (dwarf_tag(&child) != DW_TAG_subprogram) {
      if (depth < FW_MAX_DIE_DEPTH)
        collect(discarded, &child, depth + 1);
      continue;
    }
    if (dwarf_lowpc(&child, &start) == 0 && start == 0 && dwarf_highpc(&child, &end) == 0)
      discarded->end = MAX(discarded->end, end);
    declaration.file = fw_die_file(&child);
    if (declaration.file && dwarf_decl_line(&child, &declaration.line) == 0 &&
        !dwarf_hasattr(&child, DW_AT_declaration))
      g_array_append_val(discarded->declarations, declaration);
  }
}

FwDiscarded *
fw_discarded_new(Dwarf_Die *unit, Dwarf_Die *root)
{
  FwDiscarded *discarded = g_new0(FwDiscarded, 1);
  Dwarf_Addr first = 1;
  Dwarf_Lines *rows;
  gsize n_rows;

  discarded->declarations = g_array_new(FALSE, FALSE, sizeof(Declaration));
  if (dwarf_getsrclines(unit, &rows, &n_rows) == 0 && n_rows > 0)
    dwarf_lineaddr(dwarf_onesrcline(rows, 0), &first);
  if (first == 0)
    collect(discarded, root, 0);
  return discarded;
}

void
fw_discarded_free(FwDiscarded *discarded)
{
  g_array_unref(discarded->declarations);
  g_free(discarded);
}

gboolean
fw_discarded_overlaps(const FwDiscarded *discarded, guint64 address)
{
  return address <= discarded->end;
}

Dwarf_Line *
fw_discarded_find_row(const FwDiscarded *discarded, Dwarf_Lines *rows, gsize n_rows,
                      Dwarf_Die *function)
{
  const char *file = fw_die_file(function);
  int first = 0, end = G_MAXINT;

  if (!file || dwarf_decl_line(function, &first) != 0)
    return NULL;
  for (guint i = 0; i < discarded->declarations->len; i++) {
    const Declaration *other = &g_array_index(discarded->declarations, Declaration, i);

    if (other->line > first && other->line < end && strcmp(other->file, file) == 0)
      end = other->line;
  }
  for (gsize i = n_rows; i > 0 && n_rows - i < MAX_SKIPPED_ROWS; i--) {
    Dwarf_Line *row = dwarf_onesrcline(rows, i - 1);
    int line = 0;

    dwarf_lineno(row, &line);
    if (line >= first && line < end && g_strcmp0(dwarf_linesrc(row, NULL, NULL), file) == 0)
      return row;
  }
  return NULL;
}
