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
} TestSample;

/* Its event is one of @events, of which there are two. */
void test_sample_init(TestSample *given, GRand *random, FwEvent **events);

/* The groups that test samples are in, as from fw_cgroups_scan(). */
GHashTable *world_cgroups(void);

typedef struct Expression Expression;

Expression *expression_new(GRand *random, guint depth);
void expression_free(Expression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_free)

/* With random letter case, spaces and parentheses. */
char *expression_spell(const Expression *expression, GRand *random);
gboolean expression_holds(const Expression *expression, const TestSample *given);
