#include "records/stacks.h"

#include "symbols/unwind/unwind.h"

FwStacks *
fw_stacks_new(FwFileSource *file_source)
{
  FwStacks *stacks = g_new0(FwStacks, 1);

  stacks->leader = stacks;
  stacks->file_source = file_source;
  stacks->binaries = fw_binaries_new(file_source);
  stacks->jits = g_ptr_array_new_with_free_func((GDestroyNotify)fw_jit_free);
  stacks->kernel = fw_kernel_new();
  stacks->unknown_symbol.name = FW_UNKNOWN;
  stacks->unknown.frame.symbol = &stacks->unknown_symbol;
  stacks->truncated_symbol.name = FW_TRUNCATED;
  stacks->truncated.symbol = &stacks->truncated_symbol;
  return stacks;
}

FwStacks *
fw_stacks_new_follower(FwStacks *leader)
{
  return g_memdup2(leader, sizeof *leader);
}

void
fw_stacks_free(FwStacks *stacks)
{
  fw_binaries_free(stacks->binaries);
  fw_kernel_free(stacks->kernel);
  g_ptr_array_unref(stacks->jits);
  g_free(stacks);
}

void
fw_stacks_set_arch(FwStacks *stacks, const char *machine)
{
  stacks->arch_32 = fw_arch_find(machine, TRUE);
  stacks->arch_64 = fw_arch_find(machine, FALSE);
}

FwBinary *
fw_stacks_binary(FwStacks *stacks, const FwMapping *mapping)
{
  return mapping->file->binary ? mapping->file->binary
                               : fw_binaries_get(stacks->binaries, stacks->pid, mapping);
}

/* What a JIT's code is called changes without a record, so only the rest @is_lasting. */
static G_GNUC_NO_INLINE FwSite *
find_site(FwStacks *stacks, guint64 address, gboolean *is_lasting)
{
  const FwMapping *mapping = stacks->process ? fw_process_mapping(stacks->process, address) : NULL;
  FwBinary *binary = mapping ? fw_stacks_binary(stacks, mapping) : NULL;
  FwJit **jit;

  *is_lasting =
      !binary || fw_binary_dso(binary)->was_read || !fw_path_is_anonymous(mapping->file->path);
  if (*is_lasting)
    return binary ? fw_binary_site(binary, address - mapping->start + mapping->offset) : NULL;
  if (!*(jit = fw_process_jit(stacks->process)))
    g_ptr_array_add(stacks->jits, *jit = fw_jit_new(stacks->file_source, stacks->pid));
  return fw_jit_site(*jit, address, stacks->time) ?: fw_binary_site(binary, 0);
}

static G_GNUC_NO_INLINE FwSite *
find_known_site(FwStacks *stacks, guint64 address, gboolean *is_lasting)
{
  const FwMapping *mapping = stacks->process ? fw_process_mapping(stacks->process, address) : NULL;
  const FwBinary *binary = mapping ? mapping->file->binary : NULL;
  FwSite *site = binary && fw_binary_dso(binary)->was_read
                     ? fw_binary_known_site(binary, address - mapping->start + mapping->offset)
                     : NULL;

  *is_lasting = site || !mapping;
  stacks->has_missed |= !*is_lasting;
  return site;
}

static FwSite *
kernel_site(FwStacks *stacks, guint64 address)
{
  FwSite *site = stacks->leader == stacks ? fw_kernel_site(stacks->kernel, address)
                                          : fw_kernel_known_site(stacks->kernel, address);

  stacks->has_missed |= !site;
  return site;
}

static inline FwSite *
user_site(guint64 address, gpointer data)
{
  FwStacks *stacks = data;
  __auto_type recent = &stacks->recent[(address + stacks->layout) * 0x9e3779b97f4a7c15ULL >>
                                       (64 - FW_RECENT_SITES_BITS)];

  gboolean is_lasting;
  FwSite *site;

  if (G_LIKELY(recent->address == address && recent->layout == stacks->layout))
    return recent->site;
  site = (stacks->leader == stacks ? find_site : find_known_site)(stacks, address, &is_lasting);
  if (is_lasting)
    *recent = (__typeof__(*recent)){stacks->layout, address, site};
  return site;
}

static void
push(FwStacks *stacks, FwSite *site)
{
  stacks->sites[stacks->n_sites++] = site ? site : &stacks->leader->unknown;
}

static gboolean
is_libc(const FwFrame *frame)
{
  const FwDso *dso = frame->symbol->dso;

  return dso && (g_str_has_prefix(dso->name, "libc.so") || g_str_has_prefix(dso->name, "libc-2") ||
                 g_str_has_prefix(dso->name, "libpthread"));
}

/* Whether a chain of frame pointers may end at @last. Nothing marks a true end. But most C
 * libraries keep no frame pointers, so a whole chain stops where the library calls main() or a
 * thread. */
static gboolean
is_plausible_end(const FwStacks *stacks, const FwSite *last, guint depth)
{
  static const char *const starts[] = {"__libc_start_call_main", "__libc_start_main",
                                       "start_thread", "_start", NULL};

  if (last->is_entry || (last->rule && last->rule->is_outermost))
    return TRUE;
  if (last->frame.symbol->is_named)
    return g_strv_contains(starts, last->frame.symbol->name);
  return is_libc(&last->frame) && depth > 1 && !is_libc(&stacks->sites[stacks->n_sites - 2]->frame);
}

