/* libFuzzer: the importer. What it accepts must load, with the samples that it counted. */
#include "import/import.h"
#include "session/session.h"
#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_auto(FwImportResult) result = {0};
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(GError) error = NULL;

  g_file_set_contents_full("input", (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                           0600, NULL);
  if (fw_import("input", "session", TRUE, &(FwImportOptions){0}, &result, &error)) {
    profile = fw_session_load("session", NULL, NULL);
    g_assert(profile);
    g_assert(profile->n_samples > 0 && profile->n_samples == result.counts.kept);
  } else {
    g_assert(error);
  }
  return 0;
}
