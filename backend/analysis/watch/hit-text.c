#include "analysis/watch/hit-text.h"

#include "analysis/tables/samples.h"
#include "analysis/watch/blame.h"
#include "base/text.h"

#define NS_PER_SECOND 1e9

static char *
format_value(const FwProfile *profile, guint32 sample, FwField field)
{
  const FwEvent *event = fw_profile_event(profile, sample);

  if (!fw_profile_has(profile, sample, field))
    return g_strdup("?");
  return fw_value_format(&event->watch, fw_profile_value(profile, sample, field));
}

/* A block's name is long, so it gets a line of its own. */
static gboolean
is_in_block(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);

  return data && (data->kind == FW_DATA_BLOCK || data->kind == FW_DATA_HEAP);
}

static char *
explain_change(const FwProfile *profile, guint32 sample)
{
  const FwEvent *event = fw_profile_event(profile, sample);
  FwCell source = fw_sample_cell(profile, sample, FW_FIELD_VALUE_SOURCE);
  g_autofree char *object = fw_profile_data_name(profile, sample);
  g_autofree char *before = format_value(profile, sample, FW_FIELD_OLD_VALUE);
  g_autofree char *after = format_value(profile, sample, FW_FIELD_VALUE);
  const char *name = object && !is_in_block(profile, sample) ? object : event->name;

  if (!source.is_set)
    return g_strdup(name);
  return g_strdup_printf(_("%s: %s → %s (from %s)"), name, before, after,
                         fw_value_source_describe(source.number));
}

static char *
explain_time_and_thread(const FwProfile *profile, guint32 sample)
{
  const FwTask *task = fw_profile_task(profile, sample);
  gint64 ns = (gint64)(fw_profile_value(profile, sample, FW_FIELD_TIME) - profile->start_ns);

  return g_strdup_printf(_("At %.6f s, in thread %lld, %s"), (double)ns / NS_PER_SECOND,
                         (long long)task->tid, task->comm ? task->comm : FW_UNKNOWN);
}

static char *
explain_frame(const FwFrame *frame)
{
  g_autofree char *file = NULL;

  if (!frame->file)
    return g_strdup(frame->symbol->name);
  file = g_path_get_basename(frame->file);
  return g_strdup_printf("%s  %s:%u", frame->symbol->name, file, frame->line);
}

static char *
explain_free(const FwProfile *profile, guint32 sample)
{
  guint32 stack = fw_profile_free_stack(profile, sample);
  g_autofree char *age = NULL;
  g_autofree char *code = NULL;

  age = fw_format_duration((double)fw_profile_value(profile, sample, FW_FIELD_TIME) -
                           (double)fw_profile_value(profile, sample, FW_FIELD_FREED));
  if (stack == 0)
    return g_strdup_printf(_("Its block was freed %s earlier"), age);
  code = explain_frame(fw_blamed_frame(profile, stack));
  return g_strdup_printf(_("Its block was freed %s earlier, by %s"), age, code);
}

char *
fw_hit_explain(const FwProfile *profile, guint32 sample, gboolean with_code)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  guint32 stack = profile->stack[sample];

  g_ptr_array_add(lines, explain_change(profile, sample));
  g_ptr_array_add(lines, explain_time_and_thread(profile, sample));
  if (stack != 0 && with_code)
    g_ptr_array_add(lines, explain_frame(fw_blamed_frame(profile, stack)));
  if (fw_hit_is_after_free(profile, sample))
    g_ptr_array_add(lines, explain_free(profile, sample));
  if (is_in_block(profile, sample))
    g_ptr_array_add(lines, fw_profile_data_name(profile, sample));
  return fw_printable_lines(lines);
}

static void
list_frames(const FwProfile *profile, guint32 stack, GPtrArray *lines)
{
  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent) {
    g_autofree char *frame = explain_frame(&profile->frames[profile->stacks[at].frame]);

    g_ptr_array_add(lines, g_strconcat("  ", frame, NULL));
  }
}

char *
fw_hit_list_stacks(const FwProfile *profile, guint32 sample)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(1, g_free, TRUE);

  list_frames(profile, profile->stack[sample], lines);
  if (fw_hit_is_after_free(profile, sample)) {
    g_ptr_array_add(lines, explain_free(profile, sample));
    list_frames(profile, fw_profile_free_stack(profile, sample), lines);
  }
  return fw_printable_lines(lines);
}
