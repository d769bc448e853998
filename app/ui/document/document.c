#include "ui/document/document.h"

#include "analysis/calls/changes.h"
#include "base/output.h"

struct _FwDocument {
  GObject parent;

  char *path, *name;
  FwOrigin origin;
  GPtrArray *history; /* filters, as text */
  guint position;
  const FwEvent *event; /* NULL until the user chooses one */
  FwSelection *selection;
  GCancellable *selecting;
  FwSelection *baseline; /* or NULL */
  gboolean by_share;
};

G_DEFINE_FINAL_TYPE(FwDocument, fw_document, G_TYPE_OBJECT)

FwDocument *
fw_document_new(FwSelection *selection, const char *path, const char *name, FwOrigin origin)
{
  FwDocument *self = g_object_new(FW_TYPE_DOCUMENT, NULL);

  self->selection = fw_selection_ref(selection);
  self->path = g_strdup(path);
  self->name = g_strdup(name);
  self->origin = origin;
  return self;
}

const char *
fw_document_get_path(FwDocument *self)
{
  return self->path;
}

const char *
fw_document_get_name(FwDocument *self)
{
  return self->name;
}

FwOrigin
fw_document_get_origin(FwDocument *self)
{
  return self->origin;
}

void
fw_document_discard(FwDocument *self)
{
  if (self->origin != FW_ORIGIN_SAVED)
    fw_session_remove(self->path);
  self->origin = FW_ORIGIN_SAVED;
}

void
fw_document_set_saved(FwDocument *self, const char *path)
{
  if (strcmp(path, self->path) == 0)
    return;
  fw_document_discard(self);
  g_free(self->path);
  g_free(self->name);
  self->path = g_strdup(path);
  self->name = g_filename_display_basename(path);
}

FwSelection *
fw_document_get_selection(FwDocument *self)
{
  return self->selection;
}

const char *
fw_document_get_filter(FwDocument *self)
{
  return self->history->pdata[self->position];
}

typedef struct {
  FwProfile *profile;
  FwFilter *filter;
  const FwEvent *event;
  FwSelection *baseline;
  gboolean by_share;
} Query;

static gpointer
run_query(gpointer input, GCancellable *cancellable, GError **error)
{
  const Query *query = input;
  FwSelection *selection = fw_selection_new(query->profile, query->filter, query->event),
              *baseline = query->baseline;
  const FwEvent *event =
      baseline ? fw_comparable_event(baseline->profile, selection->event, NULL) : NULL;
  g_autoptr(FwSelection) before = NULL;

  if (event)
    fw_selection_compare(selection,
                         before = baseline->profile == query->profile
                                      ? fw_selection_of_events(baseline, event, NULL)
                                      : fw_selection_new(baseline->profile, query->filter, event),
                         query->by_share);
  return selection;
}

static void
on_selected(gpointer owner, gpointer selection, const GError *error)
{
  FwDocument *self = owner;

  fw_selection_unref(self->selection);
  self->selection = selection;
  g_signal_emit_by_name(self, "selection-changed");
}

static void
free_query(gpointer input)
{
  Query *query = input;

  fw_profile_unref(query->profile);
  fw_filter_free(query->filter);
  g_clear_pointer(&query->baseline, fw_selection_unref);
  g_free(query);
}

static void
select_again(FwDocument *self)
{
  static const FwWork work = {run_query, on_selected, free_query,
                              (GDestroyNotify)fw_selection_unref};
  Query query = {fw_profile_ref(self->selection->profile),
                 fw_filter_parse(fw_document_get_filter(self), NULL, NULL), self->event,
                 self->baseline ? fw_selection_ref(self->baseline) : NULL, self->by_share};

  fw_work_start(&self->selecting, &work, self, g_memdup2(&query, sizeof query));
  g_signal_emit_by_name(self, "filter-changed");
}

void
fw_document_set_event(FwDocument *self, const FwEvent *event)
{
  self->event = event;
  select_again(self);
}

void
fw_document_set_baseline(FwDocument *self, FwSelection *baseline)
{
  G_GNUC_UNUSED g_autoptr(FwSelection) old = self->baseline;

  self->baseline = baseline ? fw_selection_ref(baseline) : NULL;
  select_again(self);
}

void
fw_document_compare_shares(FwDocument *self, gboolean by_share)
{
  self->by_share = by_share;
  select_again(self);
}

