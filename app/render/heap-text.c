#include "render/heap-text.h"

#include "base/text.h"

#define NS_PER_SECOND 1e9
#define LEAST_ROUNDED_COUNT 1000
#define FRAME_SEPARATOR " < "

static const FwProfile *
profile_of(const FwLiveBytes *live)
{
  return live->sites->selection->profile;
}

char *
fw_heap_format_bytes(const FwProfile *profile, guint64 bytes)
{
  g_autofree char *size = fw_format_size(bytes);

  return g_strconcat(fw_profile_heap_is_sampled(profile) && bytes > 0 ? "≈" : "", size, NULL);
}

char *
fw_heap_format_blocks(const FwProfile *profile, guint64 n_blocks)
{
  gboolean is_estimate = fw_profile_heap_is_sampled(profile);
  g_autofree char *count = is_estimate && n_blocks >= LEAST_ROUNDED_COUNT
                               ? fw_format_quantity((double)n_blocks, NULL)
                               : fw_format_count(n_blocks);
  g_autofree char *figure = g_strconcat(is_estimate ? "≈" : "", count, NULL);

  return g_strdup_printf(ngettext("%s block", "%s blocks", n_blocks), figure);
}

char *
fw_heap_format_moment(const FwProfile *profile, guint64 time_ns)
{
  return g_strdup_printf("%.3f s", ((double)time_ns - (double)profile->start_ns) / NS_PER_SECOND);
}

/* Labels */

/* Each is such as "grow (table.c:40)". There is at least one. */
static GStrv
split_frames(const FwHeapSite *site)
{
  const char *name = fw_heap_site_short_name(site);

  return g_strsplit(*name ? name : FW_UNKNOWN, FRAME_SEPARATOR, -1);
}

static char *
function_of(const char *frame)
{
  const char *place = g_str_has_suffix(frame, ")") ? g_strrstr(frame, " (") : NULL;

  return place ? g_strndup(frame, place - frame) : g_strdup(frame);
}

/* How many of their innermost functions two sites have in common. */
static guint
count_common_functions(GStrv frames, GStrv others)
{
  guint depth = 0;

  for (; frames[depth] && others[depth]; depth++) {
    g_autofree char *function = function_of(frames[depth]);
    g_autofree char *other = function_of(others[depth]);

    if (strcmp(function, other) != 0)
      break;
  }
  return depth;
}

static guint
count_common_frames(GStrv frames, GStrv others)
{
  guint depth = 0;

  while (frames[depth] && g_strcmp0(frames[depth], others[depth]) == 0)
    depth++;
  return depth;
}

/* The most that @count gives for @frames and the site of any band but @band. */
static guint
find_most_in_common(const FwLiveBytes *live, guint band, GStrv frames,
                    guint (*count)(GStrv frames, GStrv others))
{
  guint most = 0;

  for (guint other = 0; other < live->n_bands; other++) {
    g_auto(GStrv) others = split_frames(live->bands[other]);
    guint common = other == band ? 0 : count(frames, others);

    most = MAX(most, common);
  }
  return most;
}

/* Many programs allocate through a function of their own, with which all their sites start. So the
 * label is the innermost function that sets a site apart, or else the innermost such line. */
char *
fw_heap_band_label(const FwLiveBytes *live, guint band)
{
  g_auto(GStrv) frames = split_frames(live->bands[band]);
  guint depth = find_most_in_common(live, band, frames, count_common_functions);
  g_autofree char *label = NULL;
  g_autofree char *shortened = NULL;

  if (frames[depth]) {
    label = function_of(frames[depth]);
  } else {
    depth = find_most_in_common(live, band, frames, count_common_frames);
    label = g_strdup(frames[depth] ? frames[depth] : frames[depth - 1]);
  }
  shortened = fw_short_name(label);
  return fw_printable(shortened);
}

/* Tooltips */

guint64
fw_heap_resident_at(const FwLiveBytes *live, guint64 time_ns)
{
  guint n_before = fw_live_bytes_count_resident(live, time_ns);
  guint n_up_to = fw_live_bytes_count_resident(live, time_ns + 1);

  if (n_up_to == 0 || n_before == live->resident->len)
    return 0;
  return g_array_index(live->resident, FwResidentSize, n_up_to - 1).bytes;
}

static void
add_line(GString *text, const char *format, const char *value)
{
  if (text->len > 0)
    g_string_append_c(text, '\n');
  g_string_append_printf(text, format, value);
}

static void
add_bytes(GString *text, const char *format, const FwLiveBytes *live, guint64 bytes)
{
  g_autofree char *size = fw_heap_format_bytes(profile_of(live), bytes);

  add_line(text, format, size);
}

static void
add_name(GString *text, const FwHeapSite *site)
{
  g_auto(GStrv) frames = split_frames(site);

  for (guint depth = 0; frames[depth]; depth++) {
    g_autofree char *shortened = fw_short_name(frames[depth]);
    g_autofree char *printable = fw_printable(shortened);

    add_line(text, depth == 0 ? "%s" : _("  called from %s"), printable);
  }
}

char *
fw_heap_explain_band(const FwLiveBytes *live, guint band, guint n_others, const FwHeldBytes *held)
{
  GString *text = g_string_new(NULL);

  if (band == FW_OTHER_BAND)
    g_string_printf(text, ngettext("%u other site", "%u other sites", n_others), n_others);
  else
    add_name(text, live->bands[band]);
  if (held) {
    g_autofree char *time = fw_heap_format_moment(profile_of(live), held->time_ns);
    g_autofree char *size = fw_heap_format_bytes(profile_of(live), held->bytes[band]);
    g_autofree char *share = fw_format_share(held->bytes[band], held->total);

    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("Held at %s: %s (%s)"), time, size, share);
  }
  if (band != FW_OTHER_BAND) {
    add_bytes(text, _("Allocated in all: %s"), live, live->bands[band]->allocated.bytes);
    add_bytes(text, _("Still live at the end: %s"), live, live->bands[band]->at_end.bytes);
  }
  return g_string_free(text, FALSE);
}

char *
fw_heap_explain_moment(const FwLiveBytes *live, const FwHeldBytes *held)
{
  GString *text = g_string_new(NULL);
  g_autofree char *time = fw_heap_format_moment(profile_of(live), held->time_ns);
  guint64 resident = fw_heap_resident_at(live, held->time_ns);

  add_line(text, held->time_ns == live->sites->peak.time_ns ? _("The peak, at %s") : _("At %s"),
           time);
  add_bytes(text, _("Heap: %s"), live, held->total);
  if (resident > 0) {
    g_autofree char *size = fw_format_size(resident);

    add_line(text, _("Resident, with code, stacks and files: %s"), size);
  }
  return g_string_free(text, FALSE);
}
