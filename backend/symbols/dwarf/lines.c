#include "symbols/dwarf/lines.h"

#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/inlines.h"
#include "symbols/elf/elf-file.h"

struct FwLines {
  Dwarf *dwarf;
  GArray *units;       /* FwScope; our own index, because clang writes no .debug_aranges */
  GHashTable *inlines; /* by a unit's entry */
  GHashTable *texts;   /* a name or a file in the DWARF, to ours for it */
};

FwLines *
fw_lines_new(Elf *elf)
{
  Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  FwLines lines = {dwarf};
  Dwarf_Die root;

  if (!dwarf)
    return NULL;
  lines.units = g_array_new(FALSE, FALSE, sizeof(FwScope));
  lines.inlines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fw_inlines_free);
  lines.texts = g_hash_table_new(NULL, NULL);
  for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
    if (root.addr)
      fw_scopes_add(lines.units, &root);
  fw_scopes_sort(lines.units);
  return g_memdup2(&lines, sizeof lines);
}

void
fw_lines_free(FwLines *lines)
{
  g_hash_table_unref(lines->inlines);
  g_hash_table_unref(lines->texts);
  g_array_unref(lines->units);
  dwarf_end(lines->dwarf);
  g_free(lines);
}

static const char *
remember(FwLines *lines, FwSites *sites, const char *raw, char *text)
{
  g_autofree char *taken = text;
  const char *kept = fw_sites_text(sites, taken);

  g_hash_table_insert(lines->texts, (gpointer)raw, (gpointer)kept);
  return kept;
}

static void
set_place(FwLines *lines, FwSites *sites, Dwarf_Die *unit, FwFrame *frame, const char *file,
          guint64 line)
{
  Dwarf_Attribute attribute;
  const char *folder;

  if (!file || line == 0 || line > G_MAXINT32)
    return;
  frame->line = line;
  if ((frame->file = g_hash_table_lookup(lines->texts, file)))
    return;
  folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  frame->file =
      remember(lines, sites, file,
               folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder)
                                                    : g_strdup(file));
}

static FwSymbol *
symbol_of(FwLines *lines, FwSites *sites, Dwarf_Die *call)
{
  Dwarf_Attribute attribute;
  const char *raw = dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute))
                        ?: dwarf_diename(call);

  if (!raw || !*raw)
    return fw_sites_symbol(sites, NULL, FALSE);
  return fw_sites_symbol(sites,
                         g_hash_table_lookup(lines->texts, raw)
                             ?: remember(lines, sites, raw, fw_readable_name(raw)),
                         TRUE);
}

static FwInlines *
inlines_of(FwLines *lines, Dwarf_Die *unit)
{
  FwInlines *inlines = g_hash_table_lookup(lines->inlines, unit->addr);
  Dwarf_Die split = {0};
  guint8 type = 0;

  if (!inlines) {
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    inlines = fw_inlines_new(type == DW_UT_skeleton && split.addr ? &split : unit);
    g_hash_table_insert(lines->inlines, unit->addr, inlines);
  }
  return inlines;
}

void
fw_lines_describe(FwLines *lines, FwSites *sites, FwSite *site)
{
  FwScope *scope = fw_scopes_find(lines->units, site->frame.address);
  Dwarf_Line *row = scope ? dwarf_getsrc_die(&scope->entry, site->frame.address) : NULL;
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  FwFrame *frame = &site->frame;
  Dwarf_Files *files = NULL;
  int line = 0;

  if (!row)
    return;
  fw_inlines_find(inlines_of(lines, &scope->entry), site->frame.address, calls);
  dwarf_getsrcfiles(&scope->entry, &files, NULL);
  site->n_inlined = calls->len;
  site->inlined = g_new(FwFrame, calls->len);
  /* Each frame is at the line of the next call, and only the last at that of the address. */
  for (guint i = 0; i < calls->len; i++) {
    Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);

    set_place(lines, sites, &scope->entry, frame,
              dwarf_filesrc(files, fw_die_number(call, DW_AT_call_file), NULL, NULL),
              fw_die_number(call, DW_AT_call_line));
    frame = &site->inlined[calls->len - 1 - i];
    *frame = (FwFrame){symbol_of(lines, sites, call), site->frame.address, .is_inlined = TRUE};
  }
  dwarf_lineno(row, &line);
  set_place(lines, sites, &scope->entry, frame, dwarf_linesrc(row, NULL, NULL), line);
}

Dwarf *
fw_lines_dwarf(FwLines *lines)
{
  return lines->dwarf;
}
