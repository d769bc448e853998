#include "protocol/bus.h"

#define ENTRY(code, name)                                                                          \
  [code] = {.error_code = (code), .dbus_error_name = "org.flamewatch.Error." name}

static const GDBusErrorEntry errors[] = {
    ENTRY(FW_ERROR_FAILED, "Failed"),       ENTRY(FW_ERROR_INVALID, "Invalid"),
    ENTRY(FW_ERROR_FILTER, "Filter"),       ENTRY(FW_ERROR_EVENT, "Event"),
    ENTRY(FW_ERROR_TARGET, "Target"),       ENTRY(FW_ERROR_OUTPUT, "Output"),
    ENTRY(FW_ERROR_FORMAT, "Format"),       ENTRY(FW_ERROR_DENIED, "Denied"),
    ENTRY(FW_ERROR_DISMISSED, "Dismissed"), ENTRY(FW_ERROR_UNANSWERED, "Unanswered"),
    ENTRY(FW_ERROR_LIMIT, "Limit"),         ENTRY(FW_ERROR_CANCELLED, "Cancelled"),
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

  if (access(beside, X_OK) == 0)
    return g_steal_pointer(&beside);
  return fw_path_beside_program(installed);
}

const char *
fw_dismissed_message(void)
{
  return _("The password prompt was dismissed, so nothing was recorded. Start again and "
           "authenticate, or record with --unprivileged.");
}
