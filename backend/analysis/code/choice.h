/* The functions whose code can be listed, and which of them a name means. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  const FwSymbol *symbol;
  FwWeight self;       /* of its instructions, with those of the calls that are inlined in it */
  gboolean is_inlined; /* in all of the selection's stacks */
  gboolean has_code;   /* the session has machine code for it */
} FwCodeChoice;

/* An FwCodeChoice for each function on a selected stack, the costliest first. */
GArray *fw_code_choices(const FwSelection *selection);

gboolean fw_code_choices_have(const GArray *choices, const FwSymbol *symbol);

/* The costliest that has machine code, or else the costliest. NULL if there is none. */
const FwSymbol *fw_code_choose_hottest(const GArray *choices);

/* The costliest that is called @name, in full or as people see it. The error suggests another. */
const FwSymbol *fw_code_choose_named(const GArray *choices, const char *name, GError **error);

/* For each stack, whether it is sampled or is the caller of one that is. @weights are by stack. */
gboolean *fw_code_mark_stacks(const FwProfile *profile, const FwWeight *weights);
