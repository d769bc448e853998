/* A site is a code address that a sample has met, with all that is known about it: its name, its
 * source line, and its unwind rule. Each is worked out once. A site, and all that it points to,
 * lives as long as the FwSites of its binary. One thread at a time. */
#pragma once

#include "base/int-map.h"
#include "isa/isa.h"
#include "model/sample.h"
#include "symbols/sites/rule.h"

/* The instructions at a site. */
typedef struct {
  const FwIsa *isa;       /* whose register numbers the rest uses; NULL if nothing was decoded */
  FwInstruction before;   /* the one that ends at the site */
  FwInstruction here;     /* the one that starts there */
  FwEquations *equations; /* or NULL */
} FwCode;

typedef struct {
  FwFrame frame;
  FwFrame *inlined; /* the calls that were inlined into @frame, the innermost first */
  guint n_inlined;
  FwCode *code;       /* NULL until it is asked for */
  const char *callee; /* what the call that ends here leads to, or ""; NULL until it is asked for */
  FwRule *rule;       /* or NULL */
  gboolean is_entry;  /* a thread starts in this code, whatever the rule says */
  gboolean has_file;  /* its binary was read, so a missing rule means that there is none */
} FwSite;

typedef struct {
  FwDso dso;
  FwIntMap numbers; /* from a key of the owner's choice to 1 + an index in @sites */
  GPtrArray *sites;
  GHashTable *symbols; /* FwSymbol, by name */
  GStringChunk *strings;
} FwSites;

/* @build_id may be NULL. */
void fw_sites_init(FwSites *sites, const char *path, const char *build_id, gboolean is_kernel);
void fw_sites_clear(FwSites *sites);

/* Turns any bytes into UTF-8 that lives as long as @sites. Equal text gives the same pointer. */
const char *fw_sites_text(FwSites *sites, const char *bytes);

/* The binary's name in brackets, which stands for whatever in it has no name of its own. */
const char *fw_sites_placeholder(FwSites *sites);

/* NULL if no site was added with @key. */
static inline FwSite *
fw_sites_get(const FwSites *sites, guint64 key)
{
  guint32 number = fw_int_map_get(&sites->numbers, key);

  return number ? sites->sites->pdata[number - 1] : NULL;
}

/* For both of these, a NULL @name means the placeholder. @is_named is as in FwSymbol. */
FwSymbol *fw_sites_symbol(FwSites *sites, const char *name, gboolean is_named);
FwSite *fw_sites_add(FwSites *sites, guint64 key, guint64 address, const char *name,
                     gboolean is_named);
