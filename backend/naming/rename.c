/* A session keeps each frame's address and its binary's build id, so the frames can be named again.
 * For each binary, the file with that id is looked for, and all the binary's frames are named from
 * it. The new names are used only if they say more than the old ones. Then every sample is written
 * to a new session, with the new frames in place of the old. Its data is named again on the way
 * (data.c). Last, the machine code is collected again, from the old session and the binaries. */
#include "naming/rename.h"

#include "base/output.h"
#include "naming/data.h"
#include "session/session.h"
#include "session/writer.h"
#include "symbols/collect-code.h"
#include "symbols/same-build.h"

/* The part of the progress that finding names takes. Writing takes the rest. */
#define SEARCH_SHARE 0.8
#define SAMPLES_PER_REPORT 65536

/* A frame's name counts for more than its source line. */
enum { MERIT_OF_LINE = 1, MERIT_OF_NAME = 2, FULL_MERIT = MERIT_OF_LINE + MERIT_OF_NAME };

typedef struct {
  const FwRenameOptions *options;
  FwProfile *profile;
  GPtrArray *binaries;  /* by id, or NULL: those that were found. They own the sites */
  gboolean *has_helped; /* by the id of a binary */
  gboolean wants_data;  /* some data might get a better name or a type */
  gboolean wants_code;  /* the session is from before machine code was kept, or was interrupted */
  FwSite **sites;       /* by frame id; NULL for a frame that stays as it is */

  const FwDso *dso;              /* the binary that is being looked for */
  double step_start, step_share; /* the part of the progress that the current step has */
  gboolean is_cancelled;
} Renamer;

/* @fraction is of the current step. */
static gboolean
report_progress(double fraction, gpointer data)
{
  Renamer *renamer = data;
  double overall = renamer->step_start + renamer->step_share * MAX(fraction, 0);

  if (!fw_progress_report(renamer->options->progress, overall, NULL))
    renamer->is_cancelled = TRUE;
  return !renamer->is_cancelled;
}

static int
open_local(const Renamer *renamer, const char *path)
{
  const char *build_id = renamer->dso->build_id;

  if (renamer->options->sysroot) {
    g_autofree char *inside = g_build_filename(renamer->options->sysroot, path, NULL);
    int fd = fw_keep_if_same_build(fw_open_regular(inside), build_id);

    if (fd >= 0)
      return fd;
  }
  return fw_keep_if_same_build(fw_open_regular(path), build_id);
}

static int
download(Renamer *renamer, gboolean is_debug)
{
  FwProgress progress = {.report = report_progress, .data = renamer};
  const char *build_id = renamer->dso->build_id;

  if (!renamer->options->fetch || renamer->is_cancelled)
    return -1;
  return fw_keep_if_same_build(renamer->options->fetch(build_id, is_debug, &progress), build_id);
}

/* Of the places where a debug file may be, only the one that names its build id is downloaded. */
static int
open_debug_file(const char *path, gpointer renamer)
{
  int fd = open_local(renamer, path);

  if (fd < 0 && strstr(path, "/.build-id/"))
    fd = download(renamer, TRUE);
  return fd;
}

static FwBinary *
find_binary(Renamer *renamer)
{
  FwOpener opener = {.open = open_debug_file, .data = renamer};
  const FwDso *dso = renamer->dso;
  fw_autofd int fd = open_local(renamer, dso->path);

  if (fd < 0)
    fd = download(renamer, FALSE);
  /* A debug file alone can name addresses, but it cannot turn file offsets into addresses. The
   * frames have addresses only if the binary was read when they were recorded. */
  if (fd < 0 && dso->was_read) {
    g_autofree char *path =
        g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", dso->build_id, dso->build_id + 2);

    fd = open_debug_file(path, renamer);
  }
  if (fd < 0)
    return NULL;
  return fw_binary_new(dso->path, fd, dso->build_id, &opener);
}

/* The frame @id, with its new names if it has any. */
static const FwFrame *
current_frame(const Renamer *renamer, guint32 id)
{
  if (renamer->sites[id])
    return &renamer->sites[id]->frame;
  return &renamer->profile->frames[id];
}

