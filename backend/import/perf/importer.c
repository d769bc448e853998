/* The decoder needs records in time order, because a sample's names depend on the mappings before
 * it. perf writes one CPU's buffer after another, so a file is only in order within each buffer.
 *
 * Records therefore wait in an FwOrder. After each pass over all CPUs, perf writes a marker, and
 * the pass is called a round. A record can still be a whole round late, so a marker releases only
 * the records up to the latest time that was seen before the previous marker. The end of the input
 * releases the rest. */
#include "import/perf/importer.h"

#include "import/perf/deferred.h"
#include "import/perf/order.h"
#include "import/perf/outcome.h"
#include "import/perf/waits.h"

#include <fcntl.h>
#include <sys/utsname.h>

#define RECORDS_PER_REPORT 8192

typedef struct {
  const FwImportOptions *options;
  FwImportResult *result;
  FwFinder finder;
  FwHeader header;
  FwContainer container;
  FwSkipped skipped;
  FwImportedWaits *waits;
  FwDeferred *deferred;
  gboolean has_kernel_names;
  gboolean lacks_records; /* at its end */

  FwOrder *order;
  guint64 latest_time;
  guint64 latest_time_before_round;
  guint8 compact_record[G_MAXUINT16 + 1];

  /* For the progress. */
  guint64 bytes_of_earlier_files, offset_in_file;
  guint64 bytes_queued, bytes_decoded;
  guint64 n_steps;
} Importer;

/* Negative if the size of the input is not known. */
static double
fraction_done(const Importer *importer)
{
  double total = (double)importer->container.total_bytes;
  double read = (double)(importer->bytes_of_earlier_files + importer->offset_in_file);
  double waiting = 0;

  if (total <= 0)
    return -1;
  if (importer->bytes_queued > 0)
    waiting = 1 - (double)importer->bytes_decoded / (double)importer->bytes_queued;
  /* What was read but still waits counts as half done. */
  return MIN(read / total, 1) * (1 - waiting / 2);
}

/* Counts one record. Now and then it reports progress, and looks for a reason to stop. */
static gboolean
count_step(Importer *importer, GError **error)
{
  importer->n_steps++;
  if (importer->n_steps % RECORDS_PER_REPORT != 0)
    return TRUE;
  if (!fw_progress_report(importer->options->progress, fraction_done(importer), error))
    return FALSE;
  return fw_writer_check(importer->header.writer, error);
}

static gboolean
decode(Importer *importer, FwRecord record, GError **error)
{
  struct perf_event_header header = fw_record_header(record);
  guint mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gboolean is_mapping = header.type == PERF_RECORD_MMAP || header.type == PERF_RECORD_MMAP2;
  FwDecoder *decoder = importer->header.decoder;

  /* The kernel's own mapping comes before those of its modules. */
  if (is_mapping && mode == PERF_RECORD_MISC_KERNEL && !importer->has_kernel_names) {
    importer->has_kernel_names = TRUE;
    fw_finder_name_kernel(&importer->finder, fw_decoder_stacks(decoder)->kernel, record);
  }
  if (header.type == PERF_RECORD_SAMPLE && mode > PERF_RECORD_MISC_USER)
    importer->skipped.has_guests = TRUE;

  if (!fw_deferred_take(importer->deferred, record) && !fw_decoder_feed(decoder, record))
    return fw_container_fail_damaged(
        importer->container.name,
        _("a sample belongs to none of its events, or is shorter than its event says"), error);
  return TRUE;
}

