/* What each heap site's blocks are used as, and how much: their type, and their bytes beside the
 * accesses to them.
 *
 * It is about the whole recording, and knows no filter. A block is mostly used by other code than
 * made it, and later, so a filter that picks blocks would hide the accesses to them. The result
 * never changes, so any thread may read it. */
#pragma once

#include "analysis/memory/level-mix.h"

/* Samples cannot prove that a block is never touched, and they say nothing at all of a block that
 * is too small to be named. */
typedef enum {
  FW_SITE_ACCESSED,
  FW_SITE_NO_SAMPLED_ACCESS,
  FW_SITE_PARTLY_FOLLOWED, /* over a tenth of its bytes were in blocks that were not named */
  FW_SITE_NOT_FOLLOWED,
} FwSiteVerdict;

typedef struct {
  const char *name; /* as FwData's object */
  FwSiteVerdict verdict;
  const FwType *type; /* a guess that holds for most of its bytes, or NULL */
  gboolean is_array;  /* some block has more than one of that type */

  /* Of its blocks that were named. They are estimates if the heap was sampled, and then 0 for a
   * site of which no block was drawn. */
  guint64 n_blocks;   /* samples */
  guint64 peak_bytes; /* the most that it held at once */
  guint64 mean_bytes; /* over the whole recording */

  FwWeight accesses;
  FwLevelMix levels;
  guint64 n_miss_samples;
} FwSiteUse;

typedef struct {
  FwSelection *blocks; /* all of the heap */
  /* All of the best source of addresses. It is NULL if there is none, or if no block was named.
   * Then a site has only its name and its type. */
  FwSelection *accesses;
  guint64 named_bytes; /* the least size of a block that was named */
  FwLevelMix levels;   /* of all accesses, also to what is not the heap */

  GArray *sites;           /* FwSiteUse, for each that has a sample of a block or of an access */
  guint32 *number_of_data; /* 1 + the index of each row's site, or 0 */
} FwSiteUses;

/* @profile must have a heap. */
FwSiteUses *fw_site_uses_new(FwProfile *profile);
void fw_site_uses_free(FwSiteUses *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSiteUses, fw_site_uses_free)

/* The site that @data is a row of. NULL if it is none, or if @data is NULL. */
FwSiteUse *fw_site_uses_find(const FwSiteUses *uses, const FwData *data);

/* Whether the recording kept only some accesses, by a filter or a choice of CPUs. */
gboolean fw_site_uses_are_narrowed(const FwSiteUses *uses);

/* Such as "no sampled access". It is a keyword of tables, and so is not translated. */
const char *fw_site_verdict_word(FwSiteVerdict verdict);
