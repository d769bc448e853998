/* A place in a session: a view, under a filter, turned to a function or an object. Links lead to
 * places, and Back and Forward step through them.
 *
 * A link fills in only what it wants to change, and the rest stays as it is:
 *
 *     fw_go_to(widget, &(FwPlace){.view = "code", .function = symbol, .file = file, .line = 12});
 *     fw_go_to(widget, &(FwPlace){.view = "cachelines", .filter = "data_object == \"counters\""});
 *
 * Any widget inside a session's page may do so. A page learns where the user has been sent through
 * fw_document_follow(). Main thread only. */
#pragma once

#include "model/profile.h"

#include <gtk/gtk.h>

typedef struct {
  /* A page, or one of the views that it lists in session/pages.c: "code", "callers", "layout". */
  const char *view;
  const char *filter; /* the whole filter; "" for none */
  const FwEvent *event;

  const FwSymbol *function;
  /* These are optional, and say more about @function. A link that names a function resets them. */
  const char *path; /* its callers from the root and then itself, joined by semicolons */
  const char *file;
  guint32 line;
  guint64 address; /* of an instruction, as the binary numbers it */

  const char *object; /* the name of some data */

  /* A wait or another sample, whose place in time the view "chart" shows: FW_PLACE_SAMPLE() of its
   * number. With @at_waker, the place is the thread that ended this wait. */
  guint32 sample;
  gboolean at_waker;

  /* Set by the document. A link has asked for this function, object or sample, so the page should
   * scroll or zoom to it. Otherwise it is merely the one last chosen, on whichever page. */
  gboolean is_link;
} FwPlace;

/* Samples are numbered from 0, which in a place would leave the sample as it is. */
#define FW_PLACE_SAMPLE(number) ((number) + 1)

/* A copy that owns its texts. Its function and event still belong to the profile. */
FwPlace *fw_place_copy(const FwPlace *place);
void fw_place_free(FwPlace *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwPlace, fw_place_free)

/* Sends the user to @place, as one step of the history. */
void fw_go_to(gpointer widget, const FwPlace *place);

/* Appends an item that does the same. It is hidden if no page shows the place's view. */
void fw_menu_add_place(GMenu *menu, const char *label, const FwPlace *place);

/* Links work through actions. A session's page has the action "go.VIEW" for each of its pages and
 * views, and "go.here" for a place that names none. The parameter is the place. */
#define FW_PLACE_ACTIONS "go"
#define FW_PLACE_SAME_VIEW "here"
#define FW_PLACE_VARIANT_TYPE G_VARIANT_TYPE_VARDICT

GVariant *fw_place_to_variant(const FwPlace *place);
/* A function from another session, such as a baseline, becomes its namesake in @profile. */
FwPlace *fw_place_from_variant(GVariant *variant, const FwProfile *profile);
