#include "client/jit-names.h"

static const struct {
  const char *name, *value;
  gboolean is_list; /* of options, where the user's come later and so win */
} settings[] = {
    {.name = "PYTHONPERFSUPPORT", .value = "1"},
    {.name = "NODE_OPTIONS",
     .value = "--perf-basic-prof --interpreted-frames-native-stack",
     .is_list = TRUE},
    /* The first keeps a Java before 17 from refusing to start. */
    {.name = "JAVA_TOOL_OPTIONS",
     .value = "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
              "-XX:+PreserveFramePointer -XX:+DumpPerfMapAtExit",
     .is_list = TRUE},
    {.name = "DOTNET_PerfMapEnabled", .value = "1"},
    {.name = "DOTNET_EnableWriteXorExecute", .value = "0"},
};

void
fw_plan_ask_for_jit_names(FwPlan *plan)
{
  g_autoptr(GString) list = g_string_new(NULL);

  for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
    const char *name = settings[i].name;
    const char *planned = g_environ_getenv(plan->environment, name);
    const char *own = planned ? planned : g_getenv(name);
    g_autofree char *value = g_strjoin(" ", settings[i].value, own, NULL);

    if (own && (!settings[i].is_list || strstr(own, settings[i].value)))
      continue;
    plan->environment = g_environ_setenv(plan->environment, name, value, TRUE);
    g_string_append_printf(list, "%s%s=%s", list->len > 0 ? "; " : "", name, settings[i].value);
  }
  if (list->len > 0)
    fw_caveat_add(
        &plan->request->note,
        g_strdup_printf(_("For the names of generated code, the command got %s."), list->str));
}
