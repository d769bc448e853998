#include "ui/document/document.h"

#include "analysis/calls/changes.h"
#include "base/output.h"

/* Under these keys, a watching widget holds its Watch and a reference to the document. */
#define WATCH_KEY "fw-watch"
#define DOCUMENT_KEY "fw-document"

struct _FwDocument {
  GObject parent;

  char *path, *name;
  FwOrigin origin;
  FwPlan *own_command; /* or NULL */

  /* What the user has asked for. */
  GPtrArray *history;    /* of FwPlace; filters are in their printed form, and the first is empty */
  guint position;        /* of the current place in @history */
  guint n_moves;         /* counts the changes of place that the pages must follow */
  FwSelection *baseline; /* or NULL */
  gboolean by_share;
  const FwNeed *need; /* or NULL */
  FwTransforms *transforms;
  char *source_folder; /* or NULL */

  /* The latest result. It lags behind the request while a worker is selecting. */
  FwSelection *selection;
  GCancellable *selecting;
  gboolean is_selecting;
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

const FwPlan *
fw_document_get_own_command(FwDocument *self)
{
  return self->own_command;
}

void
fw_document_take_own_command(FwDocument *self, FwPlan *command)
{
  g_clear_pointer(&self->own_command, fw_plan_free);
  self->own_command = command;
}

void
fw_document_discard(FwDocument *self)
{
  if (self->origin == FW_ORIGIN_IMPORTED)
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

const FwPlace *
fw_document_get_place(FwDocument *self)
{
  return self->history->pdata[self->position];
}

const char *
fw_document_get_filter(FwDocument *self)
{
  return fw_document_get_place(self)->filter;
}

/* A copy of the request, for the worker. */
typedef struct {
  FwProfile *profile;
  FwFilter *filter;
  const FwEvent *event;
  const FwNeed *need;
  FwSelection *baseline;
  gboolean by_share;
  FwTransforms *transforms;
} Query;

/* The samples to compare with those of @event. NULL if the baseline has no such event. */
static FwSelection *
select_baseline(const Query *query, const FwEvent *event)
{
  FwSelection *baseline = query->baseline;
  const FwEvent *comparable = fw_comparable_event(baseline->profile, event, NULL);
  g_autoptr(FwFilter) translated = NULL;

  if (!comparable)
    return NULL;
  /* Within one session, the two sides differ by their filters, so the baseline keeps its own. */
  if (baseline->profile == query->profile)
    return fw_selection_of_events(baseline, comparable, NULL);
  translated = fw_baseline_translate(query->filter, query->profile, baseline->profile);
  return fw_selection_new(baseline->profile, translated, comparable);
}

/* Of the events that meet @need, the first that has matches, or else the first. The profile must
 * have one. */
static const FwEvent *
find_event_for(const FwNeed *need, const FwSelection *selection)
{
  const GPtrArray *events = selection->profile->events;
  const FwEvent *first = NULL;

  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];

    if (!need->is_in_event(event))
      continue;
    if (selection->matches[i] > 0)
      return event;
    if (!first)
      first = event;
  }
  return first;
}

static FwSelection *
select_samples(const Query *query)
{
  g_autoptr(FwSelection) selection = fw_selection_new(query->profile, query->filter, query->event);

  if (!query->need || query->need->is_in_event(selection->event))
    return g_steal_pointer(&selection);
  return fw_selection_new(query->profile, query->filter, find_event_for(query->need, selection));
}

static gpointer
run_query(gpointer input, GCancellable *cancellable, GError **error)
{
  const Query *query = input;
  FwSelection *selection = select_samples(query);

  fw_selection_transform(selection, query->transforms);
  if (query->baseline) {
    g_autoptr(FwSelection) before = select_baseline(query, selection->event);

    if (before) {
      fw_selection_transform(before, query->transforms);
      fw_selection_compare(selection, before, query->by_share);
    }
  }
  return selection;
}

static void
on_selected(gpointer owner, gpointer selection, const GError *error)
{
  FwDocument *self = owner;

  fw_selection_unref(self->selection);
  self->selection = selection;
  self->is_selecting = FALSE;
  g_signal_emit_by_name(self, "selection-changed");
}

static void
free_query(gpointer input)
{
  Query *query = input;

  fw_profile_unref(query->profile);
  fw_filter_free(query->filter);
  g_clear_pointer(&query->baseline, fw_selection_unref);
  fw_transforms_unref(query->transforms);
  g_free(query);
}

/* This cannot fail, because only text that was seen to parse enters the history. */
static FwFilter *
parse_current_filter(FwDocument *self)
{
  return fw_filter_parse(fw_document_get_filter(self), NULL, NULL);
}

