#include "analysis/select/time-use.h"

#include "base/text.h"

FwTimeUse
fw_time_uses_main(const guint64 costs[FW_N_TIME_USES])
{
  FwTimeUse costliest = FW_USE_RUNNING;

  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++)
    if (costs[use] > costs[costliest])
      costliest = use;
  return costliest;
}

char *
fw_time_use_describe(FwTimeUse use, guint64 cost, guint64 whole)
{
  g_autofree char *share = fw_format_share(cost, whole);

  return g_strdup_printf("%s %s", fw_time_use_title(use), share);
}

char *
fw_time_uses_describe(const guint64 costs[FW_N_TIME_USES])
{
  g_autoptr(GString) text = g_string_new(NULL);
  guint64 unlisted[FW_N_TIME_USES];
  guint64 whole = 0;

  memcpy(unlisted, costs, sizeof unlisted);
  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++)
    whole += costs[use];
  for (guint n_parts = 0; n_parts < FW_N_TIME_USES; n_parts++) {
    FwTimeUse use = fw_time_uses_main(unlisted);
    g_autofree char *part = fw_time_use_describe(use, costs[use], whole);

    if (unlisted[use] == 0)
      break;
    g_string_append_printf(text, "%s%s", n_parts > 0 ? ", " : "", part);
    unlisted[use] = 0;
  }
  return text->len > 0 ? g_strdup(text->str) : NULL;
}
