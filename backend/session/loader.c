/* The ways to load a session. Each reads the small tables, whose rows the samples refer to, and
 * then the samples that it chooses.
 *
 * A preview takes short stretches of samples at even distances, and weighs each sample by the
 * number that it stands for.
 *
 * For a part, the file is read twice. The first pass loads one piece of the samples after the other
 * and keeps only a bit for each, which says whether it matches. The second loads those that do. */
#include "session/session.h"

#include "base/text.h"
#include "model/own-work.h"
#include "session/blocks.h"
#include "session/columns.h"
#include "session/facts.h"
#include "session/small-tables.h"
#include "session/stack-runs.h"
#include "session/symbols.h"
#include "system/memory.h"

/* What a session takes once it is on show, with its selection and its call tree. These are a little
 * above what tests/bench/large.sh measures. */
#define SAMPLE_BYTES 26
#define DETAIL_BYTES 24
#define STACK_BYTES 24

#define PIECE_SAMPLES (1024 * FW_SEGMENT_SAMPLES)

/* The share of the time for loading a part that its first pass is taken to need. */
#define FIRST_PASS_SHARE 0.7

typedef struct {
  FwScan scan;
  FwLargeTables tables;
} Session;

static void
clear_session(Session *session)
{
  fw_scan_clear(&session->scan);
  fw_large_tables_clear(&session->tables);
  g_clear_pointer(&session->scan.profile, fw_profile_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, clear_session)

static gboolean
open_session(Session *session, const char *path, GError **error)
{
  FwScan *scan = &session->scan;

  *scan = (FwScan){.path = path, .profile = fw_profile_new()};
  if (!fw_scan_open(scan, error) || !fw_small_tables_read(scan, error))
    return FALSE;
  scan->profile->saved_at = scan->file.st_mtime;
  fw_symbols_settle(scan->profile);
  return fw_large_tables_measure(scan, &session->tables, error);
}

/* The profile has its samples, its stacks, its start and its end. */
static void
settle(FwProfile *profile)
{
  fw_profile_detach_own_work(profile);
  fw_facts_count_samples(profile);
  fw_profile_find_event_roles(profile);
  fw_blocks_derive_columns(profile);
  fw_facts_find_fields(profile);
}

/* The bytes that @n_samples of the session are likely to take. */
static guint64
estimate_memory(const FwLargeTables *tables, guint32 n_samples)
{
  double whole = (double)tables->n_samples * SAMPLE_BYTES +
                 (double)tables->details.length * DETAIL_BYTES +
                 (double)tables->stacks.length * STACK_BYTES;

  return (guint64)(whole * n_samples / MAX(tables->n_samples, 1));
}

static gboolean
check_memory(const Session *session, guint32 n_samples, GError **error)
{
  guint64 needed = estimate_memory(&session->tables, n_samples);
  guint64 available = fw_available_memory();
  g_autofree char *count = fw_format_count(n_samples);
  g_autofree char *need = fw_format_size(needed);
  g_autofree char *have = fw_format_size(available);

  if (needed <= available)
    return TRUE;
  return fw_fail(error, FW_ERROR_TOO_LARGE,
                 _("%s samples of “%s” need about %s of memory, and %s is available. Open fewer, "
                   "with a filter such as “time < 10s”."),
                 count, session->scan.path, need, have);
}

static gboolean
load_whole(Session *session, const FwProgress *progress, GError **error)
{
  FwSampleChoice all = {.to = session->tables.n_samples, .with_all_stacks = TRUE};

  if (!fw_columns_load(&session->scan, &session->tables, &all, progress, error))
    return FALSE;
  fw_facts_find_start_and_end(session->scan.profile);
  settle(session->scan.profile);
  return TRUE;
}

FwProfile *
fw_session_load(const char *path, const FwProgress *progress, GError **error)
{
  g_auto(Session) session = {0};

  if (!open_session(&session, path, error) ||
      !check_memory(&session, session.tables.n_samples, error) ||
      !load_whole(&session, progress, error))
    return NULL;
  return g_steal_pointer(&session.scan.profile);
}

FwProfile *
fw_session_load_heading(const char *path, GError **error)
{
  g_autoptr(FwProfile) profile = fw_profile_new();
  g_auto(FwScan) scan = {.path = path, .profile = profile};

  if (!fw_scan_open(&scan, error) || !fw_small_tables_read_heading(&scan, error))
    return NULL;
  fw_facts_find_start_and_end(profile);
  return g_steal_pointer(&profile);
}

static gboolean
load_wanted(Session *session, const guint64 *wanted, guint factor, const FwProgress *progress,
            GError **error)
{
  FwSampleChoice choice = {.to = session->tables.n_samples, .wanted = wanted, .factor = factor};

  return fw_columns_load(&session->scan, &session->tables, &choice, progress, error) &&
         fw_stack_runs_read_sampled(&session->scan, &session->tables.stacks, error);
}

static gboolean
load_one_in(Session *session, guint factor, GError **error)
{
  gsize n_words = session->tables.n_samples / 64 + 1;
  g_autofree guint64 *wanted = g_new0(guint64, n_words);

  for (gsize word = factor / 2; word < n_words; word += factor)
    wanted[word] = G_MAXUINT64;
  if (!load_wanted(session, wanted, factor, NULL, error))
    return FALSE;
  fw_facts_find_start_and_end(session->scan.profile);
  settle(session->scan.profile);
  return TRUE;
}

FwProfile *
fw_session_load_preview(const char *path, guint *one_in, GError **error)
{
  g_auto(Session) session = {0};

  if (!open_session(&session, path, error))
    return NULL;
  *one_in = session.tables.n_samples / FW_PREVIEW_SAMPLES + 1;
  if (*one_in == 1 ? !load_whole(&session, NULL, error) : !load_one_in(&session, *one_in, error))
    return NULL;
  return g_steal_pointer(&session.scan.profile);
}

guint32
fw_session_count_samples(const char *path)
{
  g_auto(FwScan) scan = {.path = path};
  g_auto(FwScanTable) samples = {0};

  if (!fw_scan_open(&scan, NULL) ||
      !fw_scan_measure(&scan, &fw_sample_table, FW_LEAST_ROW_BYTES, &samples, NULL))
    return 0;
  return samples.length - 1;
}

/* What the first pass learns. */
typedef struct {
  guint64 *wanted;
  guint32 n_wanted;
  guint64 start_ns, end_ns;
} Survey;

/* A time in a filter counts from the start, so all pieces take that of the first. */
static void
survey_piece(Survey *survey, FwProfile *piece, guint32 from, const FwSessionPart *part)
{
  g_autofree guint64 *bits = NULL;

  fw_facts_find_start_and_end(piece);
  if (from == 0)
    survey->start_ns = piece->start_ns;
  survey->end_ns = MAX(survey->end_ns, piece->end_ns);
  piece->start_ns = survey->start_ns;
  settle(piece);

  bits = part->match(piece, part->filter);
  for (guint32 i = 0; i < piece->n_samples; i++) {
    if (FW_HAS(bits[i / 64], i % 64)) {
      survey->wanted[(from + i) / 64] |= 1ULL << i % 64;
      survey->n_wanted++;
    }
  }
}

static gboolean
survey_session(Session *session, const FwSessionPart *part, Survey *survey,
               const FwProgress *progress, GError **error)
{
  guint32 n_samples = session->tables.n_samples;
  FwProfile *piece = session->scan.profile;

  for (guint32 from = 0; from < n_samples; from += PIECE_SAMPLES) {
    FwSampleChoice choice = {
        .from = from,
        .to = MIN(from + PIECE_SAMPLES, n_samples),
        .with_all_stacks = from == 0,
    };

    if (!fw_columns_load(&session->scan, &session->tables, &choice, NULL, error))
      return FALSE;
    survey_piece(survey, piece, from, part);
    fw_profile_drop_samples(piece);
    if (!fw_progress_report(progress, FIRST_PASS_SHARE * choice.to / n_samples, error))
      return FALSE;
  }
  g_clear_pointer(&piece->stacks, g_free);
  piece->n_stacks = 0;
  return TRUE;
}

static gboolean
report_second_pass(double fraction, gpointer progress)
{
  return fw_progress_report(progress, FIRST_PASS_SHARE + (1 - FIRST_PASS_SHARE) * fraction, NULL);
}

static void
note_part(FwProfile *profile, guint32 n_samples, const char *filter)
{
  g_autofree char *loaded = fw_format_count(profile->n_samples);
  g_autofree char *all = fw_format_count(n_samples);
  g_autofree char *note = g_strdup_printf(
      _("Only the %s of %s samples that match “%s” are loaded. Totals and shares are of those."),
      loaded, all, filter);

  profile->part = g_string_chunk_insert(profile->strings, note);
}

FwProfile *
fw_session_load_part(const char *path, const FwSessionPart *part, const FwProgress *progress,
                     GError **error)
{
  FwProgress second_pass = {.report = report_second_pass, .data = (gpointer)progress};
  g_auto(Session) session = {0};
  g_autofree guint64 *wanted = NULL;
  FwProfile *profile;
  Survey survey;

  if (!open_session(&session, path, error))
    return NULL;
  wanted = g_new0(guint64, session.tables.n_samples / 64 + 1);
  survey = (Survey){.wanted = wanted};
  if (!survey_session(&session, part, &survey, progress, error) ||
      !check_memory(&session, survey.n_wanted, error) ||
      !load_wanted(&session, wanted, 1, &second_pass, error))
    return NULL;

  profile = g_steal_pointer(&session.scan.profile);
  profile->start_ns = survey.start_ns;
  profile->end_ns = MAX(survey.end_ns, survey.start_ns);
  settle(profile);
  note_part(profile, session.tables.n_samples, part->filter_text);
  return profile;
}
