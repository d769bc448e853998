/* An open session, and what is selected in it: the user's place (common/place.h), which has
 * the filter and the event, and the history of places.
 *
 * It emits "filter-changed" at once, and "selection-changed" when the samples have been picked. It
 * emits "place-changed" at once for each step in the history, forwards or back. That
 * signal's argument is FALSE for a new step that changes only the filter or the event. */
#pragma once

#include "analysis/select/selection.h"
#include "client/plan.h"
#include "filter/pick.h"
#include "ui/common/place.h"
#include "ui/common/ui.h"
#include "views/needs.h"

#define FW_TYPE_DOCUMENT (fw_document_get_type())
G_DECLARE_FINAL_TYPE(FwDocument, fw_document, FW, DOCUMENT, GObject)

typedef enum {
  FW_ORIGIN_SAVED,
  FW_ORIGIN_RECORDED, /* a run, which stays in the cache for a while */
  FW_ORIGIN_IMPORTED, /* in the cache until it is closed, since it can be made again */
} FwOrigin;

/* @selection is the first one, which has no filter. @name is what the user sees. */
FwDocument *fw_document_new(FwSelection *selection, const char *path, const char *name,
                            FwOrigin origin);

const char *fw_document_get_path(FwDocument *self);
const char *fw_document_get_name(FwDocument *self);
FwOrigin fw_document_get_origin(FwDocument *self);

/* The command that the user has just recorded in this window, or NULL. Only this one may be run
 * again without being shown first: the command in a file is anyone's text, whatever its origin. */
const FwPlan *fw_document_get_own_command(FwDocument *self);
void fw_document_take_own_command(FwDocument *self, FwPlan *command);

/* Tells the document that it was saved as @path. An import's copy in the cache is removed. */
void fw_document_set_saved(FwDocument *self, const char *path);
/* Removes its file, if that is an import's. */
void fw_document_discard(FwDocument *self);

FwSelection *fw_document_get_selection(FwDocument *self);
/* If the page in sight cannot show @event, the user is taken to its flame graph. */
void fw_document_set_event(FwDocument *self, const FwEvent *event);

/* Says what the page in sight needs of an event, or NULL. For as long as the user's event lacks
 * that, the selection is of one that has it. So the filter bar and the time strip always describe
 * the samples that the page shows. */
void fw_document_set_need(FwDocument *self, const FwNeed *need);

/* Sets what each selection is compared with; NULL ends the comparison. A baseline from this session
 * keeps its own filter, and one from another session follows the document's filter. */
void fw_document_set_baseline(FwDocument *self, FwSelection *baseline);
void fw_document_compare_shares(FwDocument *self, gboolean by_share);

/* What is done to the stacks of each selection, and of its baseline. NULL is the empty list. */
FwTransforms *fw_document_get_transforms(FwDocument *self);
void fw_document_take_transforms(FwDocument *self, FwTransforms *transforms);

/* Where this session's moved source files are, or NULL. Setting it refreshes every view. */
const char *fw_document_get_source_folder(FwDocument *self);
void fw_document_set_source_folder(FwDocument *self, const char *folder);

const char *fw_document_get_filter(FwDocument *self);
/* With @amend, it takes the place of the last step in the history. */
gboolean fw_document_set_filter(FwDocument *self, const char *text, gboolean amend, GError **error);
/* Adds clauses. A range takes the place of an earlier range of the same term. */
gboolean fw_document_narrow(FwDocument *self, const char *text, GError **error);
/* Changes the filter for something that was clicked, whose own filter is @text. */
gboolean fw_document_pick(FwDocument *self, const char *text, FwPickMode mode, GError **error);
void fw_document_remove_clause(FwDocument *self, guint index);

/* Where the user is. Its filter is never NULL. It is valid until the place changes. */
const FwPlace *fw_document_get_place(FwDocument *self);

/* Takes a step to @place, keeping what that leaves out. Only a bad filter makes it fail. Widgets
 * call fw_go_to(), which needs no document and reports the error. */
gboolean fw_document_go_to(FwDocument *self, const FwPlace *place, GError **error);

/* For a page to say what the user has chosen on it: a function, an object, or another of its views.
 * This takes no step, and ignores the filter and the event. Back will return to that choice, and
 * other pages learn of it when they come into sight. Do not call it for a choice that the page made
 * by itself, such as the first row of a new table. */
void fw_document_note_place(FwDocument *self, const FwPlace *choice);

/* The same for an event that the user has turned to by choosing one of its samples. */
void fw_document_note_event(FwDocument *self, const FwEvent *event);

/* These move in the history of places. @step is -1 for back, or 1 for forward. */
gboolean fw_document_can_go(FwDocument *self, int step);
void fw_document_go(FwDocument *self, int step);

/* Calls @refresh whenever @view is in sight and has not yet seen the current selection. */
typedef void (*FwRefreshFunc)(gpointer view, FwSelection *selection);
void fw_document_watch(FwDocument *self, gpointer view, FwRefreshFunc refresh);

/* Calls @arrive whenever @view is in sight and has not yet seen the current place: after a link,
 * after Back or Forward, and after a choice on another page. @view must already be watching.
 *
 * If the selection is new too, the view's `refresh` is called first. So the view may still be
 * waiting for its data, and should then keep what it needs of @place until that has come. The
 * place's function and object may be NULL, or have no samples in the selection. */
typedef void (*FwArriveFunc)(gpointer view, const FwPlace *place);
void fw_document_follow(FwDocument *self, gpointer view, FwArriveFunc arrive);
