/* Random samples and random filters, with an evaluator that shares no code with the product's: it
 * works on the words that the filter was made from, as docs/filters.md defines them. */
#pragma once

#include "model/sample.h"

#define WORLD_START_NS 5000000000ULL

typedef struct {
  FwSample sample;
  FwTask task;
  FwFrame *frames[4];
  /* The words that its data source was built from. */
  const char *op, *level, *snoop, *hops, *block, *tlb;
  gboolean is_remote, is_locked;
} Specimen;

/* Its event is one of @events, of which there are two. */
void specimen_init(Specimen *specimen, GRand *random, FwEvent **events);

/* The groups that specimens are in, as from fw_cgroups_scan(). */
GHashTable *world_cgroups(void);

typedef struct Question Question;

Question *question_new(GRand *random, guint depth);
void question_free(Question *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Question, question_free)

/* With random letter case, spaces and parentheses. */
char *question_spell(const Question *question, GRand *random);
gboolean question_holds(const Question *question, const Specimen *specimen);