static guint64
sum_merit(const Renamer *renamer, const GArray *frame_ids)
{
  guint64 merit = 0;

  for (guint i = 0; i < frame_ids->len; i++) {
    const FwFrame *frame = current_frame(renamer, g_array_index(frame_ids, guint32, i));

    if (frame->symbol->is_named)
      merit += MERIT_OF_NAME;
    if (frame->file)
      merit += MERIT_OF_LINE;
  }
  return merit;
}

static gboolean
are_all_named(const Renamer *renamer, const GArray *frame_ids)
{
  for (guint i = 0; i < frame_ids->len; i++)
    if (!current_frame(renamer, g_array_index(frame_ids, guint32, i))->symbol->is_named)
      return FALSE;
  return TRUE;
}

/* Names the frames of the current binary again. Returns whether the new names were better. */
static gboolean
improve_binary(Renamer *renamer, const GArray *frame_ids)
{
  guint64 old_merit = sum_merit(renamer, frame_ids);
  FwBinary *binary;

  if (old_merit == (guint64)FULL_MERIT * frame_ids->len && !renamer->wants_data &&
      !renamer->wants_code)
    return FALSE;
  binary = find_binary(renamer);
  if (!binary)
    return FALSE;
  renamer->binaries->pdata[renamer->dso->id] = binary;

  for (guint i = 0; i < frame_ids->len; i++) {
    guint32 id = g_array_index(frame_ids, guint32, i);
    guint64 address = renamer->profile->frames[id].address;

    if (renamer->dso->was_read)
      renamer->sites[id] = fw_binary_site_at(binary, address, address);
    else
      renamer->sites[id] = fw_binary_site(binary, address);
  }
  if (sum_merit(renamer, frame_ids) > old_merit)
    return TRUE;

  for (guint i = 0; i < frame_ids->len; i++)
    renamer->sites[g_array_index(frame_ids, guint32, i)] = NULL;
  return FALSE;
}

/* For each binary, a GArray with the ids of its frames. Inlined ones are left out, because they are
 * named together with the frame that they are inlined into. */
static GPtrArray *
list_frames_by_binary(const FwProfile *profile)
{
  GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

  for (guint32 id = 0; id < profile->n_dsos; id++)
    g_ptr_array_add(lists, g_array_new(FALSE, FALSE, sizeof(guint32)));
  for (guint32 id = 1; id < profile->n_frames; id++) {
    const FwFrame *frame = &profile->frames[id];

    if (frame->symbol->dso && !frame->is_inlined)
      g_array_append_val(lists->pdata[frame->symbol->dso->id], id);
  }
  return lists;
}

/* A session is untrusted, and its build ids become parts of paths and URLs. */
static gboolean
is_build_id(const char *text)
{
  return text && strlen(text) > 2 && strspn(text, "0123456789abcdef") == strlen(text);
}

static void
find_names(Renamer *renamer, FwRenameResult *result)
{
  const FwProfile *profile = renamer->profile;
  g_autoptr(GPtrArray) frames_by_binary = list_frames_by_binary(profile);

  renamer->step_share = SEARCH_SHARE / profile->n_dsos;
  for (guint32 id = 1; id < profile->n_dsos; id++) {
    const GArray *frame_ids = frames_by_binary->pdata[id];

    renamer->step_start = (id - 1) * renamer->step_share;
    if (!report_progress(0, renamer))
      return;
    renamer->dso = &profile->dsos[id];
    if (is_build_id(renamer->dso->build_id))
      renamer->has_helped[id] = improve_binary(renamer, frame_ids);
    if (!are_all_named(renamer, frame_ids))
      result->unnamed++;
  }
}

/* Makes @frames those of @stack with their new names, the leaf first. */
static void
list_frames(const Renamer *renamer, guint32 stack, GPtrArray *frames)
{
  const FwProfile *profile = renamer->profile;
  guint n_inlined = 0; /* old frames at the end of the list that are inlined into the next one */

  g_ptr_array_set_size(frames, 0);
  for (; stack; stack = profile->stacks[stack].parent) {
    guint32 id = profile->stacks[stack].frame;
    FwFrame *old = &profile->frames[id];
    FwSite *site = renamer->sites[id];

    if (site) {
      /* The site brings its own inlined frames. */
      g_ptr_array_set_size(frames, (int)(frames->len - n_inlined));
      for (guint i = 0; i < site->n_inlined; i++)
        g_ptr_array_add(frames, &site->inlined[i]);
      g_ptr_array_add(frames, &site->frame);
    } else {
      g_ptr_array_add(frames, old);
    }
    n_inlined = old->is_inlined ? n_inlined + 1 : 0;
  }
}

