#include "symbols/sites/rule.h"

FwRule *
fw_rule_new_for_frame_size(const FwIsa *isa, gint64 frame_bytes)
{
  gint64 word_bytes = isa->word_bytes;
  FwRule *rule;

  if (!isa->calls_push_return_address)
    return NULL;
  rule = g_malloc(sizeof *rule + sizeof(FwLocation));
  *rule = (FwRule){
      .cfa = {.reg = isa->sp, .offset = frame_bytes + word_bytes},
      .return_reg = isa->return_address,
      .n_saved = 1,
  };
  rule->saved[0] = (FwLocation){.reg = isa->return_address, .offset = -word_bytes};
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