static void
start_selecting(FwDocument *self)
{
  static const FwWork work = {
      .run = run_query,
      .ends_early = TRUE,
      .done = on_selected,
      .free_input = free_query,
      .free_result = (GDestroyNotify)fw_selection_unref,
  };
  Query *query = g_new(Query, 1);

  *query = (Query){
      .profile = fw_profile_ref(self->selection->profile),
      .filter = parse_current_filter(self),
      .event = fw_document_get_place(self)->event,
      .need = self->need,
      .baseline = self->baseline ? fw_selection_ref(self->baseline) : NULL,
      .by_share = self->by_share,
      .transforms = fw_transforms_ref(self->transforms),
  };
  self->is_selecting = TRUE;
  fw_work_start(&self->selecting, &work, self, query);
}

static void
select_again(FwDocument *self)
{
  start_selecting(self);
  g_signal_emit_by_name(self, "filter-changed");
}

void
fw_document_set_need(FwDocument *self, const FwNeed *need)
{
  const FwProfile *profile = self->selection->profile;

  if (need && !need->is_in_profile(profile))
    need = NULL;
  if (need == self->need)
    return;
  self->need = need;
  if (profile->events->len > 1)
    start_selecting(self);
}

/* Tells everyone that the place is no longer @before. */
static void
announce_step(FwDocument *self, const FwPlace *before, gboolean has_moved)
{
  const FwPlace *now = fw_document_get_place(self);

  if (now->event != before->event || strcmp(now->filter, before->filter) != 0)
    select_again(self);
  if (has_moved)
    self->n_moves++;
  g_signal_emit_by_name(self, "place-changed", has_moved);
}

/* With @amend, @place replaces the current step. */
static void
take_step(FwDocument *self, const FwPlace *place, gboolean amend, gboolean has_moved)
{
  g_autoptr(FwPlace) before = fw_place_copy(fw_document_get_place(self));
  FwPlace *step = fw_place_copy(place);

  /* The empty filter at the start of the history is never replaced. */
  if (!amend || self->position == 0)
    self->position++;
  /* As in a browser, a new step ends the way forward. */
  g_ptr_array_set_size(self->history, (int)self->position);
  g_ptr_array_add(self->history, step);
  announce_step(self, before, has_moved);
}

void
fw_document_set_event(FwDocument *self, const FwEvent *event)
{
  FwPlace place = {.event = event};

  if (self->need && !self->need->is_in_event(event))
    place.view = "flame";
  fw_document_go_to(self, &place, NULL);
}

void
fw_document_set_baseline(FwDocument *self, FwSelection *baseline)
{
  if (baseline)
    fw_selection_ref(baseline);
  g_clear_pointer(&self->baseline, fw_selection_unref);
  self->baseline = baseline;
  select_again(self);
}

const char *
fw_document_get_source_folder(FwDocument *self)
{
  return self->source_folder;
}

void
fw_document_set_source_folder(FwDocument *self, const char *folder)
{
  g_free(self->source_folder);
  self->source_folder = g_strdup(folder);
  select_again(self);
}

void
fw_document_compare_shares(FwDocument *self, gboolean by_share)
{
  self->by_share = by_share;
  select_again(self);
}

FwTransforms *
fw_document_get_transforms(FwDocument *self)
{
  return self->transforms;
}

void
fw_document_take_transforms(FwDocument *self, FwTransforms *transforms)
{
  fw_transforms_unref(self->transforms);
  self->transforms = transforms;
  start_selecting(self);
}

/* The printed form of the filter @text, which is known to parse. */
static char *
normalise_filter(const char *text, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, error);
  g_autoptr(FwFilter) reparsed = NULL;
  g_autofree char *printed = NULL;

  if (!filter)
    return NULL;
  printed = fw_filter_print(filter);
  /* Printing adds spaces, which may take the text past the limit on a filter's length. */
  reparsed = fw_filter_parse(printed, NULL, error);
  if (!reparsed)
    return NULL;
  return g_steal_pointer(&printed);
}

gboolean
fw_document_set_filter(FwDocument *self, const char *text, gboolean amend, GError **error)
{
  g_autofree char *printed = normalise_filter(text, error);
  FwPlace place = *fw_document_get_place(self);

  if (!printed)
    return FALSE;
  if (strcmp(printed, place.filter) == 0)
    return TRUE;
  place.filter = printed;
  place.is_link = FALSE;
  take_step(self, &place, amend, FALSE);
  return TRUE;
}

/* The current place, with the view and the subjects that @choice has. It borrows its texts. */
static FwPlace
apply_choice(FwDocument *self, const FwPlace *choice)
{
  FwPlace place = *fw_document_get_place(self);

  if (choice->view)
    place.view = choice->view;
  if (choice->object)
    place.object = choice->object;
  if (choice->sample) {
    place.sample = choice->sample;
    place.at_waker = choice->at_waker;
  }
  if (choice->function) {
    place.function = choice->function;
    place.path = choice->path;
    place.file = choice->file;
    place.line = choice->line;
    place.address = choice->address;
  }
  place.is_link = FALSE;
  return place;
}

