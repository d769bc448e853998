/* libFuzzer: the files in which a runtime names its code. An input is read both as a jitdump file
 * and as a perf map, and each function is then described at a few of its addresses. */
#include "records/jit/jitdump.h"
#include "records/jit/perf-map.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>

#define N_DESCRIBED_BYTES 8

static gboolean
describe(gpointer key, gpointer value, gpointer dump)
{
  const FwJitFunction *function = key;
  guint64 length = function->end - function->start;

  g_assert(function->start < function->end);
  for (guint64 i = 0; function->code_offset && i < MIN(length, N_DESCRIBED_BYTES); i++) {
    FwSite site = {.frame.address = function->end - 1 - i};

    fw_jitdump_describe(dump, function, &site);
    g_clear_pointer(&site.rule, fw_rule_free);
  }
  return FALSE;
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  FwJitdump dump = {.fd = memfd_create("input", MFD_CLOEXEC)};
  FwPerfMap map = {.fd = dump.fd};
  FwJitFunctions functions;
  FwSites texts;

  if (write(dump.fd, data, size) != (gssize)size)
    g_error("The input could not be written.");
  fw_jit_functions_init(&functions);
  fw_sites_init(&texts, "input", NULL, FALSE);
  fw_jitdump_read(&dump, G_MAXUINT64, &functions, &texts);
  fw_perf_map_read(&map, &functions, &texts);
  g_tree_foreach(functions.by_end, describe, &dump);

  fw_jitdump_close(&dump);
  fw_jit_functions_clear(&functions);
  fw_sites_clear(&texts);
  return 0;
}
