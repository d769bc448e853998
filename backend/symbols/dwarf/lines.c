#include "symbols/dwarf/lines.h"

#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/discarded.h"
#include "symbols/dwarf/dwarf-file.h"
#include "symbols/dwarf/function-names.h"
#include "symbols/dwarf/inlines.h"
#include "symbols/dwarf/scopes.h"

typedef struct {
  FwInlines *inlines;
  FwDiscarded *discarded;
} Unit;

struct FwLines {
  Dwarf *dwarf;
  GArray *units;       /* FwScope; this is our own index, because Clang writes no .debug_aranges */
  GHashTable *indexes; /* a Unit, by the address of its entry */
  GHashTable *paths;   /* from the pointer to a path in the DWARF, to its full form */
  GHashTable *callees; /* FwSymbol, by the address of an inlined function's entry */
  gboolean lacks_split_unit;
};

static void
free_unit(gpointer data)
{
  Unit *unit = data;

  fw_inlines_free(unit->inlines);
  fw_discarded_free(unit->discarded);
  g_free(unit);
}

FwLines *
fw_lines_new(Elf *elf)
{
  Dwarf *dwarf = fw_dwarf_open(elf);
  Dwarf_CU *unit = NULL;
  Dwarf_Die root;
  FwLines *lines;

  if (!dwarf)
    return NULL;
  lines = g_new(FwLines, 1);
  *lines = (FwLines){
      .dwarf = dwarf,
      .units = fw_scopes_new(),
      .indexes = g_hash_table_new_full(NULL, NULL, NULL, free_unit),
      .callees = g_hash_table_new(NULL, NULL),
      .paths = g_hash_table_new(NULL, NULL),
  };
  while (fw_die_next_unit(dwarf, &unit, &root))
    fw_scopes_add(lines->units, &root);
  fw_scopes_sort(lines->units);
  return lines;
}

void
fw_lines_free(FwLines *lines)
{
  g_hash_table_unref(lines->indexes);
  g_hash_table_unref(lines->callees);
  g_hash_table_unref(lines->paths);
  g_array_unref(lines->units);
  fw_dwarf_close(lines->dwarf);
  g_free(lines);
}

/* Returns a lasting copy of @readable, and notes it as the form of @raw. */
static const char *
cache_text(FwLines *lines, FwSites *sites, const char *raw, const char *readable)
{
  const char *text = fw_sites_text(sites, readable);

  g_hash_table_insert(lines->paths, (gpointer)raw, (gpointer)text);
  return text;
}

/* The path of @file is relative to the folder in which @unit was compiled. */
static const char *
full_path(FwLines *lines, FwSites *sites, Dwarf_Die *unit, const char *file)
{
  const char *cached = g_hash_table_lookup(lines->paths, file);
  g_autofree char *path = NULL;
  Dwarf_Attribute attribute;
  const char *folder;

  if (cached)
    return cached;
  folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  if (!folder || !g_path_is_absolute(folder))
    return cache_text(lines, sites, file, file);
  path = g_canonicalize_filename(file, folder);
  return cache_text(lines, sites, file, path);
}

static void
set_source_line(FwLines *lines, FwSites *sites, Dwarf_Die *unit, FwFrame *frame, const char *file,
                guint64 line)
{
  if (!file || line == 0 || line > G_MAXINT32)
    return;
  frame->file = full_path(lines, sites, unit, file);
  frame->line = line;
}

/* The function that an inlined @call calls. */
static FwSymbol *
callee_of(FwLines *lines, FwSites *sites, Dwarf_Die *call)
{
  Dwarf_Attribute attribute;
  Dwarf_Die function = *call;
  FwSymbol *symbol;

  dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &function);
  symbol = g_hash_table_lookup(lines->callees, function.addr);
  if (!symbol) {
    symbol = fw_function_symbol(sites, call, NULL);
    g_hash_table_insert(lines->callees, function.addr, symbol);
  }
  return symbol;
}

static const Unit *
ensure_unit(FwLines *lines, Dwarf_Die *entry)
{
  Unit *unit = g_hash_table_lookup(lines->indexes, entry->addr);

  if (!unit) {
    Dwarf_Die root = fw_dwarf_full_unit(lines->dwarf, entry);

    lines->lacks_split_unit |=
        root.addr == entry->addr &&
        (dwarf_hasattr(entry, DW_AT_dwo_name) || dwarf_hasattr(entry, DW_AT_GNU_dwo_name));
    unit = g_new(Unit, 1);
    *unit = (Unit){.inlines = fw_inlines_new(&root), .discarded = fw_discarded_new(entry, &root)};
    g_hash_table_insert(lines->indexes, entry->addr, unit);
  }
  return unit;
}

