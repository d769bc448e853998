#include "analysis/code/mark.h"

#include "base/text.h"

/* A tooltip has the innermost frames, and must fit on the screen. */
#define MAX_EXPLAINED_FRAMES 10
#define MAX_NAME_CHARS 80

FwCodeMark
fw_mark_instruction(const FwListing *listing, guint instruction, const char *file)
{
  FwCodeMark mark = {.instruction = instruction, .file = file};

  if (instruction == FW_NO_INSTRUCTION)
    return mark;
  mark.line = fw_listing_line_in(listing, instruction, file);
  if (mark.line == 0) {
    const FwListedLine *own =
        fw_listing_line(listing, fw_listing_instruction(listing, instruction), 0);

    mark.file = own->file ? own->file : file;
    mark.line = own->number;
  }
  return mark;
}

FwCodeMark
fw_mark_line(const FwListing *listing, const char *file, guint32 line)
{
  guint hottest = fw_listing_hottest_of(listing, file, line);

  if (line == 0)
    return fw_mark_instruction(listing, hottest, file);
  return (FwCodeMark){.instruction = hottest, .file = file, .line = line};
}

FwCodeMark
fw_mark_place(const FwListing *listing, guint64 address, const char *file, guint32 line)
{
  const char *first_file = listing->files->len > 0 ? listing->files->pdata[0] : NULL;
  guint instruction = address ? fw_listing_find(listing, address) : FW_NO_INSTRUCTION;
  guint index;

  if (!file || !g_ptr_array_find_with_equal_func(listing->files, file, g_str_equal, &index)) {
    if (instruction == FW_NO_INSTRUCTION)
      instruction = listing->hottest;
    return fw_mark_instruction(listing, instruction, first_file);
  }
  file = listing->files->pdata[index];
  if (instruction == FW_NO_INSTRUCTION)
    return fw_mark_line(listing, file, line);
  if (line != 0 && fw_listing_is_from(listing, instruction, file, line))
    return (FwCodeMark){.instruction = instruction, .file = file, .line = line};
  return fw_mark_instruction(listing, instruction, file);
}

gboolean
fw_mark_covers(const FwListing *listing, FwCodeMark mark, guint instruction)
{
  return mark.line != 0 && fw_listing_is_from(listing, instruction, mark.file, mark.line);
}

static char *
describe_cost(const FwListing *listing, FwWeight self, FwWeight total)
{
  g_autofree char *own = fw_format_share(self.cost, listing->total.cost);
  g_autofree char *in_calls = fw_format_share(total.cost - self.cost, listing->total.cost);
  g_autofree char *count = fw_format_count(total.samples);
  g_autofree char *samples =
      g_strdup_printf(ngettext("%s sample", "%s samples", total.samples), count);

  if (total.samples == 0)
    return g_strdup(_("no samples"));
  if (listing->selection->profile->is_summed) {
    g_free(samples);
    samples = fw_event_format_cost(listing->selection->event, total.cost);
  }
  if (total.samples == self.samples)
    return g_strdup_printf("%s (%s)", own, samples);
  if (self.samples == 0)
    return g_strdup_printf(_("%s in calls (%s)"), in_calls, samples);
  return g_strdup_printf(_("%s, and %s in calls (%s)"), own, in_calls, samples);
}

static char *
describe_line(const FwListing *listing, FwCodeMark mark)
{
  for (guint i = 0; i < listing->lines->len; i++) {
    const FwListedLine *line = &g_array_index(listing->lines, FwListedLine, i);

    if (line->file == mark.file && line->number == mark.line) {
      g_autofree char *cost = describe_cost(listing, line->self, line->total);

      return g_strdup_printf(_("Line %u: %s"), mark.line, cost);
    }
  }
  return g_strdup_printf(_("Line %u has no instructions in this listing."), mark.line);
}

static void
add_figures(GPtrArray *parts, const FwListing *listing, const FwListedInstruction *instruction)
{
  g_autofree char *cost = describe_cost(listing, instruction->self, instruction->total);
  char *levels = instruction->mix ? fw_level_mix_describe(instruction->mix) : NULL;

  g_ptr_array_add(parts,
                  g_strdup_printf("0x%" G_GINT64_MODIFIER "x: %s", instruction->address, cost));
  if (instruction->data)
    g_ptr_array_add(parts, g_strdup(instruction->data));
  if (levels)
    g_ptr_array_add(parts, levels);
}

char *
fw_mark_describe(const FwListing *listing, FwCodeMark mark)
{
  g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *text = NULL;

  if (mark.line != 0)
    g_ptr_array_add(parts, describe_line(listing, mark));
  if (mark.instruction != FW_NO_INSTRUCTION)
    add_figures(parts, listing, fw_listing_instruction(listing, mark.instruction));
  g_ptr_array_add(parts, NULL);
  text = g_strjoinv(" · ", (char **)parts->pdata);
  return fw_printable(text);
}

static char *
shorten(const char *name)
{
  g_autofree char *short_name = fw_short_name(name);
  g_autofree char *printable = fw_printable(short_name);
  g_autofree char *start = NULL;

  if (g_utf8_strlen(printable, -1) <= MAX_NAME_CHARS)
    return g_steal_pointer(&printable);
  start = g_utf8_substring(printable, 0, MAX_NAME_CHARS);
  return g_strconcat(start, "…", NULL);
}

char *
fw_mark_describe_frame(const FwListing *listing, guint index, guint depth)
{
  const FwListedInstruction *instruction = fw_listing_instruction(listing, index);
  const FwListedLine *line = fw_listing_line(listing, instruction, depth);
  g_autofree char *name = shorten(fw_listing_frame(listing, instruction, depth)->function);
  g_autofree char *file = NULL;

  if (!line->file)
    return g_steal_pointer(&name);
  file = fw_printable(fw_file_name(line->file));
  return g_strdup_printf("%s (%s:%u)", name, file, line->number);
}

char *
fw_mark_explain_instruction(const FwListing *listing, guint index)
{
  const FwListedInstruction *instruction = fw_listing_instruction(listing, index);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  guint first = instruction->n_frames - MIN(instruction->n_frames, MAX_EXPLAINED_FRAMES);

  if (instruction->text)
    g_ptr_array_add(lines, g_strdup(instruction->text));
  if (instruction->label)
    g_ptr_array_add(lines, shorten(instruction->label));
  add_figures(lines, listing, instruction);
  if (instruction->host != listing->symbol->name) {
    g_autofree char *host = shorten(instruction->host);

    g_ptr_array_add(lines, g_strdup_printf(_("Inlined into %s"), host));
  }
  for (guint depth = first; depth < instruction->n_frames; depth++) {
    g_autofree char *frame = fw_mark_describe_frame(listing, index, depth);

    g_ptr_array_add(lines, g_strconcat(depth > 0 ? "› " : "", frame, NULL));
  }
  if (instruction->callee) {
    g_autofree char *callee = shorten(instruction->callee->name);

    g_ptr_array_add(lines, g_strdup_printf(_("Double-click to go to %s"), callee));
  }
  return fw_printable_lines(lines);
}