static gboolean
is_current_place(FwDocument *self, const FwPlace *place)
{
  g_autoptr(GVariant) current = fw_place_to_variant(fw_document_get_place(self));
  g_autoptr(GVariant) other = fw_place_to_variant(place);

  return g_variant_equal(current, other);
}

gboolean
fw_document_go_to(FwDocument *self, const FwPlace *link, GError **error)
{
  FwPlace place = apply_choice(self, link);
  g_autofree char *printed = NULL;

  if (link->filter) {
    printed = normalise_filter(link->filter, error);
    if (!printed)
      return FALSE;
    place.filter = printed;
  }
  /* A function that was seen in a watchpoint's hits may have no samples of the user's event. */
  if (link->function && self->need && self->selection->profile->events->len > 1)
    place.event = self->selection->event;
  if (link->event)
    place.event = link->event;
  place.is_link = link->function || link->object || link->sample;

  if (is_current_place(self, &place)) {
    FwPlace *current = self->history->pdata[self->position];

    /* That is no step, but the user may have scrolled away from what the link shows. */
    current->is_link = place.is_link;
    announce_step(self, current, TRUE);
  } else {
    take_step(self, &place, FALSE, link->view || place.is_link);
  }
  return TRUE;
}

void
fw_document_note_place(FwDocument *self, const FwPlace *choice)
{
  FwPlace place = apply_choice(self, choice);
  FwPlace *before = self->history->pdata[self->position];

  if (is_current_place(self, &place))
    return;
  self->history->pdata[self->position] = fw_place_copy(&place);
  fw_place_free(before);
  g_signal_emit_by_name(self, "place-noted");
}

void
fw_document_note_event(FwDocument *self, const FwEvent *event)
{
  FwPlace *current = self->history->pdata[self->position];

  if (event == current->event)
    return;
  current->event = event;
  select_again(self);
}

static gboolean
set_clauses(FwDocument *self, GPtrArray *clauses, GError **error)
{
  FwFilter filter = {.kind = FW_FILTER_CLAUSES, .children = clauses};
  g_autofree char *text = fw_filter_print(&filter);

  return fw_document_set_filter(self, text, FALSE, error);
}

static gboolean
are_ranges_of_one_term(const FwFilter *a, const FwFilter *b)
{
  return a->term && a->term == b->term && a->op == FW_OP_IN && b->op == FW_OP_IN;
}

/* Whether one of @added repeats @clause, or is a new range for its term. */
static gboolean
is_superseded(const FwFilter *clause, const GPtrArray *added)
{
  g_autofree char *text = fw_filter_print(clause);

  for (guint i = 0; i < added->len; i++) {
    const FwFilter *other = added->pdata[i];
    g_autofree char *other_text = fw_filter_print(other);

    if (strcmp(text, other_text) == 0 || are_ranges_of_one_term(clause, other))
      return TRUE;
  }
  return FALSE;
}

gboolean
fw_document_narrow(FwDocument *self, const char *text, GError **error)
{
  g_autoptr(FwFilter) addition = fw_filter_parse(text, NULL, error);
  g_autoptr(FwFilter) current = parse_current_filter(self);
  g_autoptr(GPtrArray) existing = fw_filter_clauses(current);
  g_autoptr(GPtrArray) added = NULL;
  g_autoptr(GPtrArray) clauses = g_ptr_array_new();

  if (!addition)
    return FALSE;
  added = fw_filter_clauses(addition);
  for (guint i = 0; i < existing->len; i++) {
    if (!is_superseded(existing->pdata[i], added))
      g_ptr_array_add(clauses, existing->pdata[i]);
  }
  g_ptr_array_extend(clauses, added, NULL, NULL);
  return set_clauses(self, clauses, error);
}

gboolean
fw_document_pick(FwDocument *self, const char *text, FwPickMode mode, GError **error)
{
  g_autoptr(FwFilter) pick = fw_filter_parse(text, NULL, error);
  g_autoptr(FwFilter) current = parse_current_filter(self);
  g_autofree char *picked = NULL;

  if (!pick)
    return FALSE;
  picked = fw_filter_pick(current, pick, mode);
  return fw_document_set_filter(self, picked, FALSE, error);
}

void
fw_document_remove_clause(FwDocument *self, guint index)
{
  g_autoptr(FwFilter) current = parse_current_filter(self);
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(current);

  if (index < clauses->len)
    g_ptr_array_remove_index(clauses, index);
  set_clauses(self, clauses, NULL);
}

