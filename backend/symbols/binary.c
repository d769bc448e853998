#include "symbols/binary.h"

#include "model/source-text.h"
#include "symbols/binary-parts.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/receivers.h"
#include "symbols/dwarf/variables.h"
#include "symbols/elf/debug-file.h"
#include "symbols/elf/elf-file.h"
#include "symbols/elf/go-table.h"
#include "symbols/elf/plt.h"
#include "symbols/elf/runtime.h"
#include "symbols/elf/symtab.h"
#include "symbols/unwind/cfi.h"

/* Instructions are decoded at most this far before and after a site. */
#define MAX_FUNCTION_BYTES (1024 * 1024UL)

typedef struct {
  const FwInstructionDecoder *decoder;
  guint64 offset; /* of its start in the file */
  FwFlow *flow;
} DecodedFunction;

static void
free_function(gpointer data)
{
  DecodedFunction *function = data;

  function->decoder->flow_free(function->flow);
  g_free(function);
}

char *
fw_read_build_id(int fd)
{
  Elf *elf = fw_elf_open(fd);
  char *build_id = fw_elf_build_id(elf);

  fw_elf_close(elf);
  return build_id;
}

GArray *
fw_binary_read_symbols(const FwBinary *binary, FwSymbolKind kind)
{
  GArray *symtab = fw_symtab_new();

  fw_symtab_add_elf(symtab, binary->elf, kind);
  fw_symtab_add_elf(symtab, binary->debug_elf, kind);
  fw_symtab_sort(symtab);
  return symtab;
}

static const char *
find_short_name(const FwBinary *binary)
{
  const char *soname = fw_elf_soname(binary->elf);

  if (soname && *soname && g_str_has_prefix(binary->sites.dso.name, soname))
    return soname;
  return binary->sites.dso.name;
}

static void
load(FwBinary *binary, const char *path, const FwOpener *opener)
{
  fw_autofd int separate_fd = -1;
  Elf *separate = fw_debug_file_open(binary->elf, path, opener, &separate_fd);

  fw_elf_classify(binary->elf, &binary->sites.dso);
  binary->isa = fw_elf_isa(binary->elf);
  binary->short_name = find_short_name(binary);
  binary->cfi = fw_cfi_new(binary->elf);
  binary->types = fw_type_reader_new();
  binary->receivers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fw_receivers_free);
  binary->go = fw_go_table_new(binary->elf);
  binary->functions = g_hash_table_new_full(NULL, NULL, NULL, free_function);
  binary->symbols = g_hash_table_new(NULL, NULL);
  binary->frame_maps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fw_frame_map_free);

  if (separate) {
    binary->debug_elf = separate;
    binary->lines = fw_lines_new(separate);
  } else {
    binary->unpacked = g_byte_array_new();
    binary->debug_elf = fw_debug_file_unpack(binary->elf, binary->unpacked);
  }
  binary->lines_elf = binary->lines ? separate : binary->elf;
  if (!binary->lines)
    binary->lines = fw_lines_new(binary->elf);
  binary->was_used = TRUE;

  binary->symtab = fw_binary_read_symbols(binary, FW_SYMBOLS_OF_CODE);
  fw_symtab_add_plt(binary->symtab, binary->elf, binary->sites.strings);
  if (binary->go && !separate && !fw_elf_section(binary->elf, ".symtab"))
    fw_go_table_add_symbols(binary->go, binary->symtab);
  fw_symtab_sort(binary->symtab);
}

FwBinary *
fw_binary_new(const char *path, int fd, const char *build_id, const FwOpener *opener)
{
  FwBinary *binary = g_new0(FwBinary, 1);
  g_autofree char *own_id = NULL;
  struct stat info;

  if (fd >= 0 && fstat(fd, &info) == 0)
    binary->modified_ns = fw_modified_ns(&info);
  binary->elf = fw_elf_open(fd);
  own_id = fw_elf_build_id(binary->elf);
  fw_sites_init(&binary->sites, path, own_id ? own_id : build_id, FALSE);
  binary->sites.dso.was_read = binary->elf != NULL;
  if (binary->elf)
    load(binary, path, opener);
  return binary;
}

void
fw_binary_free(FwBinary *binary)
{
  fw_sites_clear(&binary->sites);
  g_clear_pointer(&binary->symtab, g_array_unref);
  g_clear_pointer(&binary->data_symtab, g_array_unref);
  g_clear_pointer(&binary->labels, g_hash_table_unref);
  g_clear_pointer(&binary->variables, fw_variables_free);
  g_clear_pointer(&binary->receivers, g_hash_table_unref);
  g_clear_pointer(&binary->types, fw_type_reader_free);
  g_clear_pointer(&binary->functions, g_hash_table_unref);
  g_clear_pointer(&binary->frame_maps, g_hash_table_unref);
  g_clear_pointer(&binary->symbols, g_hash_table_unref);
  g_clear_pointer(&binary->cfi, fw_cfi_free);
  g_clear_pointer(&binary->lines, fw_lines_free);
  g_free(binary->go);
  fw_elf_close(binary->debug_elf);
  fw_elf_close(binary->elf);
  g_clear_pointer(&binary->unpacked, g_byte_array_unref);
  g_free(binary);
}

