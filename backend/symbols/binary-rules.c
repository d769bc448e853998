/* Says for a site how the unwinder gets to its caller. The binary's own tables come first. Without
 * them the instructions are read, and the unwinder checks where that leads. */
#include "isa/frames.h"
#include "symbols/binary-parts.h"
#include "symbols/binary.h"
#include "symbols/elf/elf-file.h"

/* The first instructions of a program or of the loader are shorter than this. */
#define ENTRY_BYTES 128
/* Without a symbol, only so much is surely a part of them. */
#define FIRST_CALL_BYTES 34
#define MAX_TRACED_BYTES (256 * 1024)

/* The bytes of the segment around a site. */
typedef struct {
  const guint8 *bytes;
  gsize length, at;
} Code;

static Code
find_code(const FwBinary *binary, guint64 address)
{
  gsize file_bytes = 0;
  const guint8 *file = (const guint8 *)elf_rawfile(binary->elf, &file_bytes);
  GElf_Phdr segment;

  for (int i = 0; file && gelf_getphdr(binary->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz &&
        segment.p_offset <= file_bytes && segment.p_filesz <= file_bytes - segment.p_offset)
      return (Code){.bytes = file + segment.p_offset,
                    .length = segment.p_filesz,
                    .at = address - segment.p_vaddr};
  return (Code){0};
}

static gboolean
starts_with(Code code, gsize at, const guint8 *pattern, gsize length)
{
  return length > 0 && at <= code.length && code.length - at >= length &&
         memcmp(code.bytes + at, pattern, length) == 0;
}

/* Signal handlers return to a few instructions that neither musl nor Go gives a rule. A caller's
 * site is one byte before its return address. */
FwRule *
fw_binary_find_signal_rule(const FwBinary *binary, guint64 address)
{
  const FwSignalFrame *frame = binary->isa ? binary->isa->signal_frame : NULL;
  Code code = find_code(binary, address);

  if (!frame || !frame->code ||
      !(starts_with(code, code.at, frame->code, frame->code_bytes) ||
        starts_with(code, code.at + 1, frame->code, frame->code_bytes)))
    return NULL;
  return fw_rule_new_for_signal(binary->isa);
}

static FwRule *
find_rule_in_tables(FwBinary *binary, const FwFrame *frame)
{
  gint64 frame_bytes;

  if (fw_binary_lines(binary)) {
    Dwarf_CFI *debug_frame = dwarf_getcfi(fw_lines_dwarf(binary->lines));
    FwRule *rule = fw_cfi_rule_from_table(debug_frame, frame->address);

    if (rule)
      return rule;
  }
  if (!binary->isa)
    return NULL;
  /* lld writes no rules for the entries of its PLT, which only jump. */
  if (g_str_has_suffix(frame->symbol->name, FW_PLT_SUFFIX))
    return fw_rule_new_for_frame_size(binary->isa, 0);
  if (binary->go && fw_go_table_frame_size(binary->go, frame->address, &frame_bytes))
    return fw_rule_new_for_frame_size(binary->isa, frame_bytes);
  return NULL;
}

/* NULL unless a symbol says where the site's function is entered. */
static const FwFrameMap *
ensure_frame_map(FwBinary *binary, guint64 address, Code code, guint32 *offset)
{
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address);
  FwFrameMap *map;

  if (!entry || !fw_symtab_entry_contains(entry, address) || entry->size > MAX_TRACED_BYTES ||
      address - entry->address > code.at || strstr(entry->name, ".cold"))
    return NULL;
  *offset = address - entry->address;
  map = g_hash_table_lookup(binary->frame_maps, entry);
  if (!map) {
    gsize start = code.at - *offset;

    map = fw_frame_map_new(binary->isa, code.bytes + start, MIN(entry->size, code.length - start));
    g_hash_table_insert(binary->frame_maps, (gpointer)entry, map);
  }
  return map;
}

/* Bytes that look like the end of a call may also be the start of an instruction. */
static void
infer_rule(FwBinary *binary, FwSite *site, Code code)
{
  guint32 offset;
  const FwFrameMap *map = ensure_frame_map(binary, site->frame.address, code, &offset);
  gboolean is_caller = site->call != FW_CALL_NONE;
  FwFrameShape shape;

  site->step = FW_STEP_IMPOSSIBLE;
  if (map && fw_frame_map_find(map, offset, &shape))
    site->step = FW_STEP_BY_RULE;
  else if (fw_frame_find_ahead(binary->isa, code.bytes, code.length, code.at + (is_caller ? 1 : 0),
                               is_caller, &shape))
    site->step = is_caller ? FW_STEP_BY_CALLERS_RULE : FW_STEP_BY_RULE;
  else if (is_caller && !map && fw_frame_find_behind(binary->isa, code.bytes, code.at, &shape))
    site->step = FW_STEP_BY_CALLERS_RULE;

  if (site->step != FW_STEP_IMPOSSIBLE)
    site->rule = fw_rule_new_for_shape(binary->isa, &shape);
  else if (is_caller && fw_code_ends_thread(binary->isa, code.bytes, code.length, code.at + 1))
    site->step = FW_STEP_NONE_NEEDED;
}

