#include "protocol/bus.h"

#define ENTRY(code, name) [FW_ERROR_##code] = {FW_ERROR_##code, "org.flamewatch.Error." name}

static const GDBusErrorEntry errors[] = {
    ENTRY(FAILED, "Failed"),         ENTRY(INVALID, "Invalid"), ENTRY(FILTER, "Filter"),
    ENTRY(EVENT, "Event"),           ENTRY(TARGET, "Target"),   ENTRY(OUTPUT, "Output"),
    ENTRY(FORMAT, "Format"),         ENTRY(DENIED, "Denied"),   ENTRY(DISMISSED, "Dismissed"),
    ENTRY(UNANSWERED, "Unanswered"), ENTRY(LIMIT, "Limit"),     ENTRY(CANCELLED, "Cancelled"),
};

void
fw_bus_register_errors(void)
{
  static gsize quark;

  g_dbus_error_register_error_domain(g_quark_to_string(FW_ERROR), &quark, errors,
                                     G_N_ELEMENTS(errors));
}

const char *
fw_bus_error_name(FwError code)
{
  return errors[code].dbus_error_name;
}

FwError
fw_bus_error_code(const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS(errors); i++)
    if (strcmp(name, errors[i].dbus_error_name) == 0)
      return errors[i].error_code;
  return FW_ERROR_FAILED;
}

char *
fw_program_path(const char *name)
{
  g_autofree char *beside = fw_path_beside_program(name);
  g_autofree char *installed = g_build_filename(FW_LIBEXEC_FROM_BIN, name, NULL);

  return access(beside, X_OK) == 0 ? g_steal_pointer(&beside) : fw_path_beside_program(installed);
}

const char *
fw_dismissed_message(void)
{
  return _("The password prompt was dismissed, so nothing was recorded. Start again and "
           "authenticate, or record with --unprivileged.");
}
