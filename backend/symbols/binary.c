#include "symbols/binary.h"

#include "isa/x86/translate.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/variables.h"
#include "symbols/elf/debug-file.h"
#include "symbols/elf/elf-file.h"
#include "symbols/elf/go-table.h"
#include "symbols/elf/plt.h"
#include "symbols/elf/symtab.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The dynamic loader's first instructions have no unwind rules. They are shorter than this. */
#define ENTRY_BYTES 128
#define MAX_FUNCTION_BYTES (1024 * 1024UL)

struct FwBinary {
  FwSites sites;
  Elf *elf, *debug_elf;
  GByteArray *unpacked; /* what @debug_elf is in, if it is MiniDebugInfo */
  GArray *symtab;
  FwCfi *cfi;
  const char *short_name; /* "liblzma.so.5" for the file liblzma.so.5.4.1 */
  FwGoTable *go;          /* or NULL */
  FwLines *lines;
  FwVariables *variables; /* once they are needed */
  GHashTable *flows;      /* by a function's address */
};

char *
fw_format_build_id(const guint8 *bytes, gsize length)
{
  GString *hex = g_string_new(NULL);

  for (gsize i = 0; i < length; i++)
    g_string_append_printf(hex, "%02x", bytes[i]);
  return g_string_free(hex, FALSE);
}

char *
fw_read_build_id(int fd)
{
  Elf *elf = fw_elf_open(fd);
  char *build_id = fw_elf_build_id(elf);

  elf_end(elf);
  return build_id;
}

int
fw_open_regular(const char *path)
{
  fw_autofd int handle = open(path, O_PATH | O_CLOEXEC);

  return fw_reopen_regular(handle);
}

int
fw_open_own_vdso(void)
{
  const ElfW(Ehdr) *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
  gssize size =
      header ? (gssize)(header->e_shoff + (gsize)header->e_shnum * header->e_shentsize) : 0;
  fw_autofd int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

  return fd >= 0 && write(fd, header, size) == size ? fw_steal_fd(&fd) : -1;
}

static GArray *
read_symbols(const FwBinary *binary, FwSymbolKind kind)
{
  GArray *symtab = fw_symtab_new();

  fw_symtab_add_elf(symtab, binary->elf, kind);
  fw_symtab_add_elf(symtab, binary->debug_elf, kind);
  fw_symtab_sort(symtab);
  return symtab;
}

static void
load(FwBinary *binary, const char *path, const FwOpener *opener)
{
  Elf *separate = fw_debug_file_open(binary->elf, path, opener);
  const char *soname = fw_elf_soname(binary->elf);

  binary->short_name = soname && *soname && g_str_has_prefix(binary->sites.dso.name, soname)
                           ? soname
                           : binary->sites.dso.name;
  binary->unpacked = g_byte_array_new();
  binary->debug_elf = separate ? separate : fw_debug_file_unpack(binary->elf, binary->unpacked);
  binary->symtab = read_symbols(binary, FW_SYMBOLS_OF_CODE);
  fw_symtab_add_plt(binary->symtab, binary->elf, binary->sites.strings);
  binary->go = fw_go_table_new(binary->elf);
  if (binary->go && !separate && !fw_elf_section(binary->elf, ".symtab"))
    fw_go_table_add_symbols(binary->go, binary->symtab);
  fw_symtab_sort(binary->symtab);
  binary->flows = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fw_flow_free);
  binary->cfi = fw_cfi_new(binary->elf);
  binary->lines = (separate ? fw_lines_new(separate) : NULL) ?: fw_lines_new(binary->elf);
}

FwBinary *
fw_binary_new(const char *path, int fd, const char *build_id, const FwOpener *opener)
{
  FwBinary *binary = g_new0(FwBinary, 1);
  g_autofree char *own_id = NULL;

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
  g_clear_pointer(&binary->variables, fw_variables_free);
  g_clear_pointer(&binary->flows, g_hash_table_unref);
  g_clear_pointer(&binary->cfi, fw_cfi_free);
  g_clear_pointer(&binary->lines, fw_lines_free);
  g_free(binary->go);
  elf_end(binary->debug_elf);
  elf_end(binary->elf);
  g_clear_pointer(&binary->unpacked, g_byte_array_unref);
  g_free(binary);
}