/* Go's rules do not mark where its stacks end, or where it changes to another stack. */
static void
describe_go_function(FwSite *site)
{
  static const struct {
    const char *name;
    FwUnwindStep step;
  } functions[] = {
      {.name = "goexit", .step = FW_STEP_NONE_NEEDED},
      {.name = "mstart", .step = FW_STEP_NONE_NEEDED},
      {.name = "rt0_go", .step = FW_STEP_NONE_NEEDED},
      {.name = "mcall", .step = FW_STEP_GO_SCHEDULER},
      {.name = "morestack", .step = FW_STEP_GO_SCHEDULER},
      {.name = "systemstack", .step = FW_STEP_GO_SWITCH},
      {.name = "asmcgocall", .step = FW_STEP_GO_SWITCH},
      {.name = "nanotime1", .step = FW_STEP_GO_CLOCK},
      {.name = "walltime", .step = FW_STEP_GO_CLOCK},
      {.name = "now", .step = FW_STEP_GO_CLOCK},
      /* Its callers in C are on another stack, which was not copied. */
      {.name = "cgocallback", .step = FW_STEP_IMPOSSIBLE},
  };
  g_autofree char *name = g_strdup(site->frame.symbol->name);
  const char *bare = strchr(name, '.') + 1;

  if (g_str_has_suffix(bare, ".abi0"))
    *strrchr(name, '.') = '\0';
  for (guint i = 0; i < G_N_ELEMENTS(functions); i++)
    if (strcmp(bare, functions[i].name) == 0)
      site->step = functions[i].step;
  /* The runtime makes it look as if the interrupted instruction had called these. */
  if (site->rule && (strcmp(bare, "asyncPreempt") == 0 || strcmp(bare, "sigpanic") == 0))
    site->rule->is_signal = TRUE;
}

static gboolean
is_entry(const FwBinary *binary, const FwSite *site, gboolean has_own_rule)
{
  static const char *const thread_starts[] = {"__clone", "clone", "make_fcontext", NULL};
  const char *name = site->frame.symbol->name;
  GElf_Ehdr header;

  if (has_own_rule)
    return strcmp(name, "make_fcontext") == 0;
  if (site->call != FW_CALL_NONE && g_strv_contains(thread_starts, name))
    return TRUE;
  if (!gelf_getehdr(binary->elf, &header) || header.e_entry == 0 ||
      site->frame.address - header.e_entry >= ENTRY_BYTES)
    return FALSE;
  if (g_str_has_prefix(binary->sites.dso.name, "ld") || strcmp(name, "_start") == 0)
    return TRUE;
  return !site->frame.symbol->is_named && site->frame.address - header.e_entry < FIRST_CALL_BYTES;
}

/* makecontext() gives a fiber the address of this function's start to return to. */
static gboolean
precedes_fiber_root(const FwBinary *binary, guint64 address)
{
  const FwSymtabEntry *entry = fw_symtab_before(binary->symtab, address + 1);

  if (entry && entry->address == address + 1)
    return strcmp(entry->name, "__start_context") == 0 ||
           strcmp(entry->name, "__startcontext") == 0;
  return g_str_has_prefix(binary->sites.dso.name, "libc.so") &&
         fw_cfi_function_start(binary->cfi, address + 1, NULL) == address + 1;
}

void
fw_binary_prepare_step(FwBinary *binary, FwSite *site)
{
  const FwIsa *isa = binary->isa;
  const char *name = site->frame.symbol->name;
  Code code = find_code(binary, site->frame.address);

  if (isa && code.bytes)
    site->call = isa->find_call(code.bytes, code.at + 1);
  if (site->call == FW_CALL_NONE && precedes_fiber_root(binary, site->frame.address))
    site->call = FW_CALL_OF_FIBER;
  if (!site->rule)
    site->rule = find_rule_in_tables(binary, &site->frame);

  if (is_entry(binary, site, site->rule != NULL)) {
    site->step = FW_STEP_NONE_NEEDED;
  } else if (site->rule) {
    site->step = site->rule->is_outermost ? FW_STEP_NONE_NEEDED : FW_STEP_BY_RULE;
  } else if (!isa || !isa->read_stack_effect || !code.bytes) {
    site->step = FW_STEP_BY_CALLERS_FRAME;
  } else {
    infer_rule(binary, site, code);
    /* A runtime's own stubs keep the frame pointer, as the code does that it generates. */
    if (binary->sites.dso.kind == FW_CODE_RUNTIME)
      site->step = FW_STEP_AS_JIT;
  }
  if (g_str_has_prefix(name, "runtime.") || g_str_has_prefix(name, "time.now"))
    describe_go_function(site);
}