gboolean
fw_document_set_filter(FwDocument *self, const char *text, gboolean amend, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, error);
  g_autofree char *printed = filter ? fw_filter_print(filter) : NULL;
  /* With its spaces, the printed form may be past the limit. */
  g_autoptr(FwFilter) again = printed ? fw_filter_parse(printed, NULL, error) : NULL;

  if (!again || strcmp(printed, fw_document_get_filter(self)) == 0)
    return again != NULL;
  self->position += !amend || self->position == 0;
  g_ptr_array_set_size(self->history, (int)self->position);
  g_ptr_array_add(self->history, g_steal_pointer(&printed));
  select_again(self);
  return TRUE;
}

static gboolean
is_superseded(const FwFilter *clause, const GPtrArray *added)
{
  g_autofree char *text = fw_filter_print(clause);

  for (guint i = 0; i < added->len; i++) {
    const FwFilter *other = added->pdata[i];
    g_autofree char *other_text = fw_filter_print(other);

    if (strcmp(text, other_text) == 0 || (clause->term && clause->term == other->term &&
                                          clause->op == FW_OP_IN && other->op == FW_OP_IN))
      return TRUE;
  }
  return FALSE;
}

/* The current clauses but for the one at @skipped and those that @added supersede; then @added. */
static gboolean
rewrite(FwDocument *self, guint skipped, GPtrArray *added, GError **error)
{
  g_autoptr(FwFilter) current = fw_filter_parse(fw_document_get_filter(self), NULL, NULL);
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(current);
  g_autofree char *text = NULL;

  for (guint i = clauses->len; i-- > 0;)
    if (i == skipped || is_superseded(clauses->pdata[i], added))
      g_ptr_array_remove_index(clauses, i);
  g_ptr_array_extend(clauses, added, NULL, NULL);
  text = fw_filter_print(&(FwFilter){FW_FILTER_CLAUSES, clauses});
  return fw_document_set_filter(self, text, FALSE, error);
}

gboolean
fw_document_narrow(FwDocument *self, const char *text, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, error);
  g_autoptr(GPtrArray) added = filter ? fw_filter_clauses(filter) : NULL;

  return added && rewrite(self, G_MAXUINT, added, error);
}

void
fw_document_remove_clause(FwDocument *self, guint index)
{
  g_autoptr(GPtrArray) none = g_ptr_array_new();

  rewrite(self, index, none, NULL);
}

gboolean
fw_document_can_go(FwDocument *self, int step)
{
  return self->position + step < self->history->len;
}

void
fw_document_go(FwDocument *self, int step)
{
  if (fw_document_can_go(self, step)) {
    self->position += step;
    select_again(self);
  }
}

typedef struct {
  FwDocument *document;
  FwRefreshFunc refresh;
  gboolean is_stale;
} Watch;

static void
refresh_if_stale(GtkWidget *view)
{
  Watch *watch = g_object_get_data(G_OBJECT(view), "fw-watch");

  if (watch->is_stale && gtk_widget_get_mapped(view)) {
    watch->is_stale = FALSE;
    watch->refresh(view, watch->document->selection);
  }
}

static void
mark_stale(GtkWidget *view)
{
  ((Watch *)g_object_get_data(G_OBJECT(view), "fw-watch"))->is_stale = TRUE;
  refresh_if_stale(view);
}

void
fw_document_watch(FwDocument *self, gpointer view, FwRefreshFunc refresh)
{
  g_object_set_data_full(view, "fw-document", g_object_ref(self), g_object_unref);
  g_object_set_data_full(view, "fw-watch", g_memdup2(&(Watch){self, refresh, TRUE}, sizeof(Watch)),
                         g_free);
  g_signal_connect_object(self, "selection-changed", G_CALLBACK(mark_stale), view,
                          G_CONNECT_SWAPPED);
  g_signal_connect_after(view, "map", G_CALLBACK(refresh_if_stale), NULL);
}

char *
fw_cache_folder(void)
{
  return g_build_filename(g_get_user_cache_dir(), "flamewatch", NULL);
}

char *
fw_cache_new_path(const char *prefix)
{
  g_autofree char *folder = fw_cache_folder();
  g_autofree char *unique = g_uuid_string_random();

  g_mkdir_with_parents(folder, 0700);
  return g_strdup_printf("%s/%s-%s.flamewatch", folder, prefix, unique);
}

static void
finalize(GObject *object)
{
  FwDocument *self = FW_DOCUMENT(object);

  fw_work_cancel(&self->selecting);
  fw_selection_unref(self->selection);
  g_clear_pointer(&self->baseline, fw_selection_unref);
  g_ptr_array_unref(self->history);
  g_free(self->path);
  g_free(self->name);
  G_OBJECT_CLASS(fw_document_parent_class)->finalize(object);
}

static void
fw_document_class_init(FwDocumentClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("filter-changed", FW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  g_signal_new("selection-changed", FW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void
fw_document_init(FwDocument *self)
{
  self->history = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(self->history, g_strdup(""));
}