const FwDso *
fw_binary_dso(const FwBinary *binary)
{
  return &binary->sites.dso;
}

static gboolean
address_of(Elf *elf, guint64 offset, guint64 *address)
{
  GElf_Phdr segment;

  for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
      *address = offset - segment.p_offset + segment.p_vaddr;
      return TRUE;
    }
  }
  return FALSE;
}

/* @function is where the unwind rules say that the function starts, or 0. */
static FwSite *
add_site(FwBinary *binary, guint64 offset, guint64 address, guint64 function)
{
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);
  /* A symbol without a size is believed only if the unwind rules start no other function. */
  gboolean is_named = entry && (entry->size ? address - entry->address < entry->size
                                            : function && function <= entry->address);
  g_autofree char *name = NULL;

  if (is_named)
    name = fw_readable_name(entry->name);
  else if (function)
    name = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", binary->short_name, function);
  return fw_sites_add(&binary->sites, offset, address, name, is_named);
}

/* For code that .eh_frame does not cover. */
static FwRule *
find_other_rule(FwBinary *binary, const FwFrame *frame)
{
  FwRule *rule = binary->lines
                     ? fw_rule_new(dwarf_getcfi(fw_lines_dwarf(binary->lines)), frame->address)
                     : NULL;
  GElf_Ehdr header;

  if (rule || !gelf_getehdr(binary->elf, &header) || header.e_machine != EM_X86_64)
    return rule;
  /* lld writes none for its stubs, which only jump. */
  if (g_str_has_suffix(frame->symbol->name, "@plt"))
    return fw_rule_new_x86(0);
  return binary->go ? fw_go_table_rule(binary->go, frame->address) : NULL;
}

static gboolean
is_entry(FwBinary *binary, const FwSite *site)
{
  /* Go's rules do not mark where its stacks end, or where it changes to another. */
  static const char *const go_starts[] = {"runtime.goexit",
                                          "runtime.goexit.abi0",
                                          "runtime.mstart",
                                          "runtime.mstart.abi0",
                                          "runtime.rt0_go",
                                          "runtime.rt0_go.abi0",
                                          NULL};
  GElf_Ehdr header;

  if (g_str_has_prefix(site->frame.symbol->name, "runtime."))
    return g_strv_contains(go_starts, site->frame.symbol->name);
  return !site->rule && gelf_getehdr(binary->elf, &header) && header.e_entry &&
         site->frame.address - header.e_entry < ENTRY_BYTES &&
         g_str_has_prefix(binary->sites.dso.name, "ld");
}

FwSite *
fw_binary_site_at(FwBinary *binary, guint64 key, guint64 address)
{
  FwSite *site = fw_sites_get(&binary->sites, key);
  FwRule *rule;

  if (site)
    return site;
  rule = fw_cfi_rule(binary->cfi, address);
  site = rule && rule->is_signal
             ? fw_sites_add(&binary->sites, key, address, "[signal]", TRUE)
             : add_site(binary, key, address,
                        rule ? fw_cfi_function_start(binary->cfi, address, &(guint64){0}) : 0);
  site->has_file = TRUE;
  site->rule = rule ? rule : find_other_rule(binary, &site->frame);

  site->is_entry = is_entry(binary, site);
  if (binary->lines)
    fw_lines_describe(binary->lines, &binary->sites, site);
  return site;
}

FwSite *
fw_binary_known_site(const FwBinary *binary, guint64 offset)
{
  return fw_sites_get(&binary->sites, offset);
}

