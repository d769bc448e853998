/* libFuzzer: the session loader, and the tables of what it accepts. */
#include "analysis/select/match.h"
#include "session/session.h"
#include "tests/fuzz/fuzz.h"
#include "views/registry.h"

static void
make_tables(FwSelection *selection)
{
  for (const FwView *view = fw_views(); view->name; view++) {
    if (fw_view_has_table(view) && fw_view_is_available(view, selection)) {
      G_GNUC_UNUSED g_autoptr(FwTable) table =
          fw_view_make_table(view, selection, &(FwViewOptions){.layout.may_choose = TRUE}, NULL);
    }
  }
}

/* A part looks its stacks up, where the whole reads them in order. */
static void
load_part(void)
{
  g_autoptr(FwFilter) filter = fw_filter_parse("!(ip & 1)", NULL, NULL);
  FwSessionPart part = {.match = fw_match_any_filter, .filter = filter, .filter_text = ""};
  g_autoptr(FwProfile) profile = fw_session_load_part("input", &part, NULL, NULL);
  g_autoptr(FwSelection) selection = profile ? fw_selection_new(profile, NULL, NULL) : NULL;

  if (selection)
    make_tables(selection);
}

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

    make_tables(selection);
    load_part();
  }
  return 0;
}
