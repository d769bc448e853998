/* A stack is put together from up to three sources: the call chain that the kernel walked, the user
 * frames that are unwound from a snapshot, and the sample's own address for the leaf. Each address
 * becomes a site, and each site becomes its frames, with the inlined ones first.
 *
 * Finding a user address's site takes a search of the process's mappings and a lookup in the
 * binary. That would be most of the cost of a frame, so a direct-mapped cache stands in front of
 * it. Its key includes the id of the process's mappings. An entry therefore never has to be
 * invalidated, and a forked child uses the entries of its parent. */
#include "records/stacks.h"

#include "model/second-stack.h"
#include "records/skid.h"
#include "symbols/unwind/unwind.h"

/* 2^64 divided by the golden ratio. Multiplying by it mixes a key into the top bits. */
#define FIBONACCI_MULTIPLIER 0x9e3779b97f4a7c15ULL

FwStacks *
fw_stacks_new(FwFileSource *file_source)
{
  FwStacks *stacks = g_new0(FwStacks, 1);

  stacks->owner = stacks;
  stacks->file_source = file_source;
  stacks->binaries = fw_binaries_new(file_source);
  stacks->jits = g_ptr_array_new_with_free_func((GDestroyNotify)fw_jit_free);
  stacks->kernel = fw_kernel_new();
  stacks->unknown_symbol.name = FW_UNKNOWN;
  stacks->unknown.frame.symbol = &stacks->unknown_symbol;
  stacks->uncertain_symbol.name = FW_UNCERTAIN;
  stacks->uncertain.frame.symbol = &stacks->uncertain_symbol;
  stacks->truncated_symbol.name = FW_TRUNCATED;
  stacks->truncated.symbol = &stacks->truncated_symbol;
  fw_own_work_init(&stacks->own_work);
  return stacks;
}

FwStacks *
fw_stacks_new_reader(FwStacks *owner)
{
  /* The copy's `owner` still points to the original, and its cache starts warm. */
  return g_memdup2(owner, sizeof *owner);
}

void
fw_stacks_free(FwStacks *stacks)
{
  fw_binaries_free(stacks->binaries);
  fw_kernel_free(stacks->kernel);
  g_ptr_array_unref(stacks->jits);
  g_free(stacks);
}

static gboolean
is_reader(const FwStacks *stacks)
{
  return stacks->owner != stacks;
}

void
fw_stacks_set_arch(FwStacks *stacks, const char *machine)
{
  stacks->isa_32 = fw_isa_find(machine, TRUE);
  stacks->isa_64 = fw_isa_find(machine, FALSE);
}

const FwIsa *
fw_stacks_isa(const FwStacks *stacks, const FwRawSample *raw)
{
  return raw->regs_abi == PERF_SAMPLE_REGS_ABI_32 ? stacks->isa_32 : stacks->isa_64;
}

void
fw_stacks_enter(FwStacks *stacks, FwMachine *machine, guint32 pid)
{
  fw_stacks_enter_process(stacks, pid, fw_machine_process(machine, pid));
}

FwBinary *
fw_stacks_binary(FwStacks *stacks, const FwMapping *mapping)
{
  if (mapping->file->binary &&
      !fw_binaries_should_retry(stacks->binaries, stacks->pid, mapping->file, stacks->time))
    return mapping->file->binary;
  return fw_binaries_get(stacks->binaries, stacks->pid, mapping);
}

GPtrArray *
fw_stacks_name_late(FwStacks *stacks)
{
  GPtrArray *renamed = g_ptr_array_new();

  for (guint i = 0; i < stacks->jits->len; i++)
    fw_jit_name_late(stacks->jits->pdata[i], renamed);
  return renamed;
}

static guint64
file_offset(const FwMapping *mapping, guint64 address)
{
  return address - mapping->start + mapping->offset;
}

/* The names of a JIT's code change without a record, so they are not cached. Nor is a binary that
 * may yet be found. */
static FwSite *
find_or_add_site(FwStacks *stacks, const FwMapping *mapping, guint64 address, gboolean *may_cache)
{
  FwBinary *binary = fw_stacks_binary(stacks, mapping);
  gboolean was_read = fw_binary_dso(binary)->was_read;

  fw_own_work_see_binary(&stacks->own_work, fw_binary_dso(binary));
  if (!was_read && fw_path_is_anonymous(mapping->file->path)) {
    FwJitSource source = {.files = stacks->file_source,
                          .all = stacks->jits,
                          .pid = stacks->pid,
                          .time = stacks->time};

    *may_cache = FALSE;
    return fw_process_jit_site(stacks->process, source, binary, address);
  }
  *may_cache = was_read || !stacks->file_source->depends_on_process;
  return fw_binary_site(binary, file_offset(mapping, address));
}