const FwDso *
fw_binary_dso(const FwBinary *binary)
{
  return &binary->sites.dso;
}

const char *
fw_binary_find_shortcoming(const FwBinary *binary)
{
  Elf *files[] = {binary->debug_elf, binary->elf};

  if (binary->lacks_split_unit || (binary->lines && fw_lines_lack_split_unit(binary->lines)))
    return _("A .dwo file of %s was not found, so some inlined calls and types are missing. Keep "
             "those files where they were built. A .dwp file needs elfutils 0.191 or later.");
  for (guint i = 0; i < G_N_ELEMENTS(files); i++)
    if (files[i] && fw_elf_has_unreadable_zstd(files[i]))
      return _("The debug information of %s is compressed with zstd, so it has no lines and no "
               "inlined calls. That needs elfutils 0.189 or later. Or link with "
               "--compress-debug-sections=zlib.");
  return NULL;
}

/* @function_start is where the unwind rules say that the function starts, or 0. */
static gboolean
symbol_covers(const FwSymtabEntry *entry, guint64 address, guint64 function_start)
{
  if (entry->size > 0)
    return fw_symtab_entry_contains(entry, address);
  /* A symbol without a size is believed only if no other function starts after it. */
  return function_start != 0 && function_start <= entry->address;
}

/* DWARF knows better whether a function is static: it also does for the copies that were inlined.
 */
static FwSite *
add_site_of_symbol(FwBinary *binary, guint64 key, guint64 address, const FwSymtabEntry *entry)
{
  FwSymbol *symbol = g_hash_table_lookup(binary->symbols, entry);
  FwSite *site = fw_sites_add(&binary->sites, key, address, (FwSymbolName){0});

  if (!symbol) {
    g_autofree char *readable = fw_readable_name(entry->name);
    g_autofree char *signature = fw_readable_signature(entry->name);
    FwSymbolName name = {
        .name = readable, .signature = signature, .source = entry->origin, .is_named = TRUE};

    if (fw_binary_lines(binary))
      symbol = fw_lines_symbol(binary->lines, &binary->sites, entry->address, &name);
    if (!symbol)
      symbol = fw_sites_symbol(&binary->sites, name);
    g_hash_table_insert(binary->symbols, (gpointer)entry, symbol);
  }
  site->frame.symbol = symbol;
  return site;
}

/* @rule is the one from .eh_frame, or NULL. */
static FwSite *
add_named_site(FwBinary *binary, guint64 key, guint64 address, const FwRule *rule)
{
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);
  guint64 function_start = rule ? fw_cfi_function_start(binary->cfi, address, NULL) : 0;
  g_autofree char *name = NULL;

  if (rule && rule->is_signal)
    return fw_sites_add(&binary->sites, key, address,
                        (FwSymbolName){.name = "[signal]", .is_named = TRUE});
  if (entry && symbol_covers(entry, address, function_start))
    return add_site_of_symbol(binary, key, address, entry);
  if (function_start != 0)
    name = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", binary->short_name, function_start);
  return fw_sites_add(&binary->sites, key, address, (FwSymbolName){.name = name});
}

FwSite *
fw_binary_site_at(FwBinary *binary, guint64 key, guint64 address)
{
  FwSite *site = fw_sites_get(&binary->sites, key);
  FwRule *rule;

  if (site)
    return site;
  rule = fw_cfi_rule(binary->cfi, address);
  if (!rule)
    rule = fw_binary_find_signal_rule(binary, address);
  site = add_named_site(binary, key, address, rule);
  site->has_file = TRUE;
  site->rule = rule;
  fw_binary_prepare_step(binary, site);
  if (fw_binary_lines(binary))
    fw_lines_describe(binary->lines, &binary->sites, site);
  return site;
}

FwSite *
fw_binary_known_site(const FwBinary *binary, guint64 offset)
{
  return fw_sites_get(&binary->sites, offset);
}

/* Finds the address that the binary gives to @offset in its file. */
static gboolean
find_address(const FwBinary *binary, guint64 offset, guint64 *address)
{
  GElf_Phdr segment;

  if (!binary->elf)
    return FALSE;
  for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
      *address = offset - segment.p_offset + segment.p_vaddr;
      return TRUE;
    }
  }
  return FALSE;
}

FwSite *
fw_binary_site(FwBinary *binary, guint64 offset)
{
  FwSite *site = fw_sites_get(&binary->sites, offset);
  guint64 address;

  if (G_LIKELY(site))
    return site;
  if (find_address(binary, offset, &address))
    return fw_binary_site_at(binary, offset, address);
  site = fw_sites_add(&binary->sites, offset, offset, (FwSymbolName){0});
  if (strcmp(binary->sites.dso.path, "[vdso]") == 0)
    site->step = FW_STEP_AS_GATE;
  return site;
}

/* Finds the addresses of the function around @site, from the unwind rules or, if it starts no
 * earlier, from its symbol. @end is G_MAXUINT64 if only the start is known. */