static FwInlines *
ensure_inlines(FwLines *lines, Dwarf_Die *unit)
{
  return ensure_unit(lines, unit)->inlines;
}

gboolean
fw_lines_lack_split_unit(const FwLines *lines)
{
  return lines->lacks_split_unit;
}

FwSymbol *
fw_lines_symbol(FwLines *lines, FwSites *sites, guint64 address, const FwSymbolName *name)
{
  Dwarf_Die function;

  if (!fw_lines_find_function(lines, address, &function))
    return NULL;
  return fw_function_symbol(sites, &function, name);
}

/* G_MAXUINT64 after the last row. */
static guint64
row_address(Dwarf_Lines *rows, gsize index)
{
  Dwarf_Addr address = G_MAXUINT64;
  Dwarf_Line *row = dwarf_onesrcline(rows, index);

  if (row)
    dwarf_lineaddr(row, &address);
  return address;
}

/* How many of the rows from @low up to @high, and all before, start at or before @address. */
static gsize
count_rows_until(Dwarf_Lines *rows, gsize low, gsize high, guint64 address)
{
  while (low < high) {
    gsize middle = low + (high - low) / 2;

    if (row_address(rows, middle) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The row of @address, where the rows of discarded functions lie among the others. */
static Dwarf_Line *
find_live_row(FwLines *lines, Dwarf_Die *entry, guint64 address)
{
  const Unit *unit = ensure_unit(lines, entry);
  g_autoptr(GArray) calls = fw_inlines_find(unit->inlines, address);
  const Dwarf_Die *function = fw_inlines_find_function(unit->inlines, address);
  Dwarf_Die innermost;
  Dwarf_Lines *rows;
  gsize n_rows;

  if (!function || dwarf_getsrclines(entry, &rows, &n_rows) != 0)
    return NULL;
  innermost = calls->len > 0 ? g_array_index(calls, Dwarf_Die, calls->len - 1) : *function;
  return fw_discarded_find_row(unit->discarded, rows, count_rows_until(rows, 0, n_rows, address),
                               &innermost);
}

static gboolean
has_discarded_rows(FwLines *lines, Dwarf_Die *unit, guint64 address)
{
  return fw_discarded_overlaps(ensure_unit(lines, unit)->discarded, address);
}

void
fw_lines_describe(FwLines *lines, FwSites *sites, FwSite *site)
{
  guint64 address = site->frame.address;
  FwScope *scope = fw_scopes_find(lines->units, address);
  g_autoptr(GArray) calls = NULL;
  FwFrame *frame = &site->frame;
  Dwarf_Files *files = NULL;
  Dwarf_Die *unit;
  Dwarf_Line *row;
  int line = 0;

  if (!scope)
    return;
  unit = &scope->entry;
  row = has_discarded_rows(lines, unit, address) ? find_live_row(lines, unit, address)
                                                 : dwarf_getsrc_die(unit, address);
  if (!row)
    return;
  calls = fw_inlines_find(ensure_inlines(lines, unit), address);
  dwarf_getsrcfiles(unit, &files, NULL);
  site->n_inlined = calls->len;
  site->inlined = g_new(FwFrame, calls->len);

  /* This goes from the outermost frame inwards. Each frame is at the line where it calls the next,
   * and only the innermost is at the line of the address itself. */
  for (guint i = 0; i < calls->len; i++) {
    Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);
    const char *file = dwarf_filesrc(files, fw_die_number(call, DW_AT_call_file), NULL, NULL);

    set_source_line(lines, sites, unit, frame, file, fw_die_number(call, DW_AT_call_line));
    frame = &site->inlined[calls->len - 1 - i];
    *frame = (FwFrame){
        .symbol = callee_of(lines, sites, call),
        .address = address,
        .is_inlined = TRUE,
    };
  }
  dwarf_lineno(row, &line);
  set_source_line(lines, sites, unit, frame, dwarf_linesrc(row, NULL, NULL), line);
}

/* A function whose map is being made. */
typedef struct {
  FwLines *lines;
  FwSites *sites;
  Dwarf_Die *unit;
  guint64 start;
  guint32 length;
  FwCodeMap *map;

  /* Most rows have the same file as the one before. */
  const char *last_file;
  guint32 last_file_number;
} Mapper;

/* The number of @file in the map, or 0 if it and @line are no place in the source. */
static guint32
map_file(Mapper *mapper, const char *file, guint64 line)
{
  if (!file || line == 0 || line > G_MAXINT32)
    return 0;
  if (file != mapper->last_file) {
    const char *path = full_path(mapper->lines, mapper->sites, mapper->unit, file);

    mapper->last_file = file;
    mapper->last_file_number = fw_code_map_add_text(mapper->map, path);
  }
  return mapper->last_file_number;
}

/* Returns its index. */
static guint32
map_call(Mapper *mapper, Dwarf_Die *entry, guint32 parent)
{
  const FwSymbol *callee = callee_of(mapper->lines, mapper->sites, entry);
  guint64 line = fw_die_number(entry, DW_AT_call_line);
  FwInlinedCall call = {.parent = parent, .name = fw_code_map_add_text(mapper->map, callee->name)};
  Dwarf_Files *files = NULL;

  dwarf_getsrcfiles(mapper->unit, &files, NULL);
  call.file = map_file(
      mapper, dwarf_filesrc(files, fw_die_number(entry, DW_AT_call_file), NULL, NULL), line);
  call.line = call.file ? line : 0;
  g_array_append_val(mapper->map->calls, call);
  return mapper->map->calls->len - 1;
}

/* Returns the innermost call around each byte. Each call is painted over its ranges, and since a
 * caller comes first, what it paints over is its parent. */
static guint32 *
map_calls(Mapper *mapper)
{
  const GArray *ranges =
      fw_inlines_list(ensure_inlines(mapper->lines, mapper->unit), mapper->start);
  guint32 *call_at = g_new0(guint32, mapper->length);
  /* Only a damaged file covers its bytes more often. */
  guint64 paint_left = (guint64)mapper->length * FW_MAX_INLINE_DEPTH;
  gconstpointer last_entry = NULL;
  guint32 call = 0;

  for (guint i = 0; ranges && i < ranges->len; i++) {
    FwScope range = g_array_index(ranges, FwScope, i);
    guint64 from = MAX(range.start, mapper->start);
    guint64 to = MIN(range.end, mapper->start + mapper->length);

    if (from >= to || to - from > paint_left)
      continue;
    paint_left -= to - from;
    if (range.entry.addr != last_entry)
      call = map_call(mapper, &range.entry, call_at[from - mapper->start]);
    last_entry = range.entry.addr;
    for (guint64 address = from; address < to; address++)
      call_at[address - mapper->start] = call;
  }
  return call_at;
}

static FwCodeLine
map_row(Mapper *mapper, Dwarf_Line *row)
{
  bool is_end = false;
  int line = 0;
  guint32 file;

  if (!row || dwarf_lineendsequence(row, &is_end) != 0 || is_end)
    return (FwCodeLine){0};
  dwarf_lineno(row, &line);
  file = map_file(mapper, dwarf_linesrc(row, NULL, NULL), line);
  return (FwCodeLine){.file = file, .line = file ? line : 0};
}

void
fw_lines_map(FwLines *lines, FwSites *sites, guint64 start, guint32 length, FwCodeMap *map)
{
  FwScope *scope = fw_scopes_find(lines->units, start);
  Mapper mapper = {.lines = lines, .sites = sites, .start = start, .length = length, .map = map};
  g_autofree guint32 *call_at = NULL;
  FwCodeLine here = {0}, last = {0};
  guint64 next_address = start;
  Dwarf_Lines *rows;
  gsize n_rows, n_passed = 0;

  if (!scope || dwarf_getsrclines(&scope->entry, &rows, &n_rows) != 0)
    return;
  mapper.unit = &scope->entry;
  call_at = map_calls(&mapper);

  /* A byte has the line of the last row at or before it, as in fw_lines_describe(). */
  for (guint32 offset = 0; offset < length; offset++) {
    if (start + offset >= next_address) {
      n_passed = count_rows_until(rows, n_passed, n_rows, start + offset);
      next_address = row_address(rows, n_passed);
      if (has_discarded_rows(lines, mapper.unit, start + offset))
        here = map_row(&mapper, find_live_row(lines, mapper.unit, start + offset));
      else
        here = map_row(&mapper, n_passed > 0 ? dwarf_onesrcline(rows, n_passed - 1) : NULL);
    }
    here.offset = offset;
    here.call = call_at[offset];
    if (here.file != last.file || here.line != last.line || here.call != last.call)
      g_array_append_val(map->lines, here);
    last = here;
  }
}

gboolean
fw_lines_find_function(FwLines *lines, guint64 address, Dwarf_Die *function)
{
  FwScope *unit = fw_scopes_find(lines->units, address);
  const Dwarf_Die *found;

  if (!unit)
    return FALSE;
  found = fw_inlines_find_function(ensure_inlines(lines, &unit->entry), address);
  if (found)
    *function = *found;
  return found != NULL;
}

Dwarf *
fw_lines_dwarf(FwLines *lines)
{
  return lines->dwarf;
}
