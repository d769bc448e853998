/* A function's frames say which pieces of machine code it is in: its own, and those of the hosts
 * that it was inlined into. Each piece is disassembled from its start, and its map gives every
 * instruction a chain of inlined calls. Of a host, only the instructions with the function in that
 * chain are kept. A frame that no instruction covers then gets one without a text, so every sample
 * has its place even if the session has no code. */
#include "analysis/code/disassembly.h"

#include "base/int-map.h"
#include "isa/isa.h"
#include "model/code-map.h"
#include "model/code.h"

/* No more code is disassembled once a listing has this many instructions or frames. */
#define MAX_INSTRUCTIONS 250000
#define MAX_FRAMES 2000000

typedef struct {
  const FwMachineCode *code;
  const char *host;
  gboolean is_own; /* the host is the listed function */
} Piece;

typedef struct {
  FwListing *listing;
  FwIntMap files; /* from the address of a path to a number */
  FwIntMap lines; /* from a file's number and a line to 1 + an index in the listing's lines */
} Builder;

static const char *
keep_text(Builder *builder, const char *text)
{
  return text ? g_string_chunk_insert_const(builder->listing->strings, text) : NULL;
}

static void
add_frame(Builder *builder, const char *function, const char *path, guint32 number)
{
  GArray *lines = builder->listing->lines;
  FwListedLine line = {.file = keep_text(builder, path), .number = path ? number : 0};
  guint32 file = fw_int_map_intern(&builder->files, GPOINTER_TO_SIZE(line.file), lines->len + 1);
  guint32 found = fw_int_map_intern(&builder->lines, fw_pair(file, line.number), lines->len + 1);
  FwListedFrame frame = {.function = keep_text(builder, function), .line = found - 1};

  if (found > lines->len)
    g_array_append_val(lines, line);
  g_array_append_val(builder->listing->frames, frame);
}

/* Adds the frames of the instructions at @line, from the listed function inwards. It adds none if
 * they are only the host's. */
static void
add_frames(Builder *builder, const Piece *piece, const FwCodeMap *map, const FwCodeLine *line)
{
  const char *listed = builder->listing->symbol->name;
  const FwInlinedCall *calls[FW_MAX_INLINE_DEPTH]; /* the innermost first */
  const char *function = listed;
  gboolean is_inside = piece->is_own;
  guint depth = 0;

  for (guint32 call = line->call; call != 0; call = calls[depth++]->parent)
    calls[depth] = &g_array_index(map->calls, FwInlinedCall, call);
  while (depth > 0) {
    const FwInlinedCall *call = calls[--depth];

    if (is_inside)
      add_frame(builder, function, fw_code_map_text(map, call->file), call->line);
    function = fw_code_map_text(map, call->name);
    if (strcmp(function, listed) == 0)
      is_inside = TRUE;
  }
  if (is_inside)
    add_frame(builder, function, fw_code_map_text(map, line->file), line->line);
}

/* A place in a piece's map, which only moves forwards. */
typedef struct {
  const FwCodeMap *map;
  guint n_lines_passed, n_labels_passed;
} MapCursor;

static const FwCodeLine *
line_at(MapCursor *cursor, guint32 offset)
{
  static const FwCodeLine no_line = {0};
  const GArray *lines = cursor->map->lines;

  while (cursor->n_lines_passed < lines->len &&
         g_array_index(lines, FwCodeLine, cursor->n_lines_passed).offset <= offset)
    cursor->n_lines_passed++;
  if (cursor->n_lines_passed == 0)
    return &no_line;
  return &g_array_index(lines, FwCodeLine, cursor->n_lines_passed - 1);
}

static const char *
label_at(MapCursor *cursor, guint32 offset)
{
  const GArray *labels = cursor->map->labels;

  for (; cursor->n_labels_passed < labels->len; cursor->n_labels_passed++) {
    const FwCodeLabel *label = &g_array_index(labels, FwCodeLabel, cursor->n_labels_passed);

    if (label->offset >= offset)
      return label->offset == offset ? fw_code_map_text(cursor->map, label->name) : NULL;
  }
  return NULL;
}

static gboolean
is_full(const FwListing *listing)
{
  return listing->instructions->len >= MAX_INSTRUCTIONS || listing->frames->len >= MAX_FRAMES;
}

