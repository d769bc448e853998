#include "base/output.h"
#include "import/perf/container.h"
#include "import/perf/order.h"
#include "import/perf/stream.h"
#include "model/profile.h"

#include <fcntl.h>
#include <sys/utsname.h>

#define RECORDS_PER_REPORT 8192

typedef struct {
  const FwImportOptions *options;
  FwImportResult *result;
  FwFinder finder;
  FwHeader header;
  FwContainer container;
  FwOrder *order;
  guint64 latest, latest_before_round; /* times */
  guint64 bytes_done, bytes_queued, bytes_decoded, n_records;
  gboolean has_kernel_names, has_trace, has_guests;
  guint8 compact[G_MAXUINT16 + 1];
} Importer;

#define note(importer, ...) g_ptr_array_add((importer)->result->notes, g_strdup_printf(__VA_ARGS__))

static gboolean
report(Importer *importer, guint64 offset, GError **error)
{
  /* What was read but still waits is only half done. */
  double waiting = importer->bytes_queued
                       ? 1 - (double)importer->bytes_decoded / (double)importer->bytes_queued
                       : 0;
  double total = (double)importer->container.total_bytes;

  if (++importer->n_records % RECORDS_PER_REPORT != 0)
    return TRUE;
  return fw_progress_report(importer->options->progress,
                            total > 0 ? MIN((double)(importer->bytes_done + offset) / total, 1) *
                                            (1 - waiting / 2)
                                      : -1,
                            error) &&
         fw_writer_check(importer->header.writer, error);
}

static gboolean
decode(Importer *importer, FwRecord record, GError **error)
{
  struct perf_event_header header = fw_record_header(record);
  guint mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  FwDecoder *decoder = importer->header.decoder;

  if (!importer->has_kernel_names && mode == PERF_RECORD_MISC_KERNEL &&
      (header.type == PERF_RECORD_MMAP || header.type == PERF_RECORD_MMAP2)) {
    importer->has_kernel_names = TRUE;
    fw_finder_name_kernel(&importer->finder, fw_decoder_stacks(decoder)->kernel, record);
  }
  importer->has_guests |= header.type == PERF_RECORD_SAMPLE && mode > PERF_RECORD_MISC_USER;
  return fw_decoder_feed(decoder, record) ||
         fw_container_fail_damaged(
             importer->container.name,
             _("a sample belongs to none of its events, or is shorter than its event says"), error);
}

