#include "render/listing.h"

#include "base/text.h"
#include "render/jump-arrows.h"
#include "render/level-bar.h"

#include <math.h>

/* In pixels. */
#define GAP 8
#define CELL_PADDING 4
#define DEPTH_STEP 4
#define DEPTH_BAR_WIDTH 2
#define LEAST_LEVELS_WIDTH 44
#define FULL_LEVELS_WIDTH 110

/* In characters. */
#define COST_CHARS 6
#define MNEMONIC_CHARS 8
#define LEAST_TEXT_CHARS 27
#define FULL_TEXT_CHARS 42
#define DATA_CHARS 18
#define INLINED_CHARS 22
#define LINE_CHARS 18

#define MAX_DEPTH_BARS 8

/* From left to right. */
enum { COST, ADDRESS, ARROWS, TEXT, LEVELS, DATA, INLINED, LINE, N_COLUMNS };

typedef struct {
  const FwListingLayout *layout;
  const FwListing *listing;
  FwPen *pen;
  double width, char_width;
  double lefts[N_COLUMNS];
  double widths[N_COLUMNS]; /* 0 for a column that is left out */
  double spare;             /* what no column has yet */
  guint first, end;         /* the instructions that are in sight */
} Painter;

FwColour
fw_code_heat_colour(gboolean is_dark, FwWeight self, FwWeight total, guint64 greatest)
{
  double part = (double)total.cost / (double)MAX(greatest, 1);

  /* The root spreads out the small costs, which most are. */
  part = sqrt(MIN(part, 1));
  if (self.cost < total.cost - self.cost)
    return fw_colour_mix(fw_colour_hex(is_dark ? 0x2b2833 : 0xf5f0fa),
                         fw_colour_hex(is_dark ? 0x6f42a8 : 0xc4a1ea), part);
  return fw_colour_mix(fw_colour_hex(is_dark ? 0x332b20 : 0xfff6e0),
                       fw_colour_hex(is_dark ? 0xb8400a : 0xff8c42), part);
}

/* The columns */

static double
measure_char(FwPen *pen)
{
  int width;

  pango_layout_set_width(pen->layout, -1);
  pango_layout_set_text(pen->layout, "0", -1);
  pango_layout_get_size(pen->layout, &width, NULL);
  return ceil((double)width / PANGO_SCALE);
}

static void
add_column(Painter *painter, guint column, double width)
{
  painter->widths[column] = width;
  if (width > 0)
    painter->spare -= width + GAP;
}

static void
add_column_if_room(Painter *painter, guint column, double width)
{
  if (width + GAP <= painter->spare)
    add_column(painter, column, width);
}

static void
widen_column(Painter *painter, guint column, double wanted)
{
  double growth = MIN(wanted - painter->widths[column], painter->spare);

  if (painter->widths[column] == 0)
    return;
  painter->widths[column] += growth;
  painter->spare -= growth;
}

static guint
count_address_chars(const FwListing *listing)
{
  guint64 last = fw_listing_instruction(listing, listing->instructions->len - 1)->address;
  guint n_digits = (g_bit_storage(last) + 3) / 4;

  return MAX(n_digits, g_utf8_strlen(_("Address"), -1));
}

/* The columns get their room in the order of their worth. */
static void
lay_out_columns(Painter *painter)
{
  const FwListing *listing = painter->listing;
  double one = painter->char_width;
  double address_width = count_address_chars(listing) * one;
  gboolean has_text = fw_listing_instruction(listing, listing->hottest)->text != NULL;
  double left = 0;

  painter->spare = painter->width;
  add_column(painter, COST, COST_CHARS * one + 2 * CELL_PADDING);
  add_column(painter, ARROWS, fw_jump_arrows_width(painter->layout->arrows));
  if (listing->lacks_code)
    add_column(painter, ADDRESS, address_width);
  if (has_text || painter->layout->arrows->len > 0)
    add_column(painter, TEXT, LEAST_TEXT_CHARS * one);
  if (listing->has_levels)
    add_column(painter, LEVELS, LEAST_LEVELS_WIDTH);
  if (listing->has_data)
    add_column_if_room(painter, DATA, DATA_CHARS * one);
  if (listing->has_inlining)
    add_column_if_room(painter, INLINED, INLINED_CHARS * one);
  if (!listing->lacks_code)
    add_column_if_room(painter, ADDRESS, address_width);

  /* If the columns so far are too wide, this shrinks the text. */
  widen_column(painter, TEXT, FULL_TEXT_CHARS * one);
  widen_column(painter, LEVELS, FULL_LEVELS_WIDTH);
  if (listing->files->len > 0)
    add_column_if_room(painter, LINE, LINE_CHARS * one);
  widen_column(painter, DATA, 2 * DATA_CHARS * one);
  widen_column(painter, INLINED, 2 * INLINED_CHARS * one);
  widen_column(painter, TEXT, 2 * LEAST_TEXT_CHARS * one);
  for (guint column = N_COLUMNS; column-- > TEXT;)
    widen_column(painter, column, painter->width);

  for (guint column = 0; column < N_COLUMNS; column++) {
    painter->lefts[column] = left;
    if (painter->widths[column] > 0)
      left += painter->widths[column] + GAP;
  }
}

