/* The cached unwinder.
 *
 * A general unwinder searches the binary's call frame information for every frame, and interprets
 * a small program that it finds there. That is too slow for every frame of every sample. But a
 * profile meets the same addresses again and again, so each address's site keeps the outcome as a
 * rule. A step is then one lookup of the site, one addition for the caller's stack pointer, and one
 * load for each saved register. Code that has no rule is followed by its frame pointer.
 *
 * All reads stay inside the snapshot. Every step must move up the stack or reach another address,
 * except out of a signal handler, and the caller's limit on frames ends whatever remains. The cost
 * is linear in the number of frames, and nothing is allocated. */
#include "symbols/unwind/unwind.h"

#include "symbols/unwind/expression.h"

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

static gboolean
is_outermost(const FwSite *site, const FwSnapshot *snapshot, gboolean came_by_frame_pointer)
{
  if (site->is_entry)
    return TRUE;
  if (site->rule)
    return site->rule->is_outermost;
  /* A chain of frame pointers ends with 0. Outside such a chain, the register may be plain data. */
  return came_by_frame_pointer && site->has_file && snapshot->regs[snapshot->isa->fp] == 0;
}

guint
fw_unwind(FwSnapshot *snapshot, FwSiteFunc find, gpointer data, FwSite **frames, guint max_frames,
          gboolean *is_complete)
{
  gboolean came_by_frame_pointer = FALSE;
  guint64 address = snapshot->ip;
  guint n_frames = 0;

  *is_complete = FALSE;
  while (n_frames < max_frames) {
    FwSite *site = find(address, data);
    gboolean has_caller;

    if (!site)
      break;
    frames[n_frames++] = site;
    if (is_outermost(site, snapshot, came_by_frame_pointer)) {
      *is_complete = TRUE;
      break;
    }

    came_by_frame_pointer = !site->rule;
    if (site->rule)
      has_caller = step_by_rule(snapshot, site->rule);
    else
      has_caller = step_by_frame_pointer(snapshot);
    if (!has_caller)
      break;

    /* A return address may belong to the next line or function, and the call is just before it.
     * Code that a signal interrupted made no call, so its address is exact. */
    if (site->rule && site->rule->is_signal)
      address = snapshot->ip;
    else
      address = snapshot->ip - 1;
  }
  return n_frames;
}
