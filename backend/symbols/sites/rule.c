#include "symbols/sites/rule.h"

FwRule *
fw_rule_new_for_shape(const FwIsa *isa, const FwFrameShape *shape)
{
  FwRule *rule = g_malloc(sizeof *rule + (isa->n_registers + 1) * sizeof(FwLocation));

  *rule = (FwRule){
      .cfa = {.reg = shape->is_from_fp ? isa->fp : isa->sp, .offset = shape->cfa_offset},
      .return_reg = isa->return_address,
      .n_saved = 1,
  };
  rule->saved[0] = (FwLocation){.reg = isa->return_address, .offset = -(gint64)isa->word_bytes};
  for (guint reg = 0; reg < isa->n_registers; reg++)
    if (shape->slots[reg] != 0)
      rule->saved[rule->n_saved++] = (FwLocation){.reg = reg, .offset = -shape->slots[reg]};
  return g_realloc(rule, sizeof *rule + rule->n_saved * sizeof(FwLocation));
}

FwRule *
fw_rule_new_for_frame_size(const FwIsa *isa, gint64 frame_bytes)
{
  if (!isa->calls_push_return_address)
    return NULL;
  return fw_rule_new_for_shape(isa, &(FwFrameShape){.cfa_offset = frame_bytes + isa->word_bytes});
}

FwRule *
fw_rule_new_for_signal(const FwIsa *isa)
{
  FwRule *rule = g_malloc(sizeof *rule + isa->n_registers * sizeof(FwLocation));

  *rule = (FwRule){
      .cfa.reg = isa->sp,
      .return_reg = isa->return_address,
      .is_signal = TRUE,
      .n_saved = isa->n_registers,
  };
  for (guint reg = 0; reg < isa->n_registers; reg++)
    rule->saved[reg] = (FwLocation){.reg = reg, .offset = isa->signal_frame->offsets[reg]};
  return rule;
}

void
fw_rule_free(FwRule *rule)
{
  g_free(rule->cfa.ops);
  for (guint i = 0; i < rule->n_saved; i++)
    g_free(rule->saved[i].ops);
  g_free(rule);
}
