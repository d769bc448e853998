#include "analysis/summary/runtimes.h"

static const char *const remedies[FW_N_RUNTIMES] = {
    [FW_RUNTIME_PYTHON] = N_("Python’s own functions have no names. Record with --jit-names, or "
                             "start it with -X perf. Both need Python 3.12 or later."),
    [FW_RUNTIME_JAVA] = N_("Java’s methods have no names. Record with --jit-names. Or start it "
                           "with -XX:+PreserveFramePointer, and run “jcmd PID Compiler.perfmap” "
                           "while you record. Both need Java 17 or later."),
    [FW_RUNTIME_NODE] = N_("JavaScript’s functions have no names. Record with --jit-names, or "
                           "start Node with --perf-basic-prof."),
    [FW_RUNTIME_DOTNET] = N_(".NET’s methods have no names. Record with --jit-names, or start it "
                             "with DOTNET_PerfMapEnabled=1."),
};

void
fw_note_nameless_runtimes(const FwProfile *profile, GPtrArray *notes)
{
  gboolean has_run[FW_N_RUNTIMES] = {FALSE};

  for (guint32 id = 1; id < profile->n_dsos; id++) {
    if (profile->dsos[id].kind == FW_CODE_JIT)
      return;
    has_run[profile->dsos[id].runtime] = TRUE;
  }
  for (FwRuntime runtime = FW_RUNTIME_NONE + 1; runtime < FW_N_RUNTIMES; runtime++)
    if (has_run[runtime])
      g_ptr_array_add(notes, g_strdup(_(remedies[runtime])));
}
