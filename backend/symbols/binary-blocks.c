#include "symbols/binary-blocks.h"

#include "symbols/binary-parts.h"
#include "symbols/dwarf/receivers.h"
#include "symbols/elf/elf-file.h"

/* @name may also be that of its entry in the procedure linkage table. */
static gboolean
is_one_of(const char *name, const char *const *functions)
{
  for (; *functions; functions++) {
    gsize length = strlen(*functions);

    if (strncmp(name, *functions, length) == 0 &&
        (name[length] == '\0' || strcmp(name + length, FW_PLT_SUFFIX) == 0))
      return TRUE;
  }
  return FALSE;
}

static FwCalleeKind
classify_callee(guint64 address, gconstpointer data)
{
  static const char *const never_return[] = {
      "abort",       "exit",           "_exit", "__assert_fail", "__stack_chk_fail",
      "__cxa_throw", "_Unwind_Resume", NULL,
  };
  static const char *const return_argument[] = {
      "memset", "memcpy", "memmove", "strcpy", "__memset_chk", "__memcpy_chk", NULL,
  };
  const FwBinary *binary = data;
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);

  if (!entry || entry->address != address)
    return FW_CALLEE_UNKNOWN;
  if (is_one_of(entry->name, never_return))
    return FW_CALLEE_NEVER_RETURNS;
  return is_one_of(entry->name, return_argument) ? FW_CALLEE_RETURNS_ARGUMENT : FW_CALLEE_UNKNOWN;
}

/* Leaves @trail alone if the code at @address cannot be read. */
static void
follow_result(const FwBinary *binary, guint64 address, FwTrail *trail)
{
  gsize file_bytes = 0;
  const guint8 *file = (const guint8 *)elf_rawfile(binary->elf, &file_bytes);
  FwTrailCode code = {.classify = classify_callee, .data = binary};
  GElf_Phdr segment;

  if (!binary->isa || !file)
    return;
  for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz ||
        segment.p_offset >= file_bytes)
      continue;
    code.bytes = file + segment.p_offset;
    code.length = MIN(segment.p_filesz, file_bytes - segment.p_offset);
    code.address = segment.p_vaddr;
    fw_trail_follow(binary->isa, &code, address, trail);
    return;
  }
}

static const FwReceivers *
ensure_receivers(FwBinary *binary, const FwSite *site)
{
  FwReceivers *receivers = g_hash_table_lookup(binary->receivers, site);

  if (!receivers) {
    g_autofree FwTrail *trail = g_new0(FwTrail, 1);
    FwCall call = {
        .site = site,
        .trail = trail,
        .lines = fw_binary_lines(binary),
        .variables = fw_binary_variables(binary),
        .types = binary->types,
    };

    /* The site of a call is its last byte. */
    follow_result(binary, site->frame.address + 1, trail);
    receivers = fw_receivers_new(&call);
    g_hash_table_insert(binary->receivers, (gpointer)site, receivers);
  }
  return receivers;
}

gboolean
fw_binary_guess_type(FwBinary *binary, const FwSite *site, FwBlockGuess *guess)
{
  return site->has_file && fw_receivers_choose(ensure_receivers(binary, site), guess);
}

gboolean
fw_binary_passes_on(FwBinary *binary, const FwSite *site)
{
  return site->has_file && fw_receivers_pass_on(ensure_receivers(binary, site));
}
