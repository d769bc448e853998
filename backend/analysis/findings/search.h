/* What a check is given, and how it answers. One thread at a time.
 *
 * A check looks for one sort of trouble. It adds what it finds, says what it looked for in vain,
 * and says what it could not look for. It may do several of these, as when a session has several
 * events. Silence means that the session has nothing to do with its subject. */
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/heap/sites.h"
#include "analysis/memory/level-mix.h"

/* Shares are not judged from fewer samples than this. */
#define FW_LEAST_SAMPLES 100
/* A finding rests on at least this many, so chance puts its figure off by about a fifth at most. */
#define FW_LEAST_EVIDENCE 30

typedef enum {
  FW_OUTCOME_CLEAR,   /* it was looked for, and is not there */
  FW_OUTCOME_UNKNOWN, /* this recording cannot show it */
} FwOutcome;

typedef struct {
  const char *check; /* its title */
  FwOutcome outcome;
  char *text; /* prose */
} FwRemark;

/* The accesses to one object. */
typedef struct {
  const FwData *data; /* one of its rows; NULL for all that has no name */
  FwLevelMix levels;
  guint32 samples[FW_N_TIERS];
  guint64 hitm_costs[FW_N_TIERS]; /* the part of @levels that another core had modified */
} FwObjectUse;

typedef struct {
  GPtrArray *selections; /* for each event, the FwSelection of its samples that match the filter */
  /* The matching samples of the best source of data addresses; NULL if there is none. */
  FwSelection *memory;
  GArray *objects;   /* FwObjectUse, from @memory, the one that weighs most first */
  FwObjectUse total; /* of all @objects */
  FwHeapSites *heap; /* NULL if the heap is not among the events */

  const char *check; /* the title of the check that is running */
  GArray *findings;  /* FwFinding */
  GArray *remarks;   /* FwRemark */
} FwSearch;

/* It looks at the filter of @selection, on every event unless @only_its_event is set. */
void fw_search_init(FwSearch *search, FwSelection *selection, gboolean only_its_event);
void fw_search_clear(FwSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwSearch, fw_search_clear)

/* Takes @finding, which is about @selection. It fills in the event and the selection's
 * own filter, and marks whatever is from a simulation. The finding's filter is only what it adds to
 * that, or NULL. */
void fw_search_add(FwSearch *search, const FwSelection *selection, FwFinding finding);

/* Remarks of one check that have the same outcome are joined. */
void fw_search_remark(FwSearch *search, FwOutcome outcome, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whether the search has enough samples with a data address. If not, it remarks on that. */
gboolean fw_search_has_addresses(FwSearch *search);

/* The share of the program's cost that @levels stand for, from 0 to 1. Where levels are known, a
 * far access weighs more than a near one. It is only good for ordering and for thresholds. */
double fw_search_weigh(const FwSearch *search, const FwLevelMix *levels);

/* The function that was running in most of the cost of @samples, or NULL if none has a name. */
const FwSymbol *fw_busiest_function(const FwSelection *selection, const GArray *samples);

/* Whether @symbol stands for all code of a binary whose functions cannot be told apart. */
static inline gboolean
fw_symbol_is_placeholder(const FwSymbol *symbol)
{
  return !symbol->is_named && symbol->name[0] == '[';
}

static inline double
fw_ratio(guint64 part, guint64 whole)
{
  return whole > 0 ? (double)part / (double)whole : 0;
}