/* Paints @text from @indent on, if the column has room there. Returns the indent after it. */
static double
paint_text(Painter *painter, guint column, double indent, double middle, FwColour colour,
           const char *text)
{
  double room = painter->widths[column] - indent;

  if (!text || room < 2 * painter->char_width)
    return indent;
  return indent +
         fw_pen_text(painter->pen, colour, text, painter->lefts[column] + indent, middle, room, 0);
}

static void
paint_headings(Painter *painter)
{
  static const char *const titles[N_COLUMNS] = {
      [ADDRESS] = N_("Address"), [TEXT] = N_("Instruction"), [LEVELS] = N_("Levels"),
      [DATA] = N_("Data"),       [INLINED] = N_("Inlined"),  [LINE] = N_("Line"),
  };
  const double middle = FW_LISTING_HEADING / 2.0;
  FwPen *pen = painter->pen;

  fw_pen_fill(pen, pen->paper, 0, 0, painter->width, FW_LISTING_HEADING);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.12), 0, FW_LISTING_HEADING - 1,
              painter->width, 1);
  fw_pen_text(pen, pen->faint_ink, _("Cost"), 0, middle, painter->widths[COST] - CELL_PADDING, 1);
  for (guint column = 0; column < N_COLUMNS; column++)
    if (titles[column])
      paint_text(painter, column, 0, middle, pen->faint_ink, _(titles[column]));
}

/* The rows */

static void
paint_cost(Painter *painter, const FwListedInstruction *instruction, double top)
{
  const FwListing *listing = painter->listing;
  guint64 greatest = fw_listing_instruction(listing, listing->hottest)->total.cost;
  g_autofree char *share = fw_format_share(instruction->total.cost, listing->total.cost);
  FwPen *pen = painter->pen;
  FwColour heat =
      fw_code_heat_colour(pen->is_dark, instruction->self, instruction->total, greatest);

  fw_pen_fill(pen, heat, 0, top, painter->widths[COST], FW_LISTING_ROW);
  fw_pen_text(pen, pen->ink, share, 0, top + FW_LISTING_ROW / 2.0,
              painter->widths[COST] - CELL_PADDING, 1);
}

/* A call shows the name of its target in place of the address. */
static void
paint_instruction(Painter *painter, const FwListedInstruction *instruction, double middle)
{
  FwPen *pen = painter->pen;
  g_auto(GStrv) words = g_strsplit(instruction->text, " ", 2);
  gboolean is_branch = instruction->is_jump || instruction->is_call;
  FwColour ink = instruction->total.samples > 0 ? pen->ink : pen->faint_ink;
  double indent = paint_text(painter, TEXT, 0, middle, is_branch ? pen->accent : ink, words[0]);

  indent = MAX(indent, (MNEMONIC_CHARS - 1) * painter->char_width) + painter->char_width;
  if (!instruction->is_call || !instruction->label)
    indent = paint_text(painter, TEXT, indent, middle, ink, words[1]) + painter->char_width;
  if (instruction->label) {
    g_autofree char *name = fw_short_name(instruction->label);

    paint_text(painter, TEXT, indent, middle, fw_colour_hex(pen->is_dark ? 0x5bc8af : 0x1b7469),
               name);
  }
}

static const char *
innermost_function(const FwListing *listing, const FwListedInstruction *instruction)
{
  return fw_listing_frame(listing, instruction, instruction->n_frames - 1)->function;
}

/* The end of a name says the most, so one that is wider than @width loses its start. */
static char *
fit_name(const Painter *painter, const char *function, double width)
{
  g_autofree char *name = fw_short_name(function);
  glong n_chars = g_utf8_strlen(name, -1);
  glong n_fitting = MAX((glong)(width / painter->char_width), 1);

  if (n_chars <= n_fitting)
    return g_steal_pointer(&name);
  return g_strconcat("…", g_utf8_offset_to_pointer(name, n_chars - n_fitting + 1), NULL);
}

/* Each inlined call is a bar along its instructions. The innermost is named where it begins.
 * @before is the instruction in the row above, or NULL. */
static void
paint_inlined(Painter *painter, const FwListedInstruction *instruction,
              const FwListedInstruction *before, double top)
{
  const FwListing *listing = painter->listing;
  const char *function = innermost_function(listing, instruction);
  guint n_bars = MIN(instruction->n_frames - 1, MAX_DEPTH_BARS);
  double indent = (n_bars + 1) * DEPTH_STEP;
  g_autofree char *text = NULL;

  for (guint bar = 0; bar < n_bars; bar++) {
    const char *name = fw_listing_frame(listing, instruction, bar + 1)->function;

    fw_pen_fill(painter->pen, fw_colour_series(g_str_hash(name)),
                painter->lefts[INLINED] + bar * DEPTH_STEP, top, DEPTH_BAR_WIDTH, FW_LISTING_ROW);
  }
  if (!before && instruction->host != listing->symbol->name) {
    g_autofree char *host = fw_short_name(instruction->host);

    /* Translators: the function that this code was inlined into. */
    text = g_strdup_printf(_("in %s"), host);
  } else if (n_bars > 0 && (!before || innermost_function(listing, before) != function)) {
    text = fit_name(painter, function, painter->widths[INLINED] - indent);
  }
  paint_text(painter, INLINED, indent, top + FW_LISTING_ROW / 2.0, painter->pen->faint_ink, text);
}

