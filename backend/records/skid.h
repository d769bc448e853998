/* Joins a precise event's leaf to a stack that was taken some instructions later. Any thread. */
#pragma once

#include "symbols/sites/sites.h"

typedef struct {
  FwSite **sites; /* the innermost first; there is room for two more */
  guint n_sites;  /* at least one */
  /* The first site is the leaf itself, but the second may not have called it. */
  gboolean has_doubtful_caller;
} FwSkiddedStack;

/* Changes @stack's sites to start with @leaf, and returns how many there are then. If the leaf's
 * caller is not known, @mark follows the leaf. */
guint fw_skid_join(const FwSkiddedStack *stack, FwSite *leaf, FwSite *mark);

/* Whether a call to the function named @callee leads into @site's function. */
gboolean fw_skid_is_callee(const FwSite *site, const char *callee);
