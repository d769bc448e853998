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

/* How the unwinder gets from a site to its caller. */
typedef enum {
  FW_STEP_UNCHECKED, /* by the frame pointer, in code that was not read; it may skip a caller */
  FW_STEP_BY_RULE,
  FW_STEP_NONE_NEEDED, /* a thread starts in this code */
  FW_STEP_IMPOSSIBLE,
  FW_STEP_BY_CALLERS_FRAME, /* by the frame pointer, which only a function that calls must have */
  FW_STEP_BY_CALLERS_RULE,  /* by a rule that holds only if a call ends here */
  FW_STEP_AS_JIT,           /* by the rule if that leads to a call, or else by the frame pointer */
  FW_STEP_AS_STUB,          /* generated code of a few instructions */
  FW_STEP_AS_GATE,          /* the vDSO of a 32-bit program, which cannot be read */
  /* Go runs these on its thread's own stack: for a goroutine; for one or for none; and without
   * leaving the goroutine. */
  FW_STEP_GO_SWITCH,
  FW_STEP_GO_SCHEDULER,
  FW_STEP_GO_CLOCK,
} FwUnwindStep;

typedef struct {
  FwFrame frame;
  FwFrame *inlined; /* the calls that were inlined into @frame, the innermost first */
  guint n_inlined;
  FwCode *code;       /* NULL until it is asked for */
  const char *callee; /* what the call that ends here leads to, or ""; NULL until it is asked for */
  FwRule *rule;       /* or NULL */
  FwUnwindStep step;
  FwCallKind call;   /* that ends with the site's byte */
  gboolean has_file; /* its binary was read */
} FwSite;

typedef struct {
  FwDso dso;
  FwIntMap numbers; /* from a key of the owner's choice to 1 + an index in @sites */
  GPtrArray *sites;
  GHashTable *symbols; /* FwSymbol, by its signature and the path of its source */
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

/* What tells a function from all others of its binary. The texts may be any bytes. */
typedef struct {
  const char *name;      /* NULL for the placeholder */
  const char *signature; /* the name with its parameters, or NULL */
  const char *source;    /* the path of the file that it is private to, or NULL */
  gboolean is_named;     /* as in FwSymbol */
} FwSymbolName;

FwSymbol *fw_sites_symbol(FwSites *sites, FwSymbolName name);
FwSite *fw_sites_add(FwSites *sites, guint64 key, guint64 address, FwSymbolName name);
