#include "symbols/binary-code.h"

#include "symbols/binary-parts.h"
#include "symbols/elf/elf-file.h"
#include "symbols/elf/symtab.h"

gint64
fw_binary_modified_ns(const FwBinary *binary)
{
  return binary->modified_ns;
}

gboolean
fw_binary_is_unchanged(const FwBinary *binary)
{
  g_autofree char *build_id = fw_elf_build_id(binary->elf);

  return g_strcmp0(build_id, binary->sites.dso.build_id) == 0;
}

gboolean
fw_binary_find_function(FwBinary *binary, guint64 address, guint64 *start, guint64 *end)
{
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);
  FwRule *rule;

  if (entry && fw_symtab_entry_contains(entry, address)) {
    *start = entry->address;
    *end = entry->address + entry->size;
    return TRUE;
  }
  rule = fw_cfi_rule(binary->cfi, address);
  if (!rule)
    return FALSE;
  fw_rule_free(rule);
  *end = G_MAXUINT64;
  *start = fw_cfi_function_start(binary->cfi, address, end);
  return *start != 0 && *start <= address && address < *end;
}

/* Where the section with @address ends. That is @address itself if the file lacks its contents, and
 * G_MAXUINT64 if there is no such section. */
static guint64
end_of_section(Elf *elf, guint64 address)
{
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;

    if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
      continue;
    if (address - header.sh_addr < header.sh_size)
      return header.sh_type == SHT_NOBITS ? address : header.sh_addr + header.sh_size;
  }
  return G_MAXUINT64;
}

gboolean
fw_binary_copy_code(const FwBinary *binary, guint64 end, FwMachineCode *code)
{
  gsize file_bytes = 0;
  const char *file = elf_rawfile(binary->elf, &file_bytes);
  guint64 length = MIN(end, end_of_section(binary->elf, code->address)) - code->address;
  GElf_Phdr segment;
  GElf_Ehdr header;

  if (!file || !gelf_getehdr(binary->elf, &header))
    return FALSE;
  for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
    guint64 in_segment = code->address - segment.p_vaddr;
    guint64 offset = segment.p_offset + in_segment;

    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || in_segment >= segment.p_filesz)
      continue;
    length = MIN(length, segment.p_filesz - in_segment);
    if (length == 0 || length > FW_MAX_FUNCTION_BYTES)
      return FALSE;
    if (offset > file_bytes || length > file_bytes - offset)
      return FALSE;
    code->machine = header.e_machine;
    code->bytes = g_bytes_new(file + offset, length);
    return TRUE;
  }
  return FALSE;
}

static const GArray *
ensure_data_symbols(FwBinary *binary)
{
  if (!binary->data_symtab)
    binary->data_symtab = fw_binary_read_symbols(binary, FW_SYMBOLS_OF_DATA);
  return binary->data_symtab;
}

/* The symbol at @address, such as "main" or "table+0x10". NULL if there is none. */
static char *
name_address(FwBinary *binary, guint64 address, FwReference reference)
{
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);
  g_autofree char *readable = NULL;
  g_autofree char *name = NULL;

  if (reference == FW_REFERS_TO_DATA && (!entry || entry->address != address))
    entry = fw_symtab_before(ensure_data_symbols(binary), address);
  if (!entry || (entry->address != address && !fw_symtab_entry_contains(entry, address)))
    return NULL;
  readable = fw_readable_name(entry->name);
  name = g_utf8_make_valid(readable, -1);
  if (entry->address == address)
    return g_steal_pointer(&name);
  return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", name, address - entry->address);
}

/* Many instructions have the same target, and demangling is slow, so each is named once. */
static const char *
label_of(FwBinary *binary, const FwAssembly *assembly)
{
  gpointer key = GSIZE_TO_POINTER(assembly->target);
  gpointer label = NULL;

  if (!binary->labels)
    binary->labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  if (!g_hash_table_lookup_extended(binary->labels, key, NULL, &label)) {
    label = name_address(binary, assembly->target, assembly->reference);
    g_hash_table_insert(binary->labels, key, label);
  }
  return label;
}

static void
add_labels(FwBinary *binary, const FwMachineCode *code, FwCodeMap *map)
{
  gsize length;
  const guint8 *bytes = g_bytes_get_data(code->bytes, &length);
  guint32 offset = 0;

  while (offset < length) {
    FwAssembly assembly =
        binary->isa->disassemble(bytes + offset, length - offset, code->address + offset, NULL);
    gboolean stays_inside =
        assembly.reference == FW_REFERS_BY_JUMP && assembly.target - code->address < length;

    if (assembly.reference != FW_REFERS_TO_NOTHING && !stays_inside) {
      FwCodeLabel label = {
          .offset = offset,
          .name = fw_code_map_add_text(map, label_of(binary, &assembly)),
      };

      if (label.name != 0)
        g_array_append_val(map->labels, label);
    }
    offset += assembly.length;
  }
}

FwCodeMap *
fw_binary_map_code(FwBinary *binary, const FwMachineCode *code)
{
  FwCodeMap *map = fw_code_map_new();

  if (fw_binary_lines(binary))
    fw_lines_map(binary->lines, &binary->sites, code->address, g_bytes_get_size(code->bytes), map);
  if (binary->isa)
    add_labels(binary, code, map);
  return map;
}