static FwSite *
find_known_site(FwStacks *stacks, const FwMapping *mapping, guint64 address, gboolean *may_cache)
{
  const FwBinary *binary = mapping->file->binary;
  FwSite *site = NULL;

  if (binary && fw_binary_dso(binary)->was_read)
    site = fw_binary_known_site(binary, file_offset(mapping, address));
  if (!site) {
    stacks->has_missed = TRUE;
    *may_cache = FALSE;
  }
  return site;
}

/* This stays out of line, so that a hit in the cache runs only a few instructions. */
static G_GNUC_NO_INLINE FwSite *
find_uncached_site(FwStacks *stacks, guint64 address, FwCachedSite *entry)
{
  const FwMapping *mapping = stacks->process ? fw_process_mapping(stacks->process, address) : NULL;
  gboolean may_cache = TRUE;
  FwSite *site;

  if (!mapping)
    site = NULL;
  else if (is_reader(stacks))
    site = find_known_site(stacks, mapping, address, &may_cache);
  else
    site = find_or_add_site(stacks, mapping, address, &may_cache);
  if (may_cache)
    *entry = (FwCachedSite){.mappings_id = stacks->mappings_id, .address = address, .site = site};
  return site;
}

/* An FwSiteFunc. */
static inline FwSite *
user_site(guint64 address, gpointer data)
{
  FwStacks *stacks = data;
  guint64 hash = (address + stacks->mappings_id) * FIBONACCI_MULTIPLIER;
  FwCachedSite *entry = &stacks->cache[hash >> (64 - FW_SITE_CACHE_BITS)];

  if (G_LIKELY(entry->address == address && entry->mappings_id == stacks->mappings_id))
    return entry->site;
  return find_uncached_site(stacks, address, entry);
}

static FwSite *
kernel_site(FwStacks *stacks, guint64 address)
{
  FwSite *site;

  if (!is_reader(stacks))
    return fw_kernel_site(stacks->kernel, address);
  site = fw_kernel_known_site(stacks->kernel, address);
  if (!site)
    stacks->has_missed = TRUE;
  return site;
}

static FwSite *
site_or_unknown(FwStacks *stacks, FwSite *site)
{
  return site ? site : &stacks->owner->unknown;
}

static void
push(FwStacks *stacks, FwSite *site)
{
  /* A large program has more sites than the cache holds, and expand_sites() soon reads this one. */
  __builtin_prefetch(site);
  stacks->sites[stacks->n_sites++] = site_or_unknown(stacks, site);
}

static gboolean
is_libc(const FwSite *site)
{
  const FwDso *dso = site->frame.symbol->dso;

  return dso && fw_dso_is_libc(dso);
}

/* Whether a chain of frame pointers may end at @last, the outermost of @depth user frames. Nothing
 * marks a true end. But most C libraries keep no frame pointers, so a whole chain stops where the
 * library calls main() or a thread's function. */
static gboolean
is_plausible_end(const FwStacks *stacks, const FwSite *last, guint depth)
{
  static const char *const starts[] = {
      "__libc_start_call_main", "__libc_start_main", "start_thread", "_start", NULL,
  };

  if (!last)
    return FALSE;
  if (last->step == FW_STEP_NONE_NEEDED || last->call == FW_CALL_OF_FIBER)
    return TRUE;
  if (last->frame.symbol->is_named)
    return g_strv_contains(starts, last->frame.symbol->name);
  /* In a stripped C library, look for a nameless function that calls out of the library. */
  return is_libc(last) && depth > 1 && !is_libc(stacks->sites[stacks->n_sites - 2]);
}

