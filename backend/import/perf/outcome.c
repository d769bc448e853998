#include "import/perf/outcome.h"

#include "model/profile.h"

/* Why the file has only a part of its recording, or NULL if it is whole. */
static char *
describe_early_end(const FwContainer *container, const char *name, const FwRecordStream *stream)
{
  unsigned long long offset = fw_record_stream_offset(stream);
  FwEnd end = fw_record_stream_end(stream);

  if (container->was_killed)
    return g_strdup_printf(
        _("perf did not finish “%s”; it was probably killed. Every whole sample was read, but the "
          "build ids are missing. End perf with Ctrl-C next time."),
        name);
  if (end == FW_END_TEXT)
    return g_strdup_printf(
        _("“%s” ends with text, probably perf’s own messages. Every sample before "
          "it was read. Keep standard error out of the pipe next time."),
        name);
  if (end != FW_END_CLEAN)
    return g_strdup_printf(_("“%s” is cut short at byte %llu. Every whole sample before that "
                             "was read. Copy it again for the rest."),
                           name, offset);
  if (container->lacks_features)
    return g_strdup_printf(_("“%s” is cut short after its samples, so build ids or names of "
                             "events may be missing. Copy it again."),
                           name);
  return NULL;
}

gboolean
fw_outcome_judge_end(const FwContainer *container, const char *name, const FwRecordStream *stream,
                     FwImportResult *result, GError **error)
{
  unsigned long long offset = fw_record_stream_offset(stream);
  FwEnd end = fw_record_stream_end(stream);
  gboolean has_known_length = container->length != FW_TO_THE_END;
  g_autofree char *cause = NULL;

  if (end == FW_END_UNREADABLE)
    return fw_input_fail_to_open(name, error);

  if (end == FW_END_DAMAGED_ZSTD)
    cause = g_strdup_printf(_("the compressed records before byte %llu do not unpack"), offset);
  else if (end == FW_END_DAMAGED || (end == FW_END_TEXT && has_known_length))
    cause = g_strdup_printf(_("what is at byte %llu is not a record"), offset);
  if (cause)
    return fw_container_fail_damaged(name, cause, error);

  if (!result->damage)
    result->damage = describe_early_end(container, name, stream);
  return TRUE;
}

/* Whether perf wrote each event's own count of losses at the end of the file. Those counts then
 * take the place of the kernel's reports, which say the same less exactly. */
static gboolean
has_final_losses(const GPtrArray *streams)
{
  for (guint i = 0; i < streams->len; i++) {
    const FwStream *stream = streams->pdata[i];

    if (stream->lost_in_all > 0)
      return TRUE;
  }
  return FALSE;
}

/* A sample that has no period is only one sample, and not one of the event's unit. */
static void
drop_unit_without_periods(FwStream *stream)
{
  gboolean has_periods = stream->attr.sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ);

  if (stream->attr.freq && !has_periods) {
    g_clear_pointer(&stream->event->unit, g_free);
    stream->event->scale = 1;
  }
}

/* Gives each event its final name, unit and losses, and adds up the counts in @total. */
static void
settle_events(const GPtrArray *streams, FwCounts *total)
{
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  gboolean has_final = has_final_losses(streams);
  FwEvent *first_with_samples = NULL;
  guint64 unowned_losses = 0;

  for (guint i = 0; i < streams->len; i++) {
    FwStream *stream = streams->pdata[i];
    FwEvent *event = stream->event;
    guint64 lost = stream->lost_samples + (has_final ? stream->lost_in_all : stream->lost_records);

    /* The kernel reports a loss through whichever event writes next, which may be the one that
     * only tracks processes. Those losses go to the first event that has samples. */
    if (!event) {
      if (!has_final)
        unowned_losses += lost;
      continue;
    }
    drop_unit_without_periods(stream);
    fw_event_make_name_unique(names, &event->name);
    event->counts.lost = lost;
    total->kept += event->counts.kept;
    total->lost += lost;
    if (!first_with_samples && event->counts.kept > 0)
      first_with_samples = event;
  }
  if (first_with_samples) {
    first_with_samples->counts.lost += unowned_losses;
    total->lost += unowned_losses;
  }
}