static gboolean
release(Importer *importer, guint64 limit, guint64 offset, GError **error)
{
  for (FwRecord record; (record = fw_order_pop(importer->order, limit));) {
    importer->bytes_decoded += fw_record_header(record).size;
    if (!decode(importer, record, error) || !report(importer, offset, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_kernel_record(Importer *importer, FwRecord record, GError **error)
{
  const FwStream *stream = fw_decoder_stream(importer->header.decoder, record);
  /* Where only samples have a time, the file's own order is all there is to go by. */
  guint64 time = stream && stream->attr.sample_id_all ? fw_layout_time(&stream->attr, record) : 0;

  if (time == 0 || time == G_MAXUINT64)
    return decode(importer, record, error);
  importer->latest = MAX(importer->latest, time);
  if (stream->attr.sample_type & PERF_SAMPLE_STACK_USER) {
    fw_layout_copy_compact(&stream->attr, record, NULL, importer->compact);
    record = importer->compact;
  }
  importer->bytes_queued += fw_record_header(record).size;
  return fw_order_push(importer->order, time, record, error);
}

static gboolean
take_record(Importer *importer, FwRecord record, guint64 offset, GError **error)
{
  guint32 type = fw_record_header(record).type;
  guint64 limit = importer->latest_before_round;

  if (type < FW_PERF_ATTR)
    return take_kernel_record(importer, record, error);
  importer->has_trace |= type == FW_PERF_AUXTRACE;
  if (type != FW_PERF_FINISHED_ROUND || importer->container.more_files->len > 0)
    return fw_header_add_record(&importer->header, record) ||
           fw_container_fail_damaged(
               importer->container.name,
               _("an event’s description is not valid, or there are too many"), error);
  /* A round is no barrier: only what was seen before the previous one is safe. */
  importer->latest_before_round = importer->latest;
  return release(importer, limit, offset, error);
}

static gboolean
judge_end(Importer *importer, const char *name, const FwRecordStream *stream, GError **error)
{
  unsigned long long offset = fw_record_stream_offset(stream);
  FwEnd end = fw_record_stream_end(stream);
  gboolean is_open_ended = importer->container.length == G_MAXUINT64;
  g_autofree char *cause = NULL;
  char **damage = &importer->result->damage;

  if (end == FW_END_UNREADABLE)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” cannot be opened: %s. Check its name and permissions."), name,
                   g_strerror(errno));
  if (end == FW_END_DAMAGED_ZSTD)
    cause = g_strdup_printf(_("the compressed records before byte %llu do not unpack"), offset);
  else if (end == FW_END_DAMAGED || (end == FW_END_TEXT && !is_open_ended))
    cause = g_strdup_printf(_("what is at byte %llu is not a record"), offset);
  if (cause)
    return fw_container_fail_damaged(name, cause, error);
  if (*damage)
    return TRUE;
  if (importer->container.was_killed)
    *damage = g_strdup_printf(
        _("perf did not finish “%s”; it was probably killed. Every whole sample was read, but the "
          "build ids are missing. End perf with Ctrl-C next time."),
        name);
  else if (end == FW_END_TEXT)
    *damage =
        g_strdup_printf(_("“%s” ends with text, probably perf’s own messages. Every sample before "
                          "it was read. Keep standard error out of the pipe next time."),
                        name);
  else if (end != FW_END_CLEAN)
    *damage = g_strdup_printf(_("“%s” is cut short at byte %llu. Every whole sample before that "
                                "was read. Copy it again for the rest."),
                              name, offset);
  else if (importer->container.lacks_features)
    *damage = g_strdup_printf(_("“%s” is cut short after its samples, so build ids or names of "
                                "events may be missing. Copy it again."),
                              name);
  return TRUE;
}

static gboolean
read_records(Importer *importer, const char *name, int fd, guint64 offset, guint64 length,
             GError **error)
{
  g_autoptr(FwRecordStream) stream = fw_record_stream_new(fd, offset, length);

  for (FwRecord record; (record = fw_record_stream_next(stream));)
    if (!take_record(importer, record, fw_record_stream_offset(stream), error) ||
        !report(importer, fw_record_stream_offset(stream), error))
      return FALSE;
  importer->bytes_done += fw_record_stream_offset(stream);
  return judge_end(importer, name, stream, error);
}

static gboolean
read_all(Importer *importer, GError **error)
{
  const FwContainer *container = &importer->container;

  if (!read_records(importer, container->name, container->fd, container->offset, container->length,
                    error))
    return FALSE;
  for (guint i = 0; i < container->more_files->len; i++) {
    fw_autofd int fd = open(container->more_files->pdata[i], O_RDONLY | O_CLOEXEC);

    if (fd < 0)
      return fw_fail(error, FW_ERROR_FORMAT,
                     _("“%s” cannot be opened: %s. Check its name and permissions."),
                     (char *)container->more_files->pdata[i], g_strerror(errno));
    if (!read_records(importer, container->more_files->pdata[i], fd, 0, G_MAXUINT64, error))
      return FALSE;
  }
  return release(importer, G_MAXUINT64, 0, error);
}

/* Returns every field that some sample has. */
static guint64
settle_events(Importer *importer)
{
  GPtrArray *streams = fw_decoder_streams(importer->header.decoder);
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FwCounts *total = &importer->result->counts;
  gboolean has_final_counts = FALSE;
  guint64 sample_type = 0, unowned = 0;
  FwEvent *first = NULL;

  for (guint i = 0; i < streams->len; i++)
    has_final_counts |= ((FwStream *)streams->pdata[i])->lost_in_all > 0;
  for (guint i = 0; i < streams->len; i++) {
    FwStream *stream = streams->pdata[i];
    FwEvent *event = stream->event;
    guint64 lost =
        stream->lost_samples + (has_final_counts ? stream->lost_in_all : stream->lost_records);

    /* A loss is reported by whichever event writes next, which may be the one that only tracks. */
    if (!event) {
      unowned += has_final_counts ? 0 : lost;
      continue;
    }
    /* Without periods, a sample is only one sample, and not one of the event's unit. */
    if (stream->attr.freq &&
        !(stream->attr.sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ))) {
      g_clear_pointer(&event->unit, g_free);
      event->scale = 1;
    }
    fw_event_make_name_unique(names, &event->name);
    event->counts.lost = lost;
    total->kept += event->counts.kept;
    total->lost += lost;
    sample_type |= event->counts.kept ? stream->attr.sample_type : 0;
    first = first && first->counts.kept ? first : event;
  }
  if (first) {
    first->counts.lost += unowned;
    total->lost += unowned;
  }
  return sample_type;
}

static void
add_notes(Importer *importer, guint64 sample_type)
{
  FwStacks *stacks = fw_decoder_stacks(importer->header.decoder);
  g_autofree char *missing = fw_binaries_list_missing(stacks->binaries);

  if (sample_type & PERF_SAMPLE_BRANCH_STACK)
    note(importer, _("The samples’ branch stacks were skipped."));
  if (importer->has_trace)
    note(importer, _("A hardware trace (Intel PT, Arm SPE or the like) was skipped. “perf inject "
                     "--itrace” turns it into samples."));
  if (importer->has_guests)
    note(importer, _("Samples from inside virtual machines have no names."));
  if (fw_kernel_lacks_names(stacks->kernel))
    note(importer, _("The kernel’s functions have no names. Import with --kallsyms and a copy of "
                     "the recorded machine’s /proc/kallsyms."));
  if (importer->finder.trusted_sysroot)
    note(importer, _("Some binaries have no build id in the recording, so those in the sysroot "
                     "were taken unchecked."));
  if (missing)
    note(importer,
         _("These binaries were not found, or are not the recorded build, so their code has no "
           "names: %s. Import with --sysroot, or unpack a “perf archive” into ~/.debug."),
         missing);
}

static gboolean
conclude(Importer *importer, GError **error)
{
  FwImportResult *result = importer->result;
  FwWriter *writer = importer->header.writer;
  const char *name = importer->container.name;
  guint64 sample_type = settle_events(importer);

  if (result->counts.kept == 0 && importer->has_trace)
    return fw_fail(error, FW_ERROR_FORMAT,
                   _("“%s” has no samples, only a hardware trace (Intel PT, Arm SPE or the like). "
                     "“perf inject --itrace” turns that into samples."),
                   name);
  if (result->counts.kept == 0)
    return fw_fail(error, FW_ERROR_FORMAT,
                   result->damage
                       ? _("“%s” ends before its first sample. Copy it again, or record again.")
                       : _("“%s” has no samples. Record for longer, or with an event that happens; "
                           "“perf stat record” takes none."),
                   name);
  add_notes(importer, sample_type);
  for (guint i = 0; i < result->notes->len; i++)
    fw_writer_add_note(writer, "%s", (char *)result->notes->pdata[i]);
  fw_writer_set_meta(writer, FW_META_SOURCE, "import");
  fw_writer_set_meta(writer, FW_META_IMPORTED, "%s", name);
  if (result->damage)
    fw_writer_set_meta(writer, FW_META_DAMAGE, "%s", result->damage);
  return fw_writer_finish(writer, error);
}

static gboolean
load_given_names(Importer *importer, GError **error)
{
  const FwImportOptions *options = importer->options;
  char *text;

  if (options->sysroot && !g_file_test(options->sysroot, G_FILE_TEST_IS_DIR))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The sysroot “%s” is not a folder. Give the one that holds the recorded "
                     "machine’s usr and lib."),
                   options->sysroot);
  if (!options->kallsyms)
    return TRUE;
  importer->has_kernel_names = TRUE;
  text = fw_read_line("%s", options->kallsyms);
  return (text &&
          fw_kernel_load_kallsyms(fw_decoder_stacks(importer->header.decoder)->kernel, text)) ||
         fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” cannot be read, or has no kernel addresses. Copy /proc/kallsyms as root "
                   "on the recorded machine."),
                 options->kallsyms);
}