static void
add_piece(Builder *builder, const Piece *piece, FwDisassembleFunc disassemble)
{
  FwListing *listing = builder->listing;
  g_autoptr(FwCodeMap) map = fw_code_map_unpack(piece->code->map);
  g_autoptr(GString) text = g_string_new(NULL);
  MapCursor cursor = {.map = map};
  const FwCodeLine *last_line = NULL;
  guint first_frame = 0;
  gboolean starts_run = TRUE;
  gsize length;
  const guint8 *bytes = g_bytes_get_data(piece->code->bytes, &length);

  for (guint32 offset = 0; offset < length && !is_full(listing);) {
    const FwCodeLine *line = line_at(&cursor, offset);
    guint64 address = piece->code->address + offset;
    FwAssembly assembly;
    guint n_frames;

    if (line != last_line) {
      first_frame = listing->frames->len;
      add_frames(builder, piece, map, line);
      last_line = line;
    }
    n_frames = listing->frames->len - first_frame;
    assembly = disassemble(bytes + offset, length - offset, address, n_frames > 0 ? text : NULL);
    if (n_frames > 0) {
      FwListedInstruction instruction = {
          .address = address,
          .length = assembly.length,
          .text = keep_text(builder, text->str),
          .label = keep_text(builder, label_at(&cursor, offset)),
          .host = piece->host,
          .starts_run = starts_run,
          .is_jump = assembly.reference == FW_REFERS_BY_JUMP,
          .is_call = assembly.reference == FW_REFERS_BY_CALL,
          .target = assembly.target,
          .first_frame = first_frame,
          .n_frames = n_frames,
      };

      g_array_append_val(listing->instructions, instruction);
      if (n_frames > 1 || !piece->is_own)
        listing->has_inlining = TRUE;
    }
    starts_run = n_frames == 0;
    offset += assembly.length;
  }
}

/* The function whose machine code the last frame of @stack is in. */
static const FwSymbol *
host_of(const FwProfile *profile, guint32 stack)
{
  while (fw_stack_frame(profile, stack)->is_inlined && profile->stacks[stack].parent != 0)
    stack = profile->stacks[stack].parent;
  return fw_stack_frame(profile, stack)->symbol;
}

static int
compare_addresses(gconstpointer left, gconstpointer right)
{
  const FwListedInstruction *a = left, *b = right;

  return FW_COMPARE(a->address, b->address);
}

static void
add_pieces(Builder *builder, const GArray *stacks)
{
  FwListing *listing = builder->listing;
  const FwProfile *profile = listing->selection->profile;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < stacks->len && !is_full(listing); i++) {
    guint32 stack = g_array_index(stacks, guint32, i);
    const FwSymbol *host = host_of(profile, stack);
    Piece piece = {
        .code = fw_code_set_find(profile->code, host->dso, fw_stack_frame(profile, stack)->address),
        .host = host->name,
        .is_own = host == listing->symbol,
    };
    const FwIsa *isa = piece.code ? fw_isa_for_elf(piece.code->machine) : NULL;

    if (isa && g_hash_table_add(seen, (gpointer)piece.code))
      add_piece(builder, &piece, isa->disassemble);
  }
  g_array_sort(listing->instructions, compare_addresses);
}

static void
add_uncovered_frames(Builder *builder, const GArray *stacks)
{
  FwListing *listing = builder->listing;
  const FwProfile *profile = listing->selection->profile;
  g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(FwListedInstruction));
  g_auto(FwIntMap) addresses = {0};

  for (guint i = 0; i < stacks->len; i++) {
    guint32 stack = g_array_index(stacks, guint32, i);
    const FwFrame *frame = fw_stack_frame(profile, stack);
    FwListedInstruction instruction = {
        .address = frame->address,
        .length = 1,
        .host = host_of(profile, stack)->name,
        .first_frame = listing->frames->len,
        .n_frames = 1,
    };

    if (fw_listing_find(listing, frame->address) != FW_NO_INSTRUCTION ||
        fw_int_map_intern(&addresses, frame->address, i + 1) != i + 1)
      continue;
    add_frame(builder, listing->symbol->name, frame->file, frame->line);
    g_array_append_val(added, instruction);
  }
  listing->lacks_code = added->len > 0;
  g_array_append_vals(listing->instructions, added->data, added->len);
  g_array_sort(listing->instructions, compare_addresses);
}

static void
link_jumps(FwListing *listing)
{
  for (guint i = 0; i < listing->instructions->len; i++) {
    FwListedInstruction *instruction = fw_listing_instruction(listing, i);

    instruction->jump_to =
        instruction->is_jump ? fw_listing_find(listing, instruction->target) : FW_NO_INSTRUCTION;
  }
}

void
fw_disassembly_fill(FwListing *listing, const GArray *stacks)
{
  Builder builder = {.listing = listing};

  add_pieces(&builder, stacks);
  add_uncovered_frames(&builder, stacks);
  link_jumps(listing);
  fw_int_map_clear(&builder.files);
  fw_int_map_clear(&builder.lines);
}
