#include "analysis/code/listing-text.h"

#include "base/text.h"
#include "model/code.h"

char *
fw_listing_describe(const FwListing *listing)
{
  const FwSelection *selection = listing->selection;
  g_autofree char *self = fw_format_share(listing->self.cost, selection->cost);
  g_autofree char *total = fw_format_share(listing->total.cost, selection->cost);
  g_autofree char *cost = fw_event_format_cost(selection->event, listing->total.cost);
  /* Translators: such as "12.0% of the selection in itself, 40.0% with its calls. Percentages are
   * of those 1.20 s." */
  g_autofree char *text = g_strdup_printf(
      _("%s of the selection in itself, %s with its calls. Percentages are of those %s."), self,
      total, cost);

  return fw_printable(text);
}

static char *
explain_lack(const FwListing *listing)
{
  const char *code = fw_profile_meta(listing->selection->profile, FW_META_CODE);
  const FwDso *dso = listing->symbol->dso;
  const char *reason;

  if (!listing->lacks_code)
    return NULL;
  if (fw_dso_is_jit(dso))
    return g_strdup(_("A JIT made this function, and its instructions are not kept. Only a jitdump "
                      "file gives it lines."));
  if (listing->selection->profile->is_summed && !(dso && dso->build_id))
    return g_strdup(_("The imported file has no machine code. Only the lines and addresses that it "
                      "names are listed."));
  if (dso && dso->is_kernel)
    reason = _("A session keeps none of the kernel’s machine code.");
  else if (!dso || (!dso->was_read && !dso->build_id))
    reason = _("This code was made while the program ran, or its binary could not be read.");
  else if (g_strcmp0(code, "omitted") == 0)
    reason = _("This session was made without machine code. Record again, and keep it.");
  else if (!code || !dso->was_read)
    reason = _("The session lacks this machine code. “flamewatch-cli names” adds it, where the "
               "binary is at hand.");
  else
    reason = _("This machine code was not kept: its function has no known bounds, is very large, "
               "or is among the least sampled.");
  return g_strconcat(reason, " ", _("Only sampled addresses are listed."), NULL);
}

static FwSkid
skid_of(const FwEvent *event)
{
  if (fw_event_is_simulated(event) || event->watch.access || fw_event_is_waits(event))
    return FW_SKID_NONE;
  if (event->skid != FW_SKID_UNKNOWN)
    return event->skid;
  if (fw_event_nanoseconds(event) > 0)
    return FW_SKID_TIMER;
  return event->addr_source ? FW_SKID_NONE : FW_SKID_UNKNOWN;
}

static const char *
explain_skid(const FwListing *listing)
{
  const FwEvent *event = listing->selection->event;

  if (listing->self.samples == 0 || fw_dso_is_jit(listing->symbol->dso))
    return NULL;
  if (fw_selection_is_of_heap(listing->selection))
    return _("A block counts for the call that allocated it.");
  if (g_strcmp0(event->addr_source, "decoded") == 0)
    return _("Skid: a sample with a data address is on the instruction that made the access. Any "
             "other is usually just after the instruction that took the time.");
  switch (skid_of(event)) {
  case FW_SKID_NONE:
    return NULL;
  case FW_SKID_TIMER:
    return _("Skid: a timer’s sample is usually just after the instruction that took the time.");
  case FW_SKID_COUNTER:
    return _("Skid: this event is not precise, so a sample can be many instructions after the one "
             "that caused it. Record it with “:pp” if the CPU allows that.");
  case FW_SKID_UNKNOWN:
  default:
    return _("Skid: unless this event is precise, a sample can be many instructions after the one "
             "that caused it.");
  }
}

char *
fw_listing_list_notes(const FwListing *listing)
{
  g_autofree char *lack = explain_lack(listing);
  const char *skid = explain_skid(listing);
  g_autoptr(GPtrArray) notes = g_ptr_array_new();

  if (lack)
    g_ptr_array_add(notes, lack);
  else if (listing->files->len == 0)
    g_ptr_array_add(notes, _("This code has no source lines. Build it with -g, or find its debug "
                             "file."));
  if (skid)
    g_ptr_array_add(notes, (gpointer)skid);
  return notes->len > 0 ? fw_printable_lines(notes) : NULL;
}

char *
fw_listing_inlined_calls(const FwListing *listing, const FwListedInstruction *instruction)
{
  GString *text;

  if (instruction->n_frames < 2)
    return NULL;
  text = g_string_new(NULL);
  for (guint depth = 1; depth < instruction->n_frames; depth++) {
    const char *name = fw_listing_frame(listing, instruction, depth)->function;

    g_string_append_printf(text, "%s%s", depth > 1 ? " > " : "", name);
  }
  return g_string_free(text, FALSE);
}
