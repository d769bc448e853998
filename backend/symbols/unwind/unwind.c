/* The cached unwinder.
 *
 * A general unwinder searches the binary's call frame information for every frame, and interprets
 * a small program that it finds there. That is too slow for every frame of every sample. But a
 * profile meets the same addresses again and again, so each address's site keeps the outcome as a
 * rule. A step is then one lookup of the site, one addition for the caller's stack pointer, and one
 * load for each saved register.
 *
 * A rule can be wrong, and a frame pointer can be plain data. So every step is checked: it must
 * lead to just after a call. Otherwise the stack is cut there.
 *
 * All reads stay inside the snapshot. Every step must move up the stack or reach another address,
 * except where the code changes stacks, and the caller's limit on frames ends whatever remains. The
 * cost is linear in the number of frames, and nothing is allocated. */
#include "symbols/unwind/unwind.h"

#include "symbols/unwind/expression.h"

/* The 32-bit vDSO's gate to the kernel saves three registers, of which the last is the frame
 * pointer.
 */
#define GATE_WORDS 3

typedef struct {
  FwSnapshot *snapshot;
  FwSiteFunc find;
  gpointer data;
  gboolean is_leaf;     /* the current frame has made no call */
  gboolean is_resumed;  /* the last step led to code that a signal had interrupted */
  gboolean is_doubtful; /* a caller may have been skipped */
} Walk;

/* Finds the value that a register had in the caller. */
static gboolean
recover(const FwLocation *saved, const FwSnapshot *snapshot, guint64 cfa, guint64 *value)
{
  guint64 result;
  gboolean is_value;

  if (!saved->ops)
    return fw_snapshot_read(snapshot, cfa + saved->offset, value);
  if (!fw_expression_evaluate(saved, snapshot, cfa, &result, &is_value))
    return FALSE;
  if (!is_value)
    return fw_snapshot_read(snapshot, result, value);
  *value = result;
  return TRUE;
}

/* In an epilogue, the rule still points at slots that have been popped. Those lie below the
 * snapshot, and their values are back in the registers. */
static gboolean
was_popped(const FwLocation *saved, guint64 cfa, guint64 sp)
{
  return !saved->ops && cfa + saved->offset < sp;
}

static gboolean
step_by_rule(FwSnapshot *snapshot, const FwRule *rule)
{
  guint64 *regs = snapshot->regs;
  guint64 sp = regs[snapshot->isa->sp];
  guint64 previous_ip = snapshot->ip;
  guint64 cfa = regs[rule->cfa.reg] + rule->cfa.offset;
  guint64 values[FW_MAX_REGISTERS];
  gboolean is_value;

  if (rule->cfa.ops && !fw_expression_evaluate(&rule->cfa, snapshot, 0, &cfa, &is_value))
    return FALSE;

  /* An expression may read any register, so none changes until all are recovered. */
  for (guint i = 0; i < rule->n_saved; i++) {
    const FwLocation *saved = &rule->saved[i];

    if (recover(saved, snapshot, cfa, &values[i]))
      continue;
    if (saved->reg == rule->return_reg && !was_popped(saved, cfa, sp))
      return FALSE;
    values[i] = regs[saved->reg];
  }
  regs[snapshot->isa->sp] = cfa;
  for (guint i = 0; i < rule->n_saved; i++)
    regs[rule->saved[i].reg] = values[i];
  snapshot->ip = regs[rule->return_reg] & snapshot->isa->code_mask;

  /* A signal handler may have a stack of its own, so the next frame can be anywhere. */
  if (cfa > sp || rule->is_signal)
    return TRUE;
  /* A function that keeps its return address in a register may use no stack at all. */
  return cfa == sp && snapshot->ip != previous_ip;
}

/* The frame pointer points at two words: the caller's frame pointer, and the return address. */
static gboolean
step_by_frame_pointer(FwSnapshot *snapshot)
{
  const FwIsa *isa = snapshot->isa;
  guint64 *regs = snapshot->regs;
  guint64 fp = regs[isa->fp];

  if (fp < regs[isa->sp] || fp % isa->word_bytes != 0)
    return FALSE;
  if (!fw_snapshot_read(snapshot, fp + isa->word_bytes, &snapshot->ip) ||
      !fw_snapshot_read(snapshot, fp, &regs[isa->fp]))
    return FALSE;
  regs[isa->sp] = fp + 2ULL * isa->word_bytes;
  snapshot->ip &= isa->code_mask;
  return TRUE;
}

