#include "naming/rename.h"

#include "base/output.h"
#include "import/perf/finder.h"
#include "session/session.h"

typedef struct {
  const FwRenameOptions *options;
  FwProfile *profile;
  const FwDso *dso;  /* that is being looked for */
  double from, span; /* its part of the progress */
  gboolean is_cancelled;
  GPtrArray *binaries; /* by dso; NULL for one that stays as it is */
  FwSite **sites;      /* by frame, likewise */
} Renamer;

static gboolean
report(double fraction, gpointer data)
{
  Renamer *renamer = data;

  renamer->is_cancelled |= !fw_progress_report(
      renamer->options->progress, renamer->from + renamer->span * MAX(fraction, 0), NULL);
  return !renamer->is_cancelled;
}

static int
open_local(const Renamer *renamer, const char *path)
{
  g_autofree char *inside = g_build_filename(renamer->options->sysroot ?: "/", path, NULL);
  int fd = fw_if_id_agrees(fw_open_regular(inside), renamer->dso->build_id);

  return fd >= 0 ? fd : fw_if_id_agrees(fw_open_regular(path), renamer->dso->build_id);
}

static int
fetch(Renamer *renamer, gboolean is_debug)
{
  return renamer->options->fetch && !renamer->is_cancelled
             ? fw_if_id_agrees(renamer->options->fetch(renamer->dso->build_id, is_debug,
                                                       &(FwProgress){report, renamer}),
                               renamer->dso->build_id)
             : -1;
}

static int
open_debug(const char *path, gpointer renamer)
{
  int fd = open_local(renamer, path);

  return fd < 0 && strstr(path, "/.build-id/") ? fetch(renamer, TRUE) : fd;
}

static FwBinary *
find_binary(Renamer *renamer)
{
  const FwDso *dso = renamer->dso;
  fw_autofd int fd = open_local(renamer, dso->path);

  /* A debug file alone has the addresses, but cannot turn offsets into them. */
  if (fd < 0 && (fd = fetch(renamer, FALSE)) < 0 && dso->was_read) {
    g_autofree char *path =
        g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", dso->build_id, dso->build_id + 2);

    fd = open_debug(path, renamer);
  }
  return fd < 0 ? NULL
                : fw_binary_new(dso->path, fd, dso->build_id, &(FwOpener){open_debug, renamer});
}

/* A frame's name counts for more than its line. */
static guint
merit(const FwFrame *frame)
{
  return 2 * frame->symbol->is_named + (frame->file != NULL);
}

/* @frames are the ids of the binary's own. It keeps the new sites only if they say more. */
static gboolean
improve(Renamer *renamer, const GArray *frames)
{
  const FwFrame *old = renamer->profile->frames;
  guint64 before = 0, after = 0;
  FwBinary *binary;

  for (guint i = 0; i < frames->len; i++)
    before += merit(&old[g_array_index(frames, guint32, i)]);
  if (before == 3ULL * frames->len || !(binary = find_binary(renamer)))
    return FALSE;
  for (guint i = 0; i < frames->len; i++) {
    guint32 id = g_array_index(frames, guint32, i);

    renamer->sites[id] = renamer->dso->was_read
                             ? fw_binary_site_at(binary, old[id].address, old[id].address)
                             : fw_binary_site(binary, old[id].address);
    after += merit(&renamer->sites[id]->frame);
  }
  if (after > before) {
    renamer->binaries->pdata[renamer->dso->id] = binary;
    return TRUE;
  }
  for (guint i = 0; i < frames->len; i++)
    renamer->sites[g_array_index(frames, guint32, i)] = NULL;
  fw_binary_free(binary);
  return FALSE;
}

static void
find_names(Renamer *renamer, FwRenameResult *result)
{
  const FwProfile *profile = renamer->profile;
  g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

  for (guint32 id = 0; id < profile->n_dsos; id++)
    g_ptr_array_add(frames, g_array_new(FALSE, FALSE, sizeof(guint32)));
  for (guint32 id = 1; id < profile->n_frames; id++)
    if (profile->frames[id].symbol->dso && !profile->frames[id].is_inlined)
      g_array_append_val(frames->pdata[profile->frames[id].symbol->dso->id], id);
  renamer->span = 0.8 / profile->n_dsos;
  for (guint32 id = 1; id < profile->n_dsos && report(0, renamer);
       id++, renamer->from += renamer->span) {
    const GArray *own = frames->pdata[id];
    const char *build_id = profile->dsos[id].build_id;
    gboolean is_named = TRUE;

    renamer->dso = &profile->dsos[id];
    if (build_id && strlen(build_id) > 2 && !build_id[strspn(build_id, "0123456789abcdef")])
      result->improved += improve(renamer, own);
    for (guint i = 0; i < own->len; i++) {
      guint32 frame = g_array_index(own, guint32, i);

      is_named &= (renamer->sites[frame] ? &renamer->sites[frame]->frame : &profile->frames[frame])
                      ->symbol->is_named;
    }
    result->unnamed += !is_named;
  }
}

