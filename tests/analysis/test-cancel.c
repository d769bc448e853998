/* Work that is cancelled at each moment at which it asks. It must end soundly, and must leave
 * nothing behind that changes the next result. */
#include "tests/support/support.h"

#include "analysis/tables/activity.h"
#include "session/session.h"
#include "tests/support/heap-session.h"
#include "tests/support/relay-session.h"
#include "tests/support/server-session.h"
#include "views/registry.h"

typedef struct {
  gint n_asked, n_allowed;
} Patience;

static gboolean
has_run_out(gpointer data)
{
  Patience *patience = data;

  return g_atomic_int_add(&patience->n_asked, 1) >= patience->n_allowed;
}

/* What the window does for a selection. Returns the cost of its call tree. */
static guint64
show(FwSelection *selection)
{
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){0});

  fw_activity_free(fw_activity_new(selection));
  for (const FwView *view = fw_views(); view->name; view++) {
    FwViewOptions options = {.layout.may_choose = TRUE};
    g_autoptr(FwSelection) chosen = NULL;
    G_GNUC_UNUSED g_autoptr(FwTable) table = NULL;

    if (fw_view_has_table(view) && fw_view_is_available(view, selection))
      chosen = fw_view_select(view, selection, &options, NULL);
    if (chosen)
      table = fw_view_make_table(view, chosen, &options, NULL);
  }
  if (selection->profile->fields & FW_BIT(ADDR)) {
    g_autoptr(FwBands) bands = fw_bands_new(selection);

    fw_heatmap_free(fw_heatmap_new(bands, (FwHeatOptions){0}, 800, 400));
  }
  return fw_tree_total(tree, 0).cost;
}

static void
cancel_at_each_moment(const char *path)
{
  g_autoptr(FwProfile) profile = fw_session_load(path, NULL, NULL);
  Patience patience = {0};
  const FwCancel cancel = {.is_cancelled = has_run_out, .data = &patience};

  do {
    g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
    g_autoptr(FwTree) later = NULL;

    patience = (Patience){.n_allowed = patience.n_allowed + 1};
    fw_cancel_swap(&cancel);
    g_assert_cmpuint(show(selection), <=, selection->cost);
    fw_cancel_swap(NULL);
    later = fw_tree_new(selection, (FwTreeOptions){0});
    g_assert_cmpuint(fw_tree_total(later, 0).cost, ==, selection->cost);
  } while (patience.n_asked > patience.n_allowed);
  g_assert_cmpint(patience.n_asked, >, 5);
}

static void
test_views(void)
{
  script_memory_session("memory", 5000);
  relay_crowded_session("waits", 6, 2500);
  heap_session("heap", FW_HEAP_EVERY_BLOCK);
  server_session("server");
  cancel_at_each_moment("memory");
  cancel_at_each_moment("waits");
  cancel_at_each_moment("heap");
  cancel_at_each_moment("server");
}

/* On several threads. Each asks at most once more in each pass. */
static void
test_selection(void)
{
  g_autoptr(FwFilter) filter = fw_filter_parse("ip & 1 || tid > 0", NULL, NULL);
  Patience patience = {.n_allowed = 20};
  const FwCancel cancel = {.is_cancelled = has_run_out, .data = &patience};
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(FwSelection) cancelled = NULL;

  script_memory_session("large", 200000);
  profile = fw_session_load("large", NULL, NULL);
  fw_cancel_swap(&cancel);
  cancelled = fw_selection_new(profile, filter, NULL);
  fw_cancel_swap(NULL);
  g_assert_cmpuint(cancelled->n_samples, ==, 0);
  g_assert_cmpint(patience.n_asked, <, 60);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/cancel/views", test_views);
  g_test_add_func("/cancel/selection", test_selection);
  return support_run(NULL);
}