gboolean
fw_import(const char *input, const char *output_path, gboolean replace,
          const FwImportOptions *options, FwImportResult *result, GError **error)
{
  g_autoptr(FwOutput) output =
      fw_output_new(output_path, FW_OUTPUT_SESSION | (replace ? FW_OUTPUT_REPLACE : 0), error);
  FwWriter *writer = output && fw_output_spares(output, input, error)
                         ? fw_writer_new(output->temporary, FALSE, error)
                         : NULL;
  g_autofree Importer *importer = g_new0(Importer, 1);
  struct utsname here;
  gboolean imported;

  *result = (FwImportResult){.notes = g_ptr_array_new_with_free_func(g_free)};
  if (!writer)
    return FALSE;
  importer->options = options;
  importer->result = result;
  importer->order = fw_order_new(FW_ORDER_MEMORY_BYTES);
  fw_finder_init(&importer->finder, options);
  importer->header =
      (FwHeader){writer, fw_decoder_new(&importer->finder.file_source, fw_writer_sink(writer)),
                 &importer->finder};
  /* Until the file says otherwise. Without its header, only this machine's binaries are taken. */
  uname(&here);
  fw_stacks_set_arch(fw_decoder_stacks(importer->header.decoder), here.machine);

  imported = load_given_names(importer, error) &&
             fw_container_open(&importer->container, input, &importer->header, error) &&
             read_all(importer, error) && conclude(importer, error);

  fw_writer_free(writer);
  fw_decoder_free(importer->header.decoder);
  fw_container_clear(&importer->container);
  fw_finder_clear(&importer->finder);
  fw_order_free(importer->order);
  return imported && fw_output_commit(output, error);
}

void
fw_import_result_clear(FwImportResult *result)
{
  g_clear_pointer(&result->damage, g_free);
  g_clear_pointer(&result->notes, g_ptr_array_unref);
}
