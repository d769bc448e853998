/* The pages that a session has in the window. A page is one widget, which shows one or more of the
 * registry's views.
 *
 * A row in pages.c is all that makes a page, and each of its views, a target of links
 * (common/place.h). The widget learns which function or object to show from fw_document_follow(),
 * and tells what the user chooses on it with fw_document_note_place(). */
#pragma once

#include "ui/document/document.h"
#include "views/view.h"

typedef struct {
  FwDocument *document;
  const char *output; /* what a recorded command printed, or NULL */
} FwPageContext;

typedef struct {
  const char *name;
  const char *title; /* untranslated */
  const char *icon;

  /* What the page needs in order to be the one that a session opens on; NULL if it never is. Of the
   * pages whose need is met, the last wins. @all is the session's selection without a filter. */
  gboolean (*need)(const FwSelection *all);
  gboolean needs_times; /* which imported sums do not have */

  GtkWidget *(*create)(const FwPageContext *context);

  /* The names of the views that it shows, and then NULL. A part that only links lead to, such as
   * "callers", is listed too. */
  const char *const *views;
  /* Optional. Brings one of those views to the front. */
  void (*show_view)(GtkWidget *widget, const char *view);
  /* Optional. Sets what the user has chosen on the page, so that its views are exported as seen. */
  void (*get_options)(GtkWidget *widget, FwViewOptions *options);
} FwPage;

/* From top to bottom. The last has a NULL name. */
const FwPage *fw_pages(void);

/* NULL if no page shows the view called @view. */
const FwPage *fw_page_of_view(const char *view);

/* The page called @name, or else the one that shows that view, or else NULL. */
const FwPage *fw_page_find(const char *name);

/* The keys that open the page, as a GtkShortcutTrigger spells them. They follow its position. */
const char *fw_page_get_shortcut(const FwPage *page);

/* The data that the page cannot do without, which is that of its first view; or NULL. */
const FwNeed *fw_page_get_need(const FwPage *page);

/* The page that a session opens on. */
const FwPage *fw_page_to_open(const FwSelection *all);
