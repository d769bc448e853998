/* The values that are worth offering for a term. Private to this folder. Any thread. */
#pragma once

#include "model/profile.h"

typedef struct {
  char *text;   /* as a filter spells it, but without quotes */
  char *detail; /* what helps to recognise it, such as a thread's name; or NULL */
  guint64 samples;
} FwKnownValue;

/* An array of FwKnownValue, each with a different text. Values that occur in @profile come with the
 * most often sampled first. A term that is compared by size, such as time, gets round numbers in
 * their own order. Without a @profile there are only those values that need none. */
GPtrArray *fw_known_values(const FwProfile *profile, const FwTerm *term);
