#include "symbols/binary.h"

#include "symbols/elf-file.h"
#include "symbols/lines.h"
#include "symbols/symtab.h"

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
  GArray *symtab;
  FwCfi *cfi;
  FwLines *lines;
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

static void
load(FwBinary *binary, const char *root)
{
  binary->debug_elf = fw_elf_open_debug(binary->elf, root);
  binary->symtab = fw_symtab_new();
  fw_symtab_add_elf(binary->symtab, binary->elf);
  if (binary->debug_elf)
    fw_symtab_add_elf(binary->symtab, binary->debug_elf);
  fw_symtab_sort(binary->symtab);
  binary->cfi = fw_cfi_new(binary->elf);
  binary->lines = fw_lines_new(binary->debug_elf ? binary->debug_elf : binary->elf);
}

FwBinary *
fw_binary_new(const char *path, int fd, const char *build_id, const char *root)
{
  FwBinary *binary = g_new0(FwBinary, 1);
  g_autofree char *own_id = NULL;

  binary->elf = fw_elf_open(fd);
  own_id = fw_elf_build_id(binary->elf);
  fw_sites_init(&binary->sites, path, own_id ? own_id : build_id, FALSE);
  if (binary->elf)
    load(binary, root);
  return binary;
}

void
fw_binary_free(FwBinary *binary)
{
  fw_sites_clear(&binary->sites);
  g_clear_pointer(&binary->symtab, g_array_unref);
  g_clear_pointer(&binary->cfi, fw_cfi_free);
  g_clear_pointer(&binary->lines, fw_lines_free);
  elf_end(binary->debug_elf);
  elf_end(binary->elf);
  g_free(binary);
}

const FwDso *
fw_binary_dso(const FwBinary *binary)
{
  return &binary->sites.dso;
}

gboolean
fw_binary_was_read(const FwBinary *binary)
{
  return binary->elf != NULL;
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
    name = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", binary->sites.dso.name, function);
  return fw_sites_add(&binary->sites, offset, address, name, is_named);
}

FwSite *
fw_binary_site(FwBinary *binary, guint64 offset)
{
  FwSite *site = fw_sites_get(&binary->sites, offset);
  g_autofree char *file = NULL;
  GElf_Ehdr header;
  guint64 address;
  FwRule *rule;

  if (G_LIKELY(site))
    return site;
  if (!address_of(binary->elf, offset, &address))
    return fw_sites_add(&binary->sites, offset, offset, NULL, FALSE);
  rule = fw_cfi_rule(binary->cfi, address);
  site = add_site(binary, offset, address, rule ? fw_cfi_function_start(binary->cfi, address) : 0);
  site->has_file = TRUE;
  site->rule =
      rule || !binary->lines ? rule : fw_rule_new(fw_lines_frame_table(binary->lines), address);
  site->is_entry = !site->rule && gelf_getehdr(binary->elf, &header) && header.e_entry &&
                   address - header.e_entry < ENTRY_BYTES &&
                   g_str_has_prefix(binary->sites.dso.name, "ld");
  if (binary->lines && (file = fw_lines_find(binary->lines, address, &site->frame.line)))
    site->frame.file = fw_sites_text(&binary->sites, file);
  return site;
}

void
fw_binary_decode(FwBinary *binary, guint64 offset, FwSite *site)
{
  guint64 address = site->frame.address, start;
  const FwSymtabEntry *entry;
  const guint8 *file;
  GElf_Ehdr header;
  gsize size = 0;

  site->code = g_new0(FwCode, 1);
  file = site->has_file && gelf_getehdr(binary->elf, &header) && header.e_machine == EM_X86_64
             ? (const guint8 *)elf_rawfile(binary->elf, &size)
             : NULL;
  if (!file || offset >= size)
    return;
  site->code->here = fw_instruction_decode(file + offset, size - offset);
  /* Instructions can be told apart only from a known start, such as their function's. */
  entry = fw_symtab_before(binary->symtab, address);
  start = MAX(site->rule ? fw_cfi_function_start(binary->cfi, address) : 0,
              entry && address - entry->address < entry->size ? entry->address : 0);
  if (start && address - start <= MIN(offset, MAX_FUNCTION_BYTES))
    site->code->before =
        fw_instruction_decode_last(file + offset - (address - start), address - start);
}
