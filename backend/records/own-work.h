/* Tells the work of following the heap apart from the program's, by a sample's stack. See
 * model/own-work.h. Several threads may separate stacks at once, while nothing else is called. */
#pragma once

#include "symbols/sites/sites.h"

typedef struct {
  gboolean has_uprobes; /* the kernel's traps for uprobes are this recording's */
  gboolean has_library; /* some process has run code of the preloaded library */
  FwDso dso;
  FwSymbol symbol;
  FwSite site; /* stands for all of that work */
  FwData data; /* and this for all that it touches */
} FwOwnWork;

/* @own must stay where it is. */
void fw_own_work_init(FwOwnWork *own);

/* Call this for each binary before a stack has it. */
void fw_own_work_see_binary(FwOwnWork *own, const FwDso *dso);

/* A stack, the leaf first. It has room for one more site. */
typedef struct {
  FwSite **sites;
  guint n_sites;
  gboolean is_cut;
  gboolean was_in_probes_page; /* before its registers were put right */
} FwSiteStack;

/* Whether @site, which may be NULL, is in the page where the kernel runs its code for uprobes. */
gboolean fw_own_work_is_probes_page(const FwSite *site);

/* Takes the frames of the library and of the probes out of @stack. If it is a stack of their own
 * work, it then starts with @own's site. */
void fw_own_work_separate(FwOwnWork *own, FwSiteStack *stack);

static inline gboolean
fw_own_work_has_sample(const FwOwnWork *own, const FwSample *sample)
{
  return sample->n_frames > 0 && sample->frames[0] == &own->site.frame;
}
