/* The code addresses of one binary that samples have met, each worked out once. A site, and all
 * that it points to, lives as long as its FwSites. One thread at a time. */
#pragma once

#include "base/int-map.h"
#include "isa/isa.h"
#include "model/sample.h"
#include "symbols/unwind/cfi.h"

typedef struct {
  const FwIsa *isa; /* whose register numbers the rest uses; NULL if nothing was decoded */
  FwInstruction before, here;
  union {
    FwEquations *equations; /* or NULL */
    FwEquations *recipe;    /* its former name */
  };
} FwCode;

typedef struct {
  FwFrame frame;
  FwFrame *inlined; /* into that, the innermost first */
  guint n_inlined;
  FwCode *code;      /* NULL until it is asked for */
  FwRule *rule;      /* or NULL */
  gboolean is_entry; /* the code where a thread starts, whatever its rule says */
  gboolean has_file; /* its binary was read, so having no rule means that there is none */
} FwSite;

typedef struct {
  FwDso dso;
  FwIntMap numbers; /* a key of the owner's choice, to 1 + the index in @sites */
  GPtrArray *sites;
  GHashTable *symbols;
  GStringChunk *strings;
} FwSites;

/* @build_id may be NULL. */
void fw_sites_init(FwSites *sites, const char *path, const char *build_id, gboolean is_kernel);
void fw_sites_clear(FwSites *sites);

/* Any bytes, as UTF-8 that lives as long as @sites. */
const char *fw_sites_text(FwSites *sites, const char *bytes);

static inline FwSite *
fw_sites_get(const FwSites *sites, guint64 key)
{
  guint32 number = fw_int_map_get(&sites->numbers, key);

  return number ? sites->sites->pdata[number - 1] : NULL;
}

/* With a NULL @name, these are named after the binary. */
FwSymbol *fw_sites_symbol(FwSites *sites, const char *name, gboolean is_named);
FwSite *fw_sites_add(FwSites *sites, guint64 key, guint64 address, const char *name,
                     gboolean is_named);