static void
put_frames(const Renamer *renamer, guint32 stack, GPtrArray *frames)
{
  const FwProfile *profile = renamer->profile;
  guint inlined = 0;

  g_ptr_array_set_size(frames, 0);
  for (; stack; stack = profile->stacks[stack].parent) {
    FwFrame *frame = &profile->frames[profile->stacks[stack].frame];
    FwSite *site = renamer->sites[profile->stacks[stack].frame];

    if (site)
      g_ptr_array_set_size(frames, (int)(frames->len - inlined));
    for (guint i = 0; site && i < site->n_inlined; i++)
      g_ptr_array_add(frames, &site->inlined[i]);
    g_ptr_array_add(frames, site ? &site->frame : frame);
    inlined = frame->is_inlined ? inlined + 1 : 0;
  }
}

/* The profile is ours alone, and its rows become the writer's, which numbers them anew. */
static void
forget_ids(FwProfile *profile)
{
#define FORGET(rows)                                                                               \
  for (guint32 id = 0; id < profile->n_##rows; id++)                                               \
  profile->rows[id].id = 0
  FORGET(dsos);
  FORGET(symbols);
  FORGET(frames);
  FORGET(tasks);
  FORGET(data);
#undef FORGET
}

static gboolean
write_session(Renamer *renamer, FwWriter *writer, GError **error)
{
  FwProfile *profile = renamer->profile;
  g_autoptr(GPtrArray) events = g_ptr_array_new(), frames = g_ptr_array_new();
  FwSink *sink = fw_writer_sink(writer);
  GHashTableIter iter;
  gpointer key, value;

  forget_ids(profile);
  for (guint i = 0; i < profile->events->len; i++)
    g_ptr_array_add(events, fw_writer_copy_event(writer, profile->events->pdata[i]));
  for (guint i = 0; i < profile->notes->len; i++)
    fw_writer_add_note(writer, "%s", (char *)profile->notes->pdata[i]);
  renamer->from = 0.8;
  renamer->span = 0.2;
  for (guint32 i = 0;
       i < profile->n_samples && (i % 65536 || report((double)i / profile->n_samples, renamer));
       i++) {
    FwSample sample = {events->pdata[profile->event[i]], &profile->tasks[profile->task[i]],
                       fw_profile_values(profile, i),
                       .data = (FwData *)fw_profile_data(profile, i)};

    put_frames(renamer, profile->stack[i], frames);
    sample.frames = (FwFrame **)frames->pdata;
    sample.n_frames = frames->len;
    sink->add(sink, &sample);
  }
  for (g_hash_table_iter_init(&iter, profile->meta); g_hash_table_iter_next(&iter, &key, &value);)
    fw_writer_set_meta(writer, key, "%s", (char *)value);
  if (renamer->is_cancelled)
    return fw_fail(error, FW_ERROR_CANCELLED, _("Cancelled."));
  /* An interrupted recording stays one. */
  return g_strcmp0(fw_profile_meta(profile, FW_META_STATE), "complete") == 0
             ? fw_writer_finish(writer, error)
             : fw_writer_commit(writer, error) && fw_writer_sync(writer, error);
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
  g_autoptr(FwProfile) profile = fw_session_load(input, NULL, error);
  g_autoptr(FwOutput) output =
      profile
          ? fw_output_new(output_path, FW_OUTPUT_SESSION | (replace ? FW_OUTPUT_REPLACE : 0), error)
          : NULL;
  g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func(free_binary);
  g_autofree FwSite **sites = output ? g_new0(FwSite *, profile->n_frames) : NULL;
  Renamer renamer = {options, profile, .binaries = binaries, sites};
  FwWriter *writer = output ? fw_writer_new(output->temporary, FALSE, error) : NULL;
  gboolean is_written;

  *result = (FwRenameResult){0};
  if (!writer)
    return FALSE;
  g_ptr_array_set_size(binaries, (int)profile->n_dsos);
  find_names(&renamer, result);
  if (result->improved)
    fw_writer_add_note(
        writer,
        ngettext("%u binary was given better names later, whatever other notes say of it.",
                 "%u binaries were given better names later, whatever other notes say of them.",
                 result->improved),
        result->improved);
  is_written = write_session(&renamer, writer, error);
  fw_writer_free(writer);
  return is_written && fw_output_commit(output, error);
}