static gboolean
find_function_bounds(const FwBinary *binary, const FwSite *site, guint64 *start, guint64 *end)
{
  guint64 address = site->frame.address;
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);

  *start = 0;
  *end = G_MAXUINT64;
  if (site->rule)
    *start = fw_cfi_function_start(binary->cfi, address, end);
  if (entry && fw_symtab_entry_contains(entry, address) && entry->address >= *start) {
    *start = entry->address;
    *end = entry->address + entry->size;
  }
  return *start != 0 && *end > address;
}

/* Instructions can be told apart only from a known start, so the whole function around @site is
 * decoded, once. @site is at @offset in @file. NULL if its function's start is unknown. */
static const DecodedFunction *
ensure_function(FwBinary *binary, const FwSite *site, guint64 offset, const guint8 *file,
                gsize file_bytes)
{
  guint64 start, end, bytes_before, bytes_after;
  DecodedFunction *function;

  if (!find_function_bounds(binary, site, &start, &end))
    return NULL;
  bytes_before = site->frame.address - start;
  if (bytes_before > offset || bytes_before > MAX_FUNCTION_BYTES)
    return NULL;
  bytes_after = MIN(end - site->frame.address, file_bytes - offset);
  bytes_after = MIN(bytes_after, MAX_FUNCTION_BYTES);

  function = g_hash_table_lookup(binary->functions, GSIZE_TO_POINTER(start));
  if (!function) {
    function = g_new(DecodedFunction, 1);
    function->decoder = binary->isa->decoder;
    function->offset = offset - bytes_before;
    function->flow =
        function->decoder->flow_new(file + function->offset, bytes_before + bytes_after);
    g_hash_table_insert(binary->functions, GSIZE_TO_POINTER(start), function);
  }
  /* A damaged file may give one address to two places. */
  return function->offset == offset - bytes_before ? function : NULL;
}

void
fw_binary_decode(FwBinary *binary, guint64 offset, FwSite *site)
{
  const FwInstructionDecoder *decoder = binary->isa ? binary->isa->decoder : NULL;
  const DecodedFunction *function;
  const guint8 *file;
  gsize file_bytes = 0;

  site->code = g_new0(FwCode, 1);
  if (!site->has_file || !decoder)
    return;
  file = (const guint8 *)elf_rawfile(binary->elf, &file_bytes);
  if (!file || offset >= file_bytes)
    return;
  site->code->isa = binary->isa;
  site->code->here = decoder->decode(file + offset, file_bytes - offset);

  function = ensure_function(binary, site, offset, file, file_bytes);
  if (!function)
    return;
  if (decoder->decode_before)
    site->code->before = decoder->decode_before(function->flow, offset - function->offset);
  site->code->equations = decoder->translate(function->flow, offset - function->offset);
}

void
fw_binary_find_callee(FwBinary *binary, guint64 offset, FwSite *site)
{
  gsize file_bytes = 0;
  const guint8 *file = (const guint8 *)elf_rawfile(binary->elf, &file_bytes);
  guint64 target;

  site->callee = "";
  if (!file || offset >= file_bytes || !binary->isa || !binary->isa->find_call_target)
    return;
  /* All code is in one segment, so offsets in the file differ as addresses do. */
  if (binary->isa->find_call_target(file, offset + 1, &target) && target < file_bytes)
    site->callee = fw_binary_site(binary, target)->frame.symbol->name;
}

gboolean
fw_binary_bias(const FwBinary *binary, guint64 start, guint64 end, guint64 offset, guint64 *bias)
{
  guint64 end_offset = offset + (end - start);
  GElf_Phdr segment;

  if (!binary->elf)
    return FALSE;
  for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
    gboolean is_code = segment.p_type == PT_LOAD && (segment.p_flags & PF_X);

    if (is_code && offset < segment.p_offset + segment.p_filesz && segment.p_offset < end_offset) {
      guint64 segment_start = start - offset + segment.p_offset; /* in the process */

      *bias = segment_start - segment.p_vaddr;
      return TRUE;
    }
  }
  return FALSE;
}

/* Whether one of the binary's own addresses is in a segment that it loads. */
static gboolean
is_loaded(const FwBinary *binary, guint64 address)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
      return TRUE;
  return FALSE;
}

FwVariables *
fw_binary_variables(FwBinary *binary)
{
  Dwarf *dwarf = fw_binary_lines(binary) ? fw_lines_dwarf(binary->lines) : NULL;

  if (!binary->variables)
    binary->variables =
        fw_variables_new(fw_binary_read_symbols(binary, FW_SYMBOLS_OF_DATA), dwarf, binary->types);
  return binary->variables;
}

gboolean
fw_binary_data(FwBinary *binary, guint64 bias, guint64 address, FwData *data, guint64 *offset)
{
  if (!is_loaded(binary, address - bias))
    return FALSE;
  if (fw_variables_find(fw_binary_variables(binary), address - bias, data, offset)) {
    if (data->base != 0)
      data->base += bias;
    return TRUE;
  }
  *data = (FwData){
      .object = fw_sites_placeholder(&binary->sites),
      .path = "",
      .rest = "",
      .kind = FW_DATA_BINARY,
  };
  return TRUE;
}
