/* The names of locks, and their filters. */
#include "analysis/waits/locks.h"

char *
fw_lock_name(const FwData *data, guint64 address)
{
  static const char *const insides[] = {"._M_", ".__data", ".__size", ".__align"};
  char *name = fw_data_name(data, address);

  for (guint i = 0; i < G_N_ELEMENTS(insides); i++) {
    char *inside = strstr(name, insides[i]);

    if (inside)
      *inside = '\0';
  }
  return name;
}

char *
fw_lock_describe(const FwLock *lock)
{
  if (!lock->has_address)
    return NULL;
  if (lock->is_variable)
    return g_strdup(lock->name);
  return g_strdup_printf("0x%" G_GINT64_MODIFIER "x%s%s", lock->low_address, lock->name ? " " : "",
                         lock->name ? lock->name : "");
}

static char *
place_clause(const FwProfile *profile, const FwLock *lock)
{
  GString *clause;

  if (!lock->has_address)
    return FW_HAS(profile->fields, FW_FIELD_ADDR) ? g_strdup("!(addr > 0)") : NULL;
  if (lock->is_variable && !lock->has_namesake)
    return fw_filter_clause("data_object", FW_OP_EQ, lock->name);
  clause = g_string_new(NULL);
  if (lock->pid >= 0)
    g_string_printf(clause, "pid == %" G_GINT64_FORMAT ", ", lock->pid);
  if (lock->low_address == lock->high_address)
    g_string_append_printf(clause, "addr == 0x%" G_GINT64_MODIFIER "x", lock->low_address);
  else
    g_string_append_printf(clause, "addr in 0x%" G_GINT64_MODIFIER "x..0x%" G_GINT64_MODIFIER "x",
                           lock->low_address, lock->high_address + 1);
  return g_string_free(clause, FALSE);
}

char *
fw_lock_clause(const FwProfile *profile, const FwLock *lock)
{
  g_autofree char *place = place_clause(profile, lock);
  g_autofree char *clause = fw_filter_join("wait_reason == lock", place);
  g_autofree char *code = NULL;

  if (!lock->has_address && lock->waiter.frame)
    code = fw_filter_clause("stack", FW_OP_EQ, fw_symbol_label(lock->waiter.frame->symbol));
  return fw_filter_join(clause, code);
}