/* Returns whether the chain is known to be cut short. */
static gboolean
add_callchain(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw)
{
  guint kernel_limit = attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH;
  guint64 context = raw->in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
  FwCursor chain = raw->callchain;
  FwSite *last_user_site = NULL;
  guint depth = 0; /* in this context */

  while (chain.at < chain.end && stacks->n_sites < FW_MAX_FRAMES) {
    guint64 entry = fw_cursor_u64(&chain);
    /* After the first of a context, entries are return addresses. The call is just before one. */
    guint64 address = depth > 0 ? entry - 1 : entry;

    if (entry == FW_CONTEXT_DEFERRED)
      return TRUE;
    if (entry >= (guint64)PERF_CONTEXT_MAX) {
      context = entry;
      depth = 0;
    } else if (context == (guint64)PERF_CONTEXT_KERNEL) {
      push(stacks, kernel_site(stacks, address));
      depth++;
    } else if (context == (guint64)PERF_CONTEXT_USER) {
      FwSite *site = user_site(address, stacks);

      /* From the first return address that is not code, the kernel was following plain data. */
      if (!site && depth > 0)
        return !is_plausible_end(stacks, last_user_site, depth);
      push(stacks, site);
      last_user_site = site;
      depth++;
    }
  }
  if (is_plausible_end(stacks, last_user_site, depth))
    return FALSE;
  if (stacks->n_sites >= MIN(kernel_limit, FW_MAX_FRAMES))
    return TRUE;
  /* Without the binary, a true end could not have been recognised. */
  return last_user_site && last_user_site->has_file;
}

/* The CPU has listed the calls that have not returned, each as its source and its target. A chain
 * has at most the running function of that. Returns whether the stack is cut short. */
static gboolean
add_branches(FwStacks *stacks, const FwRawSample *raw)
{
  FwCursor branches = raw->calls;
  FwSite *last = NULL;
  guint n_kernel_sites = 0;

  while (n_kernel_sites < stacks->n_sites && stacks->sites[n_kernel_sites]->frame.symbol->dso &&
         stacks->sites[n_kernel_sites]->frame.symbol->dso->is_kernel)
    n_kernel_sites++;
  stacks->n_sites = MIN(stacks->n_sites, n_kernel_sites + 1);
  while (fw_cursor_left(&branches) > 0 && stacks->n_sites + 1 < FW_MAX_FRAMES) {
    guint64 source = fw_cursor_u64(&branches);
    guint64 target = fw_cursor_u64(&branches);

    fw_cursor_take(&branches, 1, sizeof(guint64)); /* the flags */
    if (stacks->n_sites == n_kernel_sites)
      push(stacks, user_site(target, stacks));
    last = user_site(source, stacks);
    push(stacks, last);
  }
  return !is_plausible_end(stacks, last, stacks->n_sites);
}

/* Whether the user frames are to be unwound here, because the call chain does not have them. */
static gboolean
needs_unwinding(const struct perf_event_attr *attr, const FwRawSample *raw)
{
  if (!raw->regs.at || !(attr->sample_type & PERF_SAMPLE_STACK_USER))
    return FALSE;
  return attr->exclude_callchain_user || !raw->callchain.at;
}

/* The name of the function that the call at @address leads to; empty if the code does not say. */
static const char *
find_callee(FwStacks *stacks, guint64 address)
{
  FwSite *call = user_site(address, stacks);
  const FwMapping *mapping;

  if (!call || !call->has_file)
    return "";
  if (call->callee)
    return call->callee;
  if (is_reader(stacks)) {
    stacks->has_missed = TRUE;
    return "";
  }
  mapping = fw_process_mapping(stacks->process, address);
  fw_binary_find_callee(mapping->file->binary, file_offset(mapping, address), call);
  return call->callee;
}

/* With mixed registers, the first step may take any word on the stack for its return address. That
 * is believed only if the instruction before it calls the very function that the step left. */
static gboolean
has_doubtful_caller(FwStacks *stacks, FwSnapshot snapshot)
{
  FwSite *leaf;
  gboolean is_complete;

  if (!snapshot.isa->find_call_target)
    return FALSE;
  if (fw_unwind(&snapshot, user_site, stacks, &leaf, 1, &is_complete) == 0 || is_complete)
    return FALSE;
  return !fw_skid_is_callee(leaf, find_callee(stacks, snapshot.ip - 1));
}

static void
split_off_second_stack(FwSnapshot *snapshot)
{
  struct fw_second_stack second;

  if (snapshot->stack_bytes < sizeof second)
    return;
  memcpy(&second, snapshot->stack + snapshot->stack_bytes - sizeof second, sizeof second);
  if (second.mark != FW_SECOND_STACK_MARK || second.n_bytes > snapshot->stack_bytes - sizeof second)
    return;
  snapshot->stack_bytes -= sizeof second + second.n_bytes;
  snapshot->second.bytes = snapshot->stack + snapshot->stack_bytes;
  snapshot->second.n_bytes = second.n_bytes;
  snapshot->second.start = second.start;
  snapshot->second.ip = second.ip;
  snapshot->second.sp = second.sp;
}