/* Decodes the waiting records that are no later than @limit. */
static gboolean
release_until(Importer *importer, guint64 limit, GError **error)
{
  FwRecord record;

  while ((record = fw_order_pop(importer->order, limit))) {
    importer->bytes_decoded += fw_record_header(record).size;
    if (!decode(importer, record, error) || !count_step(importer, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_kernel_record(Importer *importer, FwRecord record, GError **error)
{
  const FwStream *stream = fw_decoder_stream(importer->header.decoder, record);
  guint64 time;

  /* Where only samples have a time, the file's own order is all that there is to go by. */
  if (!stream || !stream->attr.sample_id_all)
    return decode(importer, record, error);
  time = fw_layout_time(&stream->attr, record);
  if (time == 0 || time == G_MAXUINT64)
    return decode(importer, record, error);

  /* Most of a stack snapshot is usually unused room, which need not wait in memory. */
  if (stream->attr.sample_type & PERF_SAMPLE_STACK_USER) {
    fw_layout_copy_compact(&stream->attr, record, importer->compact_record);
    record = importer->compact_record;
  }
  importer->latest_time = MAX(importer->latest_time, time);
  importer->bytes_queued += fw_record_header(record).size;
  return fw_order_push(importer->order, time, record, error);
}

static gboolean
finish_round(Importer *importer, GError **error)
{
  guint64 limit = importer->latest_time_before_round;

  /* In a --threads folder, the files that are still to be read may hold any time. */
  if (importer->container.more_files->len > 0)
    return TRUE;
  importer->latest_time_before_round = importer->latest_time;
  if (!release_until(importer, limit, error))
    return FALSE;
  fw_imported_waits_end_round(importer->waits, limit);
  return TRUE;
}

static gboolean
take_record(Importer *importer, FwRecord record, GError **error)
{
  guint32 type = fw_record_header(record).type;

  if (type < FW_PERF_ATTR)
    return take_kernel_record(importer, record, error);
  if (type == FW_PERF_FINISHED_ROUND)
    return finish_round(importer, error);
  if (type == FW_PERF_AUXTRACE)
    importer->skipped.has_trace = TRUE;

  if (!fw_header_add_record(&importer->header, record))
    return fw_container_fail_damaged(
        importer->container.name, _("an event’s description is not valid, or there are too many"),
        error);
  return TRUE;
}

static gboolean
read_file(Importer *importer, const char *name, int fd, guint64 offset, guint64 length,
          GError **error)
{
  g_autoptr(FwRecordStream) stream = fw_record_stream_new(fd, offset, length);
  FwRecord record;
  FwEnd end;

  while ((record = fw_record_stream_next(stream))) {
    importer->offset_in_file = fw_record_stream_offset(stream);
    if (fw_record_header(record).type == FW_PERF_TRACING_DATA)
      fw_header_add_feature(&importer->header, FW_FEATURE_TRACING_DATA,
                            fw_record_stream_payload(stream));
    else if (!take_record(importer, record, error) || !count_step(importer, error))
      return FALSE;
  }
  end = fw_record_stream_end(stream);
  if (importer->container.was_killed || (end != FW_END_CLEAN && end != FW_END_TEXT))
    importer->lacks_records = TRUE;
  importer->bytes_of_earlier_files += fw_record_stream_offset(stream);
  importer->offset_in_file = 0;
  return fw_outcome_judge_end(&importer->container, name, stream, importer->result, error);
}

static gboolean
read_all_files(Importer *importer, GError **error)
{
  const FwContainer *container = &importer->container;

  if (!read_file(importer, container->name, container->fd, container->offset, container->length,
                 error))
    return FALSE;
  for (guint i = 0; i < container->more_files->len; i++) {
    const char *path = container->more_files->pdata[i];
    fw_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
      return fw_input_fail_to_open(path, error);
    if (!read_file(importer, path, fd, 0, FW_TO_THE_END, error))
      return FALSE;
  }
  return release_until(importer, G_MAXUINT64, error);
}

static gboolean
load_given_kallsyms(Importer *importer, const char *path, GError **error)
{
  FwKernel *kernel = fw_decoder_stacks(importer->header.decoder)->kernel;
  char *text = fw_read_line("%s", path);

  if (!text || !fw_kernel_load_kallsyms(kernel, text))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” cannot be read, or has no kernel addresses. Copy /proc/kallsyms as root "
                     "on the recorded machine."),
                   path);
  importer->has_kernel_names = TRUE;
  return TRUE;
}

static gboolean
run(Importer *importer, FwImportInput *input, GError **error)
{
  const FwImportOptions *options = importer->options;

  if (options->sysroot && !g_file_test(options->sysroot, G_FILE_TEST_IS_DIR))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("The sysroot “%s” is not a folder. Give the one that holds the recorded "
                     "machine’s usr and lib."),
                   options->sysroot);
  if (options->kallsyms && !load_given_kallsyms(importer, options->kallsyms, error))
    return FALSE;
  if (!fw_container_open(&importer->container, input, &importer->header, error))
    return FALSE;
  if (!read_all_files(importer, error))
    return FALSE;
  fw_deferred_finish(importer->deferred);
  fw_imported_waits_finish(importer->waits, importer->lacks_records, importer->result);
  return fw_outcome_finish_session(&importer->header, importer->container.name, importer->skipped,
                                   importer->result, error);
}

gboolean
fw_import_perf_data(FwImportInput *input, const char *session, const FwImportOptions *options,
                    FwImportResult *result, GError **error)
{
  FwWriter *writer = fw_writer_new(session, FALSE, error);
  g_autofree Importer *importer = g_new0(Importer, 1);
  struct utsname here;
  gboolean is_imported;

  if (!writer)
    return FALSE;
  importer->options = options;
  importer->result = result;
  importer->order = fw_order_new(FW_ORDER_MEMORY_BYTES);
  fw_finder_init(&importer->finder, options);
  importer->header = (FwHeader){
      .writer = writer,
      .decoder = fw_decoder_new(&importer->finder.file_source, fw_writer_sink(writer)),
      .finder = &importer->finder,
  };
  importer->waits = fw_imported_waits_new(&importer->header);
  importer->deferred = fw_deferred_new(importer->header.decoder);
  fw_executions_connect(fw_machine_executions(fw_decoder_machine(importer->header.decoder)),
                        (FwExecutionOptions){.put = fw_writer_put_execution, .data = writer});
  /* This holds until the file names its architecture. A file without a header names none, but then
   * only this machine's binaries are taken. */
  uname(&here);
  fw_stacks_set_arch(fw_decoder_stacks(importer->header.decoder), here.machine);

  is_imported = run(importer, input, error);

  /* The writer's thread borrows the decoder's frames, so the writer goes first. */
  fw_writer_free(writer);
  fw_imported_waits_free(importer->waits);
  fw_deferred_free(importer->deferred);
  fw_decoder_free(importer->header.decoder);
  fw_container_clear(&importer->container);
  fw_finder_clear(&importer->finder);
  fw_order_free(importer->order);
  return is_imported;
}