/* For a function that has put @words on the stack, and has left its frame pointer alone. */
static gboolean
step_over_words(FwSnapshot *snapshot, guint words)
{
  guint64 *sp = &snapshot->regs[snapshot->isa->sp];

  *sp += (words + 1ULL) * snapshot->isa->word_bytes;
  return fw_snapshot_read(snapshot, *sp - snapshot->isa->word_bytes, &snapshot->ip);
}

/* The site that a step has led to, or NULL if no function could return there. A return address may
 * belong to the next line or function, and the call is just before it. */
static inline FwSite *
find_caller(const Walk *walk)
{
  FwSite *site = walk->find(walk->snapshot->ip - 1, walk->data);

  if (G_LIKELY(!site || site->call != FW_CALL_NONE))
    return site;
  return site->step == FW_STEP_NONE_NEEDED || (site->rule && site->rule->is_signal) ? site : NULL;
}

static inline FwSite *
follow_rule(const Walk *walk, const FwRule *rule)
{
  if (!step_by_rule(walk->snapshot, rule))
    return NULL;
  /* Code that a signal interrupted made no call, so its address is exact. */
  return rule->is_signal ? walk->find(walk->snapshot->ip, walk->data) : find_caller(walk);
}

static FwSite *
follow_frame_pointer(const Walk *walk)
{
  return step_by_frame_pointer(walk->snapshot) ? find_caller(walk) : NULL;
}

/* Keeps the step to @caller, or takes it back if that is NULL. */
static FwSite *
keep_or_undo(const Walk *walk, const FwSnapshot *before, FwSite *caller)
{
  if (!caller)
    *walk->snapshot = *before;
  return caller;
}

/* A stub of a few instructions has at most the one word that aligns the stack for its call. That is
 * either the frame pointer or nothing. */
static FwSite *
leave_stub(const Walk *walk)
{
  const FwSnapshot before = *walk->snapshot;
  const FwIsa *isa = before.isa;

  if (!isa->calls_push_return_address || before.regs[isa->fp] == before.regs[isa->sp])
    return follow_frame_pointer(walk);
  for (guint words = walk->is_leaf ? 0 : 1; words <= 1; words++) {
    FwSite *caller = step_over_words(walk->snapshot, words) ? find_caller(walk) : NULL;

    if (keep_or_undo(walk, &before, caller && caller->call != FW_CALL_UNKNOWN ? caller : NULL))
      return caller;
  }
  return follow_frame_pointer(walk);
}

/* Loads the registers from a signal's context, if one lies @shift bytes above its usual place. */
static gboolean
restore_context(FwSnapshot *snapshot, guint shift)
{
  const FwIsa *isa = snapshot->isa;
  const FwSignalFrame *frame = isa->signal_frame;
  guint64 base = snapshot->regs[isa->sp] + shift, sp, second_sp;

  if (!frame || frame->code || !fw_snapshot_read(snapshot, base + frame->offsets[isa->sp], &sp) ||
      !fw_snapshot_read(snapshot, base + frame->second_sp_offset, &second_sp) || sp != second_sp ||
      sp <= base)
    return FALSE;
  for (guint reg = 0; reg < isa->n_registers; reg++)
    fw_snapshot_read(snapshot, base + frame->offsets[reg], &snapshot->regs[reg]);
  snapshot->ip = snapshot->regs[isa->return_address];
  return TRUE;
}

static FwSite *
leave_gate(Walk *walk)
{
  FwSnapshot *snapshot = walk->snapshot;
  const FwSnapshot before = *snapshot;

  if (!walk->is_leaf && before.isa->signal_frame &&
      (restore_context(snapshot, 0) ||
       restore_context(snapshot, before.isa->signal_frame->siginfo_shift))) {
    walk->is_resumed = TRUE;
    return walk->find(snapshot->ip, walk->data);
  }
  for (guint words = 0; walk->is_leaf && words <= GATE_WORDS; words++) {
    FwSite *caller = step_over_words(snapshot, words) ? find_caller(walk) : NULL;

    if (!keep_or_undo(walk, &before, caller && caller->call == FW_CALL_OF_GATE ? caller : NULL))
      continue;
    if (words == GATE_WORDS)
      fw_snapshot_read(snapshot, before.regs[before.isa->sp], &snapshot->regs[before.isa->fp]);
    return caller;
  }
  walk->is_doubtful = TRUE;
  return follow_frame_pointer(walk);
}

