/* Questions about the session "s". */
#pragma once

#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s --no-kernel "
#define LANGUAGES SOURCE_ROOT "/tests/workloads/languages/"

/* SQL for whether a sample's stack has a function that fits the glob @name. */
#define UNDER(name) "stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol GLOB '" name "')"
#define IS_WHOLE "NOT " UNDER("[[]truncated]")

/* In percent: how many of the samples that meet @among also meet @condition. */
static inline gint64
share(const char *among, const char *condition)
{
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE %s", among), >=, 20);
  return sql_number("s", "SELECT 100 * sum(%s) / count(*) FROM samples WHERE %s", condition, among);
}

static inline void
remove_perf_map(void)
{
  shell("rm -f /tmp/perf-%s.map", sql("s", "SELECT pid FROM samples LIMIT 1"));
}
