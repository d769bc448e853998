/* An open session, and what is selected in it: the filter, with its history, and the event.
 *
 * It emits "filter-changed" at once, and "selection-changed" when the samples have been picked. */
#pragma once

#include "analysis/select/selection.h"
#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_DOCUMENT (fw_document_get_type())
G_DECLARE_FINAL_TYPE(FwDocument, fw_document, FW, DOCUMENT, GObject)

typedef enum {
  FW_ORIGIN_SAVED,
  FW_ORIGIN_RECORDED, /* in the cache, and nowhere else */
  FW_ORIGIN_IMPORTED, /* in the cache, but it can be made again */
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

/* Tells the document that it was saved as @path. Any copy in the cache is removed. */
void fw_document_set_saved(FwDocument *self, const char *path);
/* Removes its file, if that is in the cache. */
void fw_document_discard(FwDocument *self);

FwSelection *fw_document_get_selection(FwDocument *self);
void fw_document_set_event(FwDocument *self, const FwEvent *event);

/* Sets what each selection is compared with; NULL ends the comparison. A baseline from this session
 * keeps its own filter, and one from another session follows the document's filter. */
void fw_document_set_baseline(FwDocument *self, FwSelection *baseline);
void fw_document_compare_shares(FwDocument *self, gboolean by_share);

const char *fw_document_get_filter(FwDocument *self);
/* With @amend, it takes the place of the last step in the history. */
gboolean fw_document_set_filter(FwDocument *self, const char *text, gboolean amend, GError **error);
/* Adds clauses. A range takes the place of an earlier range of the same term. */
gboolean fw_document_narrow(FwDocument *self, const char *text, GError **error);
void fw_document_remove_clause(FwDocument *self, guint index);

/* These move in the history of filters. @step is -1 for back, or 1 for forward. */
gboolean fw_document_can_go(FwDocument *self, int step);
void fw_document_go(FwDocument *self, int step);

/* Calls @refresh whenever @view is in sight and has not yet seen the current selection. */
typedef void (*FwRefreshFunc)(gpointer view, FwSelection *selection);
void fw_document_watch(FwDocument *self, gpointer view, FwRefreshFunc refresh);

/* A name for a new file in the cache folder, which it creates. */
char *fw_cache_new_path(const char *prefix);
char *fw_cache_folder(void);
