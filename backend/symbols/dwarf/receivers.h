/* Finds the typed pointers that receive the result of a call. If that is a heap block, they tell
 * its type. Private to the symbols folder. One thread at a time. */
#pragma once

#include "isa/trail.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/variables.h"
#include "symbols/sites/block-guess.h"

typedef struct {
  const FwSite *site;   /* of the call */
  const FwTrail *trail; /* from the instruction after it */

  /* These belong to its binary. */
  FwLines *lines; /* or NULL */
  FwVariables *variables;
  FwTypeReader *types;
} FwCall;

typedef struct FwReceivers FwReceivers;

FwReceivers *fw_receivers_new(const FwCall *call);
void fw_receivers_free(FwReceivers *receivers);

/* Gives @guess the type and the name of the receiver that says most, unless the size contradicts
 * it. They live as long as @receivers. Returns whether the search should go on in the caller. */
gboolean fw_receivers_choose(const FwReceivers *receivers, FwBlockGuess *guess);

/* Whether the calling function returns the result, as a wrapper of malloc does. */
gboolean fw_receivers_pass_on(const FwReceivers *receivers);