static void
paint_line(Painter *painter, const FwListedInstruction *instruction,
           const FwListedInstruction *before, double middle)
{
  const FwListing *listing = painter->listing;
  const FwListedLine *line = fw_listing_line(listing, instruction, instruction->n_frames - 1);
  g_autofree char *text = NULL;

  if (!line->file || (before && line == fw_listing_line(listing, before, before->n_frames - 1)))
    return;
  /* The number comes first, so that a long name does not push it out. */
  text = g_strdup_printf("%-4u %s", line->number, fw_file_name(line->file));
  paint_text(painter, LINE, 0, middle, painter->pen->faint_ink, text);
}

static void
paint_background(Painter *painter, guint index, double top)
{
  FwCodeMark mark = painter->layout->mark;
  FwPen *pen = painter->pen;

  if (index == mark.instruction || fw_mark_covers(painter->listing, mark, index)) {
    double part = index == mark.instruction ? 0.28 : 0.11;

    fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->accent, part), 0, top, painter->width,
                FW_LISTING_ROW);
  }
  if (index > 0 && fw_listing_instruction(painter->listing, index)->starts_run)
    fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.25), 0, top, painter->width, 1);
}

static double
top_of(const Painter *painter, guint index)
{
  return FW_LISTING_HEADING + (double)index * FW_LISTING_ROW - round(painter->layout->scroll);
}

static void
paint_row(Painter *painter, guint index)
{
  const FwListedInstruction *instruction = fw_listing_instruction(painter->listing, index);
  const FwListedInstruction *before = NULL;
  g_autofree char *address = g_strdup_printf("%" G_GINT64_MODIFIER "x", instruction->address);
  double top = top_of(painter, index), middle = top + FW_LISTING_ROW / 2.0;
  double visible_top = MAX(top, FW_LISTING_HEADING);
  FwPen *pen = painter->pen;

  /* The first whole row in sight repeats what began above it. */
  if (top >= FW_LISTING_HEADING + FW_LISTING_ROW && !instruction->starts_run)
    before = fw_listing_instruction(painter->listing, index - 1);

  paint_background(painter, index, top);
  if (instruction->total.samples > 0)
    paint_cost(painter, instruction, top);
  paint_text(painter, ADDRESS, 0, middle, pen->faint_ink, address);
  if (instruction->text)
    paint_instruction(painter, instruction, middle);
  if (painter->widths[LEVELS] > 0 && instruction->mix && fw_level_mix_total(instruction->mix) > 0)
    fw_level_bar_paint(pen, instruction->mix, painter->lefts[LEVELS], top + 2,
                       painter->widths[LEVELS], FW_LISTING_ROW - 4);
  paint_text(painter, DATA, 0, middle, pen->ink, instruction->data);
  if (painter->widths[INLINED] > 0)
    paint_inlined(painter, instruction, before, top);
  paint_line(painter, instruction, before, middle);
  fw_pen_box(pen, 0, visible_top, painter->width, top + FW_LISTING_ROW - visible_top, index);
}

static void
paint_arrows(Painter *painter)
{
  FwJumpArrows jumps = {
      .listing = painter->listing,
      .arrows = painter->layout->arrows,
      .selected = painter->layout->mark.instruction,
      .first = painter->first,
      .end = painter->end,
      .first_y = top_of(painter, painter->first) + FW_LISTING_ROW / 2.0,
      .row_height = FW_LISTING_ROW,
      .right = painter->lefts[ARROWS] + painter->widths[ARROWS] + GAP / 2.0,
  };

  fw_jump_arrows_paint(&jumps, painter->pen);
}

void
fw_listing_paint(const FwListingLayout *layout, FwPen *pen, double width, double height)
{
  guint n_rows = layout->listing->instructions->len;
  Painter painter = {
      .layout = layout,
      .listing = layout->listing,
      .pen = pen,
      .width = width,
      .char_width = measure_char(pen),
      .first = MIN((guint)(layout->scroll / FW_LISTING_ROW), n_rows),
      .end = MIN((guint)ceil((layout->scroll + height) / FW_LISTING_ROW), n_rows),
  };

  fw_pen_fill(pen, pen->paper, 0, 0, width, height);
  if (n_rows == 0)
    return;
  lay_out_columns(&painter);
  for (guint index = painter.first; index < painter.end; index++)
    paint_row(&painter, index);
  paint_arrows(&painter);
  paint_headings(&painter);
}