static void
write_samples(Renamer *renamer, FwDataRenamer *data, FwWriter *writer)
{
  FwProfile *profile = renamer->profile;
  g_autoptr(GPtrArray) events = g_ptr_array_new();
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  g_autoptr(GPtrArray) waker_frames = g_ptr_array_new();
  g_autoptr(GPtrArray) free_frames = g_ptr_array_new();
  FwSink *sink = fw_writer_sink(writer);

  fw_forget_row_ids(profile);
  for (guint i = 0; i < profile->events->len; i++)
    g_ptr_array_add(events, fw_writer_copy_event(writer, profile->events->pdata[i]));

  renamer->step_start = SEARCH_SHARE;
  renamer->step_share = 1 - SEARCH_SHARE;
  for (guint32 i = 0; i < profile->n_samples; i++) {
    FwSample sample = {
        .event = events->pdata[fw_profile_event_index(profile, i)],
        .task = fw_profile_task(profile, i),
        .values = fw_profile_values(profile, i),
        .data = (FwData *)fw_profile_data(profile, i),
    };

    if (i % SAMPLES_PER_REPORT == 0 && !report_progress((double)i / profile->n_samples, renamer))
      return;
    list_frames(renamer, profile->stack[i], frames);
    sample.frames = (FwFrame **)frames->pdata;
    sample.n_frames = frames->len;
    list_frames(renamer, fw_profile_waker_stack(profile, i), waker_frames);
    sample.waker_frames = (FwFrame **)waker_frames->pdata;
    sample.n_waker_frames = waker_frames->len;
    list_frames(renamer, fw_profile_free_stack(profile, i), free_frames);
    sample.free_frames = (FwFrame **)free_frames->pdata;
    sample.n_free_frames = free_frames->len;
    if (renamer->wants_data) {
      guint32 helper = fw_data_renamer_improve(data, i, &sample);

      if (helper != 0)
        renamer->has_helped[helper] = TRUE;
    }
    sink->add(sink, &sample);
  }
}

/* @dso is the old session's, or that of a binary whose names have replaced the old ones. */
static FwBinary *
binary_of(const FwDso *dso, gpointer data)
{
  const Renamer *renamer = data;

  for (guint32 id = 1; id < renamer->profile->n_dsos; id++) {
    FwBinary *binary = renamer->binaries->pdata[id];

    if (binary && (dso == &renamer->profile->dsos[id] || dso == fw_binary_dso(binary)))
      return binary;
  }
  return NULL;
}

/* The old code must belong to the same binaries as the frames now do. */
static void
follow_renamed_frames(Renamer *renamer)
{
  FwProfile *profile = renamer->profile;
  g_autofree const FwDso **successors = g_new0(const FwDso *, profile->n_dsos);

  for (guint32 id = 1; id < profile->n_frames; id++)
    if (renamer->sites[id])
      successors[profile->frames[id].symbol->dso - profile->dsos] =
          renamer->sites[id]->frame.symbol->dso;
  for (guint i = 0; i < profile->code->functions->len; i++) {
    FwMachineCode *code = &g_array_index(profile->code->functions, FwMachineCode, i);

    if (successors[code->dso - profile->dsos])
      code->dso = successors[code->dso - profile->dsos];
  }
  fw_code_set_sort(profile->code);
}

/* No checksums are taken, because the files here need not be those of the recorded machine. */
static void
write_code(Renamer *renamer, FwWriter *writer)
{
  const FwProfile *profile = renamer->profile;
  FwCodeOptions options = {
      .find_binary = binary_of,
      .data = renamer,
      .omits_machine_code = g_strcmp0(fw_profile_meta(profile, FW_META_CODE), "omitted") == 0,
      .recorded_by = fw_profile_date(profile),
      .earlier = profile->code,
  };

  follow_renamed_frames(renamer);
  fw_writer_take_code(writer, fw_collect_code(fw_writer_frames(writer), &options),
                      options.omits_machine_code);
}