/* Returns whether the stack is cut short. */
static gboolean
add_snapshot(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw)
{
  const FwIsa *isa = fw_stacks_isa(stacks, raw);
  FwSnapshot snapshot = {
      .isa = isa,
      .stack = raw->stack.at,
      .stack_bytes = raw->stack.end - raw->stack.at,
  };
  gboolean is_complete;

  if (!isa || !fw_layout_register(attr, raw, isa->perf_ip, &snapshot.ip))
    return TRUE;
  /* A thread that the kernel runs for a process, such as an io_uring worker, has no user stack. */
  if (snapshot.ip == 0 && raw->in_kernel)
    return FALSE;
  for (guint reg = 0; reg < isa->n_registers; reg++)
    fw_layout_register(attr, raw, isa->perf_number[reg], &snapshot.regs[reg]);
  snapshot.stack_start = snapshot.regs[isa->sp];
  split_off_second_stack(&snapshot);
  if (raw->regs_may_be_mixed && snapshot.ip == raw->values.slot[FW_FIELD_IP])
    stacks->has_doubtful_caller = has_doubtful_caller(stacks, snapshot);
  stacks->n_sites += fw_unwind(&snapshot, user_site, stacks, stacks->sites + stacks->n_sites,
                               FW_MAX_FRAMES - stacks->n_sites, &is_complete);
  return !is_complete;
}

static gboolean
is_past_cause(const FwStacks *stacks, const FwRawSample *raw)
{
  gboolean traps_before_access = stacks->isa_64 && stacks->isa_64->traps_before_access;

  return raw->ip_is_after || (raw->ip_is_trap && !traps_before_access);
}

static FwSite *
find_leaf(FwStacks *stacks, const FwRawSample *raw)
{
  guint64 ip = raw->values.slot[FW_FIELD_IP];

  if (raw->in_guest)
    return NULL;
  if (raw->access_ip)
    return user_site(raw->access_ip, stacks);
  if (is_past_cause(stacks, raw))
    ip--;
  return raw->in_kernel ? kernel_site(stacks, ip) : user_site(ip, stacks);
}

/* Whether the stack so far starts with a frame for the sampled code. A sample in the kernel may
 * have only user frames. */
static gboolean
has_leaf(const FwStacks *stacks, const FwRawSample *raw)
{
  const FwDso *dso;

  if (stacks->n_sites == 0)
    return FALSE;
  if (!raw->in_kernel)
    return TRUE;
  dso = stacks->sites[0]->frame.symbol->dso;
  return dso && dso->is_kernel;
}

/* The sample's own address replaces the first frame, because a watchpoint's hit and a decoded
 * access belong to an earlier instruction of the same function. */
static void
set_leaf(FwStacks *stacks, const FwRawSample *raw)
{
  FwSite *leaf = site_or_unknown(stacks, find_leaf(stacks, raw));

  if (raw->is_precise && stacks->n_sites > 0) {
    FwSkiddedStack stack = {
        .sites = stacks->sites,
        .n_sites = stacks->n_sites,
        .has_doubtful_caller = stacks->has_doubtful_caller,
    };

    stacks->n_sites = fw_skid_join(&stack, leaf, &stacks->owner->uncertain);
    return;
  }
  if (!has_leaf(stacks, raw)) {
    memmove(stacks->sites + 1, stacks->sites, stacks->n_sites * sizeof(FwSite *));
    stacks->n_sites++;
  }
  stacks->sites[0] = leaf;
}

/* Returns whether the stack is still cut short. */
static gboolean
separate_own_work(FwStacks *stacks, gboolean was_in_probes_page, gboolean is_cut)
{
  FwOwnWork *own = &stacks->owner->own_work;
  FwSiteStack stack = {
      .sites = stacks->sites,
      .n_sites = stacks->n_sites,
      .is_cut = is_cut,
      .was_in_probes_page = was_in_probes_page,
  };

  fw_own_work_separate(own, &stack);
  stacks->n_sites = stack.n_sites;
  return stack.is_cut;
}

