#include "analysis/select/wait-pieces.h"

#include "filter/compare.h"

gboolean
fw_comparison_is_time_range(const FwFilter *comparison)
{
  return comparison->term->field == FW_FIELD_TIME && comparison->op != FW_OP_EQ &&
         comparison->op != FW_OP_NE && comparison->op != FW_OP_BITS;
}

/* Adds each time at which a comparison in @filter changes its answer. */
static void
add_bounds(GArray *bounds, const FwFilter *filter, FwBasis basis)
{
  if (filter->kind != FW_FILTER_COMPARISON) {
    for (guint i = 0; i < filter->children->len; i++)
      add_bounds(bounds, filter->children->pdata[i], basis);
  } else if (fw_comparison_is_time_range(filter)) {
    struct fw_range range = fw_comparison_range(filter, basis);
    /* An open end comes out as 0, which no wait crosses. */
    guint64 ends[] = {range.low, range.low + range.span + 1};

    g_array_append_vals(bounds, ends, G_N_ELEMENTS(ends));
  }
}

static int
earliest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

static void
cut_wait(GArray *pieces, FwWaitPiece wait, const GArray *bounds)
{
  FwWaitPiece rest = wait;

  for (guint i = 0; i < bounds->len; i++) {
    guint64 bound = g_array_index(bounds, guint64, i);
    FwWaitPiece piece = {.sample = wait.sample, .start_ns = rest.start_ns, .end_ns = bound};

    if (bound >= wait.end_ns)
      break;
    if (bound > rest.start_ns) {
      g_array_append_val(pieces, piece);
      rest.start_ns = bound;
    }
  }
  if (rest.start_ns != wait.start_ns)
    g_array_append_val(pieces, rest);
}

GArray *
fw_wait_pieces_cut(const FwProfile *profile, const FwFilter *filter)
{
  GArray *pieces = g_array_new(FALSE, FALSE, sizeof(FwWaitPiece));
  g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(guint64));

  if (FW_HAS(profile->fields, FW_FIELD_DURATION))
    add_bounds(bounds, filter, (FwBasis){.start_ns = profile->start_ns});
  if (bounds->len == 0)
    return pieces;
  g_array_sort(bounds, earliest_first);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    FwWaitPiece wait = {
        .sample = i,
        .start_ns = fw_profile_value(profile, i, FW_FIELD_TIME),
        .end_ns = fw_profile_end_time(profile, i),
    };

    if (wait.end_ns > wait.start_ns && fw_profile_has(profile, i, FW_FIELD_TIME))
      cut_wait(pieces, wait, bounds);
  }
  return pieces;
}

/* The part of the cost of the wait @sample that lies before @time, which is within the wait. */
static guint64
cost_before(const FwProfile *profile, guint32 sample, guint64 time)
{
  __extension__ typedef unsigned __int128 Product;
  guint64 start = fw_profile_value(profile, sample, FW_FIELD_TIME);
  guint64 length = fw_profile_end_time(profile, sample) - start;

  return (guint64)((Product)fw_profile_cost(profile, sample) * (time - start) / MAX(length, 1));
}

guint64
fw_wait_piece_cost(const FwProfile *profile, const FwWaitPiece *piece)
{
  return cost_before(profile, piece->sample, piece->end_ns) -
         cost_before(profile, piece->sample, piece->start_ns);
}