static gboolean
has_branch_stacks(const GPtrArray *streams)
{
  for (guint i = 0; i < streams->len; i++) {
    const FwStream *stream = streams->pdata[i];
    gboolean has_samples = stream->event && stream->event->counts.kept > 0;

    if (has_samples && (stream->attr.sample_type & PERF_SAMPLE_BRANCH_STACK) &&
        !(stream->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
      return TRUE;
  }
  return FALSE;
}

#define add_note(notes, ...) g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

static void
add_notes(const FwHeader *header, FwSkipped skipped, GPtrArray *notes)
{
  FwStacks *stacks = fw_decoder_stacks(header->decoder);
  g_autofree char *missing = fw_binaries_list_missing(stacks->binaries);

  if (has_branch_stacks(fw_decoder_streams(header->decoder)))
    add_note(notes, _("The samples’ branch stacks were skipped."));
  fw_binaries_note_shortcomings(stacks->binaries, notes);
  if (skipped.has_trace)
    add_note(notes, _("A hardware trace (Intel PT, Arm SPE or the like) was skipped. “perf inject "
                      "--itrace” turns it into samples."));
  if (skipped.has_guests)
    add_note(notes, _("Samples from inside virtual machines have no names."));
  if (fw_kernel_lacks_names(stacks->kernel))
    add_note(notes, _("The kernel’s functions have no names. Import with --kallsyms and a copy of "
                      "the recorded machine’s /proc/kallsyms."));
  if (header->finder->trusted_sysroot)
    add_note(notes, _("Some binaries have no build id in the recording, so those in the sysroot "
                      "were taken unchecked."));
  if (missing)
    add_note(notes,
             _("These binaries were not found, or are not the recorded build, so their code has no "
               "names: %s. Import with --sysroot, or unpack a “perf archive” into ~/.debug."),
             missing);
}

static gboolean
fail_without_samples(const char *name, FwSkipped skipped, const FwImportResult *result,
                     GError **error)
{
  if (skipped.has_trace)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” has no samples, only a hardware trace (Intel PT, Arm SPE or the like). "
                     "“perf inject --itrace” turns that into samples."),
                   name);
  if (result->damage)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” ends before its first sample. Copy it again, or record again."), name);
  return fw_fail(error, FW_ERROR_FORMAT,
                 _("“%s” has no samples. Record for longer, or with an event that happens; "
                   "“perf stat record” takes none."),
                 name);
}

static void
keep_code(const FwHeader *header)
{
  FwStacks *stacks = fw_decoder_stacks(header->decoder);
  FwCodeOptions options = {
      .omits_machine_code = header->finder->options->omits_code,
      .takes_checksums = fw_finder_is_this_machine(header->finder),
      .recorded_by = header->finder->recorded_by,
  };
  FwCodeSet *code;

  if (stacks->jits->len > 0 && fw_writer_commit(header->writer, NULL) &&
      fw_writer_sync(header->writer, NULL)) {
    g_autoptr(GPtrArray) renamed = fw_stacks_name_late(stacks);

    fw_writer_rename_frames(header->writer, renamed);
  }
  /* The samples are stored meanwhile. A failure is reported when the writer is finished. */
  fw_writer_commit(header->writer, NULL);
  code = fw_binaries_collect_code(stacks->binaries, fw_writer_frames(header->writer), options);
  fw_writer_take_code(header->writer, code, options.omits_machine_code);
}

gboolean
fw_outcome_finish_session(FwHeader *header, const char *name, FwSkipped skipped,
                          FwImportResult *result, GError **error)
{
  FwWriter *writer = header->writer;

  settle_events(fw_decoder_streams(header->decoder), &result->counts);
  if (result->counts.kept == 0)
    return fail_without_samples(name, skipped, result, error);

  add_notes(header, skipped, result->notes);
  for (guint i = 0; i < result->notes->len; i++)
    fw_writer_add_note(writer, "%s", (char *)result->notes->pdata[i]);
  fw_writer_set_meta(writer, FW_META_SOURCE, "import");
  fw_writer_set_meta(writer, FW_META_IMPORTED, "%s", name);
  fw_writer_set_meta(writer, FW_META_ARGUMENTS, FW_ARGUMENTS_NOT_IN_FILE);
  if (result->damage)
    fw_writer_set_meta(writer, FW_META_DAMAGE, "%s", result->damage);
  keep_code(header);
  return fw_writer_finish(writer, error);
}