gboolean
fw_document_can_go(FwDocument *self, int step)
{
  gint64 position = (gint64)self->position + step;

  return position >= 0 && position < self->history->len;
}

void
fw_document_go(FwDocument *self, int step)
{
  const FwPlace *before = fw_document_get_place(self);

  if (!fw_document_can_go(self, step))
    return;
  self->position += step;
  announce_step(self, before, TRUE);
}

/* A widget that follows the selection. While it is out of sight it is only marked as stale, so that
 * a new filter costs nothing for the pages that the user is not looking at. */
typedef struct {
  FwDocument *document;
  FwRefreshFunc refresh;
  gboolean is_stale;

  /* If it follows the place too. */
  FwArriveFunc arrive;
  guint n_moves_seen;
  gboolean missed_choice;
} Watch;

/* A place is shown only once its samples are there, since its function may be in no others. */
static void
arrive_if_moved(GtkWidget *view)
{
  Watch *watch = g_object_get_data(G_OBJECT(view), WATCH_KEY);
  FwDocument *document = watch->document;
  g_autoptr(FwPlace) place = NULL;

  if (!watch->arrive || watch->is_stale || document->is_selecting || !gtk_widget_get_mapped(view))
    return;
  if (watch->n_moves_seen == document->n_moves && !watch->missed_choice)
    return;
  watch->n_moves_seen = document->n_moves;
  watch->missed_choice = FALSE;
  /* The view gets a copy, because it may note a choice while it arrives. */
  place = fw_place_copy(fw_document_get_place(document));
  watch->arrive(view, place);
}

/* A view that is in sight has made the choice itself. */
static void
on_place_noted(GtkWidget *view)
{
  Watch *watch = g_object_get_data(G_OBJECT(view), WATCH_KEY);

  if (!gtk_widget_get_mapped(view))
    watch->missed_choice = TRUE;
}

static void
refresh_if_stale(GtkWidget *view)
{
  Watch *watch = g_object_get_data(G_OBJECT(view), WATCH_KEY);

  /* A selection that is about to be replaced is not worth showing. */
  if (watch->is_stale && gtk_widget_get_mapped(view) && !watch->document->is_selecting) {
    watch->is_stale = FALSE;
    watch->refresh(view, watch->document->selection);
  }
  arrive_if_moved(view);
}

static void
mark_stale(GtkWidget *view)
{
  Watch *watch = g_object_get_data(G_OBJECT(view), WATCH_KEY);

  watch->is_stale = TRUE;
  refresh_if_stale(view);
}

void
fw_document_watch(FwDocument *self, gpointer view, FwRefreshFunc refresh)
{
  Watch *watch = g_new(Watch, 1);

  *watch = (Watch){.document = self, .refresh = refresh, .is_stale = TRUE};
  g_object_set_data_full(view, DOCUMENT_KEY, g_object_ref(self), g_object_unref);
  g_object_set_data_full(view, WATCH_KEY, watch, g_free);
  g_signal_connect_object(self, "selection-changed", G_CALLBACK(mark_stale), view,
                          G_CONNECT_SWAPPED);
  g_signal_connect_after(view, "map", G_CALLBACK(refresh_if_stale), NULL);
}

void
fw_document_follow(FwDocument *self, gpointer view, FwArriveFunc arrive)
{
  Watch *watch = g_object_get_data(view, WATCH_KEY);

  g_return_if_fail(watch != NULL);
  watch->arrive = arrive;
  /* This comes after the session has turned to the place's page, so the old page is left alone. */
  g_signal_connect_object(self, "place-changed", G_CALLBACK(arrive_if_moved), view,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object(self, "place-noted", G_CALLBACK(on_place_noted), view, G_CONNECT_SWAPPED);
}

static void
finalize(GObject *object)
{
  FwDocument *self = FW_DOCUMENT(object);

  fw_work_cancel(&self->selecting);
  fw_selection_unref(self->selection);
  g_clear_pointer(&self->baseline, fw_selection_unref);
  fw_transforms_unref(self->transforms);
  g_free(self->source_folder);
  g_ptr_array_unref(self->history);
  g_free(self->path);
  g_free(self->name);
  g_clear_pointer(&self->own_command, fw_plan_free);
  G_OBJECT_CLASS(fw_document_parent_class)->finalize(object);
}

static void
fw_document_class_init(FwDocumentClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("filter-changed", FW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  g_signal_new("place-changed", FW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  g_signal_new("place-noted", FW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("selection-changed", FW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void
fw_document_init(FwDocument *self)
{
  self->history = g_ptr_array_new_with_free_func((GDestroyNotify)fw_place_free);
  g_ptr_array_add(self->history, fw_place_copy(&(FwPlace){.filter = ""}));
}
