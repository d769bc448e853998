/* libFuzzer: the session loader, and the tables of what it accepts. */
#include "analysis/views.h"
#include "session/session.h"
#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(GError) error = NULL;

  g_file_set_contents_full("input", (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                           0600, NULL);
  profile = fw_session_load("input", NULL, &error);
  g_assert(!profile != !error);
  if (profile) {
    g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);

    for (const FwNamedTable *named = fw_named_tables(); named->name; named++) {
      G_GNUC_UNUSED g_autoptr(FwTable) table =
          fw_profile_meets(profile, named->need) ? named->make(selection) : NULL;
    }
  }
  return 0;
}