/* Returns whether the chain is known to be cut short. */
static gboolean
add_callchain(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw)
{
  guint limit = attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH;
  guint64 context = raw->in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
  FwCursor chain = raw->callchain;
  FwSite *last = NULL;
  guint depth = 0;

  while (chain.at < chain.end && stacks->n_sites < FW_MAX_FRAMES) {
    guint64 address = fw_cursor_u64(&chain);

    if (address >= (guint64)PERF_CONTEXT_MAX) {
      context = address;
      depth = 0;
    } else if (context == (guint64)PERF_CONTEXT_KERNEL) {
      push(stacks, kernel_site(stacks, address - (depth++ > 0)));
    } else if (context == (guint64)PERF_CONTEXT_USER) {
      FwSite *site = user_site(address - (depth > 0), stacks);

      /* Beyond the first address that is not code, the kernel followed plain data. */
      if (!site && depth > 0)
        return !last || !is_plausible_end(stacks, last, depth);
      push(stacks, site);
      last = site;
      depth++;
    }
  }
  if (last && is_plausible_end(stacks, last, depth))
    return FALSE;
  return stacks->n_sites >= MIN(limit, FW_MAX_FRAMES) || (last && last->has_file);
}

const FwArch *
fw_stacks_arch(const FwStacks *stacks, const FwRawSample *raw)
{
  return raw->regs_abi == PERF_SAMPLE_REGS_ABI_32 ? stacks->arch_32 : stacks->arch_64;
}

/* Returns whether the stack is cut short. */
static gboolean
add_snapshot(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw)
{
  const FwArch *arch = fw_stacks_arch(stacks, raw);
  FwSnapshot snapshot = {
      .isa = arch, .stack = raw->stack.at, .stack_bytes = raw->stack.end - raw->stack.at};
  gboolean is_complete;
  guint n;

  if (!arch || !fw_layout_register(attr, raw, arch->perf_ip, &snapshot.ip))
    return TRUE;
  /* A thread that the kernel runs for a process, such as an io_uring worker, has no user stack. */
  if (snapshot.ip == 0 && raw->in_kernel)
    return FALSE;
  for (guint reg = 0; reg < arch->n_registers; reg++)
    fw_layout_register(attr, raw, arch->perf_number[reg], &snapshot.regs[reg]);
  snapshot.stack_start = snapshot.regs[arch->sp];
  n = fw_unwind(&snapshot, user_site, stacks, stacks->sites + stacks->n_sites,
                FW_MAX_FRAMES - stacks->n_sites, &is_complete);
  stacks->n_sites += n;
  return !is_complete;
}

/* A precise event knows the instruction better than the interrupt that walked the stack. */
static void
set_leaf(FwStacks *stacks, const FwRawSample *raw)
{
  guint64 ip = raw->values.slot[FW_FIELD_IP] - raw->ip_is_after;
  FwSite *site = raw->in_guest    ? NULL
                 : raw->in_kernel ? kernel_site(stacks, ip)
                                  : user_site(ip, stacks);
  const FwDso *first = stacks->n_sites ? stacks->sites[0]->frame.symbol->dso : NULL;

  if (stacks->n_sites == 0 || (raw->in_kernel && !(first && first->is_kernel)))
    memmove(stacks->sites + 1, stacks->sites, stacks->n_sites++ * sizeof(FwSite *));
  stacks->sites[0] = site ? site : &stacks->leader->unknown;
}

void
fw_stacks_enter(FwStacks *stacks, FwMachine *machine, guint32 pid)
{
  stacks->pid = pid;
  stacks->process = fw_machine_process(machine, pid);
  stacks->layout = stacks->process ? fw_process_layout(stacks->process) : 0;
}

const FwSite *
fw_stacks_decode(FwStacks *stacks, guint64 address)
{
  FwSite *site = user_site(address, stacks);
  const FwMapping *mapping =
      site && site->has_file && !site->code ? fw_process_mapping(stacks->process, address) : NULL;

  if (mapping)
    fw_binary_decode(mapping->file->binary, address - mapping->start + mapping->offset, site);
  return site && site->code ? site : NULL;
}

void
fw_stacks_resolve(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw,
                  FwSample *sample)
{
  gboolean is_cut = FALSE;
  guint n = 0;

  stacks->n_sites = 0;
  stacks->has_missed = FALSE;
  stacks->time = raw->values.slot[FW_FIELD_TIME];
  if (!raw->in_guest) {
    is_cut = add_callchain(stacks, attr, raw);
    if (raw->regs.at && (attr->sample_type & PERF_SAMPLE_STACK_USER) &&
        (attr->exclude_callchain_user || !raw->callchain.at))
      is_cut |= add_snapshot(stacks, attr, raw);
  }
  if (raw->values.present & FW_BIT(IP))
    set_leaf(stacks, raw);
  for (guint i = 0; i < stacks->n_sites; i++) {
    FwSite *site = stacks->sites[i];

    if (G_UNLIKELY(site->n_inlined >= 2 * FW_MAX_FRAMES - n)) {
      is_cut = TRUE;
      break;
    }
    for (guint inner = 0; inner < site->n_inlined; inner++)
      stacks->frames[n++] = &site->inlined[inner];
    stacks->frames[n++] = &site->frame;
  }
  if (is_cut && n > 0)
    stacks->frames[n++] = &stacks->leader->truncated;
  sample->frames = stacks->frames;
  sample->n_frames = n;
}
