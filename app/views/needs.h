/* The kinds of data that only some sessions have, and that some views cannot do without. Views that
 * need the same data also pick their samples in the same way. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  gboolean (*is_in_profile)(const FwProfile *profile);
  gboolean (*is_in_event)(const FwEvent *event);

  /* The untranslated message for when the data is lacking. It is a format that takes the name of
   * the view, and then the name of the event. */
  const char *lacking;

  /* Applies the filter of @selection to the events that have the data. With @only_its_event, the
   * user has named the event of @selection, and no other may be taken. */
  FwSelection *(*select)(FwSelection *selection, gboolean only_its_event, GError **error);

  /* Optional. A printable line that says where the data of such a selection is from. */
  char *(*describe)(const FwSelection *selection);
} FwNeed;

extern const FwNeed fw_need_addresses;
extern const FwNeed fw_need_watchpoint;
extern const FwNeed fw_need_waits;
extern const FwNeed fw_need_heap;