static void
write_notes(const FwProfile *profile, const FwRenameResult *result, FwWriter *writer)
{
  if (result->improved)
    fw_writer_add_note(
        writer,
        ngettext("%u binary was given better names later, whatever other notes say of it.",
                 "%u binaries were given better names later, whatever other notes say of them.",
                 result->improved),
        result->improved);
  for (guint i = 0; i < profile->notes->len; i++)
    fw_writer_add_note(writer, "%s", (char *)profile->notes->pdata[i]);
}

static void
write_processes(const FwProfile *profile, FwWriter *writer)
{
  for (guint32 id = 1; id < profile->n_executions; id++) {
    FwExecution execution = profile->executions[id];

    execution.id = 0;
    fw_writer_put_execution(writer, &execution);
  }
  for (guint32 i = 0; i < profile->n_resident_sizes; i++)
    fw_writer_add_resident_size(writer, &profile->resident_sizes[i]);
  for (guint32 i = 0; i < profile->n_watch_spans; i++)
    fw_writer_add_watch_span(writer, &profile->watch_spans[i]);
}

static void
copy_meta(gpointer key, gpointer value, gpointer writer)
{
  fw_writer_set_meta(writer, key, "%s", (char *)value);
}

static gboolean
write_session(Renamer *renamer, FwRenameResult *result, const char *path, GError **error)
{
  FwProfile *profile = renamer->profile;
  /* The writer borrows from this, so it must be freed first. */
  g_autoptr(FwDataRenamer) data =
      fw_data_renamer_new(profile, (FwBinary **)renamer->binaries->pdata);
  g_autoptr(FwWriter) writer = fw_writer_new(path, FALSE, error);

  if (!writer)
    return FALSE;
  write_samples(renamer, data, writer);
  for (guint32 id = 1; id < profile->n_dsos; id++)
    if (renamer->has_helped[id])
      result->improved++;
  write_notes(profile, result, writer);
  write_processes(profile, writer);
  g_hash_table_foreach(profile->meta, copy_meta, writer);
  if (renamer->is_cancelled)
    return fw_fail(error, FW_ERROR_CANCELLED, _("Cancelled."));

  write_code(renamer, writer);
  if (g_strcmp0(fw_profile_meta(profile, FW_META_STATE), "complete") == 0)
    return fw_writer_finish(writer, error);
  /* An interrupted recording stays marked as one. */
  if (!fw_writer_commit(writer, error))
    return FALSE;
  return fw_writer_sync(writer, error);
}

static void
free_binary(gpointer binary)
{
  if (binary)
    fw_binary_free(binary);
}

gboolean
fw_rename(const char *input, const char *output_path, gboolean replace,
          const FwRenameOptions *options, FwRenameResult *result, GError **error)
{
  FwOutputFlags flags = FW_OUTPUT_SESSION | (replace ? FW_OUTPUT_REPLACE : 0);
  g_autoptr(FwProfile) profile = fw_session_load(input, NULL, error);
  g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func(free_binary);
  g_autofree FwSite **sites = NULL;
  g_autofree gboolean *has_helped = NULL;
  g_autoptr(FwOutput) output = NULL;
  Renamer renamer;

  *result = (FwRenameResult){0};
  if (!profile)
    return FALSE;
  output = fw_output_new(output_path, flags, error);
  if (!output)
    return FALSE;

  sites = g_new0(FwSite *, profile->n_frames);
  has_helped = g_new0(gboolean, profile->n_dsos);
  g_ptr_array_set_size(binaries, (int)profile->n_dsos);
  renamer = (Renamer){
      .options = options,
      .profile = profile,
      .binaries = binaries,
      .has_helped = has_helped,
      .wants_data = fw_data_may_improve(profile),
      .wants_code = !fw_profile_meta(profile, FW_META_CODE),
      .sites = sites,
  };
  find_names(&renamer, result);
  if (!write_session(&renamer, result, output->temporary, error))
    return FALSE;
  return fw_output_commit(output, error);
}