/* Turns the sites into frames, and returns how many. */
static guint
expand_sites(FwStacks *stacks, gboolean is_cut)
{
  guint n_frames = 0;

  for (guint i = 0; i < stacks->n_sites; i++) {
    FwSite *site = stacks->sites[i];

    if (G_UNLIKELY(site->n_inlined >= FW_MAX_FRAMES_WITH_INLINED - n_frames)) {
      is_cut = TRUE;
      break;
    }
    for (guint inner = 0; inner < site->n_inlined; inner++)
      stacks->frames[n_frames++] = &site->inlined[inner];
    stacks->frames[n_frames++] = &site->frame;
  }
  if (is_cut && n_frames > 0)
    stacks->frames[n_frames++] = &stacks->owner->truncated;
  return n_frames;
}

void
fw_stacks_resolve(FwStacks *stacks, const struct perf_event_attr *attr, const FwRawSample *raw,
                  FwSample *sample)
{
  gboolean is_cut = FALSE;
  gboolean was_in_probes_page;

  stacks->n_sites = 0;
  stacks->has_missed = FALSE;
  stacks->has_doubtful_caller = FALSE;
  stacks->time = raw->values.slot[FW_FIELD_TIME];
  /* Nothing is known of a virtual machine's code. */
  if (!raw->in_guest) {
    is_cut = add_callchain(stacks, attr, raw);
    if (fw_cursor_left(&raw->calls) > 0)
      is_cut = add_branches(stacks, raw);
    else if (needs_unwinding(attr, raw) && add_snapshot(stacks, attr, raw))
      is_cut = TRUE;
  }
  /* Its registers then lead back to the program, and its own address must not replace that. */
  was_in_probes_page = stacks->owner->own_work.has_uprobes && raw->replaced_ip &&
                       fw_own_work_is_probes_page(user_site(raw->replaced_ip, stacks));
  if (FW_HAS(raw->values.present, FW_FIELD_IP) && !was_in_probes_page)
    set_leaf(stacks, raw);
  is_cut = separate_own_work(stacks, was_in_probes_page, is_cut);
  sample->n_frames = expand_sites(stacks, is_cut);
  sample->frames = stacks->frames;
}

void
fw_stacks_resolve_returns(FwStacks *stacks, const guint64 *return_addresses, guint depth,
                          guint64 time, FwSample *sample)
{
  FwSite *last = NULL;
  gboolean is_cut;

  stacks->n_sites = 0;
  stacks->time = time;
  for (guint i = 0; i < MIN(depth, FW_MAX_FRAMES); i++) {
    last = user_site(return_addresses[i] - 1, stacks);
    push(stacks, last);
  }
  /* Without the binary, a true end could not have been recognised. */
  is_cut = depth > FW_MAX_FRAMES || !last ||
           (last->has_file && !is_plausible_end(stacks, last, stacks->n_sites));
  is_cut = separate_own_work(stacks, FALSE, is_cut);
  sample->n_frames = expand_sites(stacks, is_cut);
  if (sample->n_frames == 0)
    stacks->frames[sample->n_frames++] = &stacks->owner->truncated;
  sample->frames = stacks->frames;
}

void
fw_stacks_blame_access(FwStacks *stacks, const FwRawSample *raw, FwSample *sample)
{
  const FwSite *interrupted =
      site_or_unknown(stacks, user_site(raw->values.slot[FW_FIELD_IP], stacks));
  guint n_replaced = interrupted->n_inlined + 1;
  guint n_callers = sample->n_frames - n_replaced;
  guint n_frames;

  if (fw_own_work_has_sample(&stacks->own_work, sample))
    return;
  stacks->n_sites = 0;
  push(stacks, find_leaf(stacks, raw));
  n_frames = expand_sites(stacks, FALSE);
  if (n_replaced > sample->n_frames || n_frames + n_callers > FW_MAX_FRAMES_WITH_INLINED) {
    sample->frames = NULL;
    return;
  }
  memcpy(stacks->frames + n_frames, sample->frames + n_replaced, n_callers * sizeof(FwFrame *));
  sample->frames = stacks->frames;
  sample->n_frames = n_frames + n_callers;
}

const FwSite *
fw_stacks_decode(FwStacks *stacks, guint64 address)
{
  FwSite *site = user_site(address, stacks);

  if (!site || !site->has_file)
    return NULL;
  if (!site->code) {
    const FwMapping *mapping = fw_process_mapping(stacks->process, address);

    fw_binary_decode(mapping->file->binary, file_offset(mapping, address), site);
  }
  return site;
}