FwSite *
fw_binary_site(FwBinary *binary, guint64 offset)
{
  FwSite *site = fw_sites_get(&binary->sites, offset);
  guint64 address;

  if (G_LIKELY(site))
    return site;
  return address_of(binary->elf, offset, &address)
             ? fw_binary_site_at(binary, offset, address)
             : fw_sites_add(&binary->sites, offset, offset, NULL, FALSE);
}

/* Instructions can be told apart only from a known start, such as their function's. @code is the
 * site's own, with @before bytes of the file before it and @after from it on. */
static const FwFlow *
flow_around(FwBinary *binary, const FwSite *site, const guint8 *code, gsize before, gsize after)
{
  guint64 address = site->frame.address, end = address + MIN(after, MAX_FUNCTION_BYTES);
  guint64 start = site->rule ? fw_cfi_function_start(binary->cfi, address, &end) : 0;
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);
  FwFlow *flow;

  if (entry && address - entry->address < entry->size && entry->address >= start) {
    start = entry->address;
    end = start + entry->size;
  }
  if (!start || address - start > MIN(before, MAX_FUNCTION_BYTES) || end <= address)
    return NULL;
  if (!(flow = g_hash_table_lookup(binary->flows, GSIZE_TO_POINTER(start)))) {
    flow = fw_flow_new(code - (address - start),
                       address - start + MIN(end - address, MIN(after, MAX_FUNCTION_BYTES)));
    g_hash_table_insert(binary->flows, GSIZE_TO_POINTER(start), flow);
  }
  return flow->code == code - (address - start) ? flow : NULL;
}

void
fw_binary_decode(FwBinary *binary, guint64 offset, FwSite *site)
{
  const guint8 *file;
  const FwFlow *flow;
  GElf_Ehdr header;
  gsize size = 0;
  gint64 above;

  site->code = g_new0(FwCode, 1);
  file = site->has_file && gelf_getehdr(binary->elf, &header) && header.e_machine == EM_X86_64
             ? (const guint8 *)elf_rawfile(binary->elf, &size)
             : NULL;
  if (!file || offset >= size)
    return;
  site->code->isa = &fw_isa_x86_64;
  site->code->here = fw_instruction_decode(file + offset, size - offset);
  if (!(flow = flow_around(binary, site, file + offset, offset, size - offset)))
    return;
  offset = file + offset - flow->code;
  if ((above = fw_flow_above(flow, offset)) >= 0)
    site->code->before = fw_instruction_decode(flow->code + above, offset - above);
  site->code->recipe = fw_translate(flow, offset);
}

gboolean
fw_binary_bias(const FwBinary *binary, guint64 start, guint64 end, guint64 offset, guint64 *bias)
{
  GElf_Phdr segment;

  for (int i = 0; binary->elf && gelf_getphdr(binary->elf, i, &segment); i++) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
        offset < segment.p_offset + segment.p_filesz && segment.p_offset < offset + (end - start)) {
      *bias = start - offset + segment.p_offset - segment.p_vaddr;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean
fw_binary_data(FwBinary *binary, guint64 bias, guint64 address, FwData *data)
{
  g_autofree char *name = NULL;
  GElf_Phdr segment = {0};

  for (int i = 0; segment.p_type != PT_LOAD || address - bias - segment.p_vaddr >= segment.p_memsz;
       i++)
    if (!gelf_getphdr(binary->elf, i, &segment))
      return FALSE;
  if (!binary->variables)
    binary->variables = fw_variables_new(read_symbols(binary, FW_SYMBOLS_OF_DATA),
                                         binary->lines ? fw_lines_dwarf(binary->lines) : NULL);
  if (fw_variables_find(binary->variables, address - bias, data)) {
    data->base += data->base ? bias : 0;
    return TRUE;
  }
  name = g_strdup_printf(binary->sites.dso.name[0] == '[' ? "%s" : "[%s]", binary->sites.dso.name);
  *data = (FwData){fw_sites_text(&binary->sites, name), "", "", .kind = FW_DATA_BINARY};
  return TRUE;
}
