#include "symbols/unwind/unwind.h"

#include "symbols/unwind/expression.h"

static gboolean
recover(const FwLocation *saved, const FwSnapshot *snapshot, guint64 cfa, guint64 *value)
{
  guint64 address = cfa + saved->offset;
  gboolean is_value = FALSE;

  if (saved->ops && !fw_expression_evaluate(saved, snapshot, cfa, &address, &is_value))
    return FALSE;
  *value = address;
  return is_value || fw_snapshot_read(snapshot, address, value);
}

static gboolean
step_by_rule(FwSnapshot *snapshot, const FwRule *rule)
{
  guint64 *regs = snapshot->regs, sp = regs[snapshot->arch->sp];
  guint64 cfa = regs[rule->cfa.reg] + rule->cfa.offset;
  guint64 values[FW_MAX_REGISTERS], previous_ip = snapshot->ip;
  gboolean is_value;

  if (rule->cfa.ops && !fw_expression_evaluate(&rule->cfa, snapshot, 0, &cfa, &is_value))
    return FALSE;
  for (guint i = 0; i < rule->n_saved; i++) {
    const FwLocation *saved = &rule->saved[i];

    if (recover(saved, snapshot, cfa, &values[i]))
      continue;
    if (saved->reg == rule->return_reg && (saved->ops || cfa + saved->offset >= sp))
      return FALSE;
    /* An epilogue's rules still point at what it has popped, below the snapshot. */
    values[i] = regs[saved->reg];
  }
  regs[snapshot->arch->sp] = cfa;
  for (guint i = 0; i < rule->n_saved; i++)
    regs[rule->saved[i].reg] = values[i];
  snapshot->ip = regs[rule->return_reg] & snapshot->arch->code_mask;
  return cfa > sp || (cfa == sp && snapshot->ip != previous_ip) || rule->is_signal;
}

/* For code without rules, such as Go's and a JIT's. */
static gboolean
step_by_frame_pointer(FwSnapshot *snapshot)
{
  const FwArch *arch = snapshot->arch;
  guint64 *regs = snapshot->regs, fp = regs[arch->fp];

  if (fp < regs[arch->sp] || fp % arch->word_bytes != 0 ||
      !fw_snapshot_read(snapshot, fp + arch->word_bytes, &snapshot->ip) ||
      !fw_snapshot_read(snapshot, fp, &regs[arch->fp]))
    return FALSE;
  regs[arch->sp] = fp + 2ULL * arch->word_bytes;
  snapshot->ip &= arch->code_mask;
  return TRUE;
}

guint
fw_unwind(FwSnapshot *snapshot, FwSiteFunc find, gpointer data, FwSite **frames, guint max_frames,
          gboolean *is_complete)
{
  gboolean was_called = FALSE, by_frame_pointer = FALSE;
  guint n = 0;

  *is_complete = FALSE;
  while (n < max_frames) {
    /* A return address may belong to the next line or function; the call is just before it. */
    FwSite *site = find(snapshot->ip - was_called, data);

    if (!site)
      break;
    frames[n++] = site;
    if (site->is_entry || (site->rule ? site->rule->is_outermost
                                      : by_frame_pointer && site->has_file &&
                                            snapshot->regs[snapshot->arch->fp] == 0)) {
      *is_complete = TRUE;
      break;
    }
    by_frame_pointer = !site->rule;
    if (!(site->rule ? step_by_rule(snapshot, site->rule) : step_by_frame_pointer(snapshot)))
      break;
    was_called = !site->rule || !site->rule->is_signal;
  }
  return n;
}