static FwSite *
leave_jit_code(const Walk *walk, const FwSite *site)
{
  const FwSnapshot before = *walk->snapshot;
  FwSite *caller = site->rule ? follow_rule(walk, site->rule) : NULL;

  return keep_or_undo(walk, &before, caller) ? caller : follow_frame_pointer(walk);
}

/* Goes on where the goroutine stopped, as Go's own tracebacks do. */
static FwSite *
resume_goroutine(const Walk *walk)
{
  FwSnapshot *snapshot = walk->snapshot;

  snapshot->ip = snapshot->second.ip;
  snapshot->regs[snapshot->isa->sp] = snapshot->second.sp;
  snapshot->second.ip = 0;
  return walk->find(snapshot->ip, walk->data);
}

static FwSite *
leave_go_switch(const Walk *walk, const FwSite *site)
{
  if (walk->snapshot->second.ip != 0)
    return resume_goroutine(walk);
  return walk->is_leaf && site->rule ? follow_rule(walk, site->rule) : NULL;
}

/* It calls the vDSO on the system's stack, and its frame pointer stays in the goroutine's. */
static FwSite *
leave_go_clock(const Walk *walk, const FwSite *site)
{
  FwSnapshot *snapshot = walk->snapshot;
  const FwIsa *isa = snapshot->isa;

  if (snapshot->second.n_bytes == 0 || snapshot->second.ip != 0)
    return site->rule ? follow_rule(walk, site->rule) : NULL;
  snapshot->regs[isa->sp] = snapshot->regs[isa->fp];
  return follow_frame_pointer(walk);
}

static G_GNUC_NO_INLINE FwSite *
take_unusual_step(Walk *walk, const FwSite *site)
{
  switch (site->step) {
  case FW_STEP_UNCHECKED:
    walk->is_doubtful = TRUE;
    return follow_frame_pointer(walk);
  case FW_STEP_BY_CALLERS_FRAME:
    return walk->is_leaf ? NULL : follow_frame_pointer(walk);
  case FW_STEP_BY_CALLERS_RULE:
    return walk->is_leaf ? NULL : follow_rule(walk, site->rule);
  case FW_STEP_AS_JIT:
    return leave_jit_code(walk, site);
  case FW_STEP_AS_STUB:
    return leave_stub(walk);
  case FW_STEP_AS_GATE:
    return leave_gate(walk);
  case FW_STEP_GO_SWITCH:
  case FW_STEP_GO_SCHEDULER:
    return leave_go_switch(walk, site);
  case FW_STEP_GO_CLOCK:
    return leave_go_clock(walk, site);
  default:
    return NULL;
  }
}

/* Go's scheduler runs for no goroutine, on a stack that starts anew each time. */
static gboolean
is_outermost(const Walk *walk, const FwSite *site)
{
  if (site->step == FW_STEP_GO_SCHEDULER)
    return !walk->is_leaf && walk->snapshot->second.ip == 0;
  return site->step == FW_STEP_NONE_NEEDED;
}

guint
fw_unwind(FwSnapshot *snapshot, FwSiteFunc find, gpointer data, FwSite **frames, guint max_frames,
          gboolean *is_complete)
{
  Walk walk = {.snapshot = snapshot, .find = find, .data = data, .is_leaf = TRUE};
  FwSite *site = find(snapshot->ip, data);
  guint n_frames = 0;

  *is_complete = FALSE;
  while (site && n_frames < max_frames) {
    const FwSite *callee = site;
    gboolean is_fiber_root = G_UNLIKELY(site->call == FW_CALL_OF_FIBER) && !walk.is_leaf;
    FwSite *root = is_fiber_root ? find(snapshot->ip, data) : NULL;

    frames[n_frames++] = root ? root : site;
    if (G_LIKELY(site->step == FW_STEP_BY_RULE && !root)) {
      site = follow_rule(&walk, site->rule);
    } else if (root || is_outermost(&walk, site)) {
      *is_complete = !walk.is_doubtful;
      break;
    } else {
      site = take_unusual_step(&walk, site);
    }
    walk.is_leaf = walk.is_resumed || (callee->rule && callee->rule->is_signal);
    walk.is_resumed = FALSE;
  }
  return n_frames;
}
