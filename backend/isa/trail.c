/* The result starts in one register. A move of a whole word copies it, also to the stack and back,
 * and a small constant may be added on the way, as when an allocator steps over its header. Any
 * other write loses it there.
 *
 * The trail follows the paths that the program can take, each instruction once. At a test of the
 * result for NULL, it goes the way of success. At any other branch it goes both ways. It goes past
 * a call, such as that of a constructor, with the registers that a call preserves. But a call
 * behind a condition may be one that never returns, and unrelated code would follow it. From there
 * on a path is doubtful: it leaves no steps, and only shows whether the result is returned. A path
 * ends at a return, at an indirect jump, and where nothing holds the result any more. */
#include "isa/trail.h"

#include "isa/moves.h"
#include "model/values.h"

#define MAX_SPILLS 4
#define MAX_WAITING_PATHS 16
#define MAX_INSTRUCTIONS (2 * FW_MAX_TRAIL_STEPS)
/* No allocator's header is longer. */
#define MAX_OFFSET 256

/* A place on the stack that points into the block. */
typedef struct {
  FwTrailPlace place;
  guint16 offset;
} Spill;

/* What is known before an instruction. */
typedef struct {
  guint64 address;
  FwTrailHolders holders;
  guint32 loaded;    /* the registers that were last read from their place in @origins */
  guint32 addresses; /* those that hold the address in @origins */
  FwTrailPlace origins[FW_MAX_REGISTERS];
  Spill spills[MAX_SPILLS];
  guint n_spills;
  gboolean has_tested_result; /* the flags say whether it is NULL */
  gboolean is_conditional;    /* it has passed a branch that could go either way */
  gboolean is_doubtful;
} Path;

typedef struct {
  const FwIsa *isa;
  const struct FwMoveReader *reader;
  const FwTrailCode *code;
  FwTrail *trail;
  Path waiting[MAX_WAITING_PATHS];
  guint n_waiting;
  guint64 visited[MAX_INSTRUCTIONS];
  guint n_visited;
} Search;

/* Words */

/* An index is ignored, because all elements of an array have one type. */
static FwTrailPlace
place_of(const Path *path, FwWord memory)
{
  FwTrailPlace place = {.base = memory.base, .displacement = memory.number};

  if (place.base != FW_NO_REGISTER && FW_HAS(path->addresses, place.base)) {
    place.displacement = (gint64)((guint64)path->origins[place.base].displacement + memory.number);
    place.base = FW_NO_REGISTER;
  }
  return place;
}

/* The index in the spills of the place that @word is, or else their number. */
static guint
find_spill(const Path *path, FwWord word)
{
  if (word.kind != FW_WORD_MEMORY || word.is_indexed)
    return path->n_spills;
  for (guint i = 0; i < path->n_spills; i++)
    if (path->spills[i].place.base == word.base &&
        path->spills[i].place.displacement == word.number)
      return i;
  return path->n_spills;
}

static void
forget_spill(Path *path, guint index)
{
  path->n_spills--;
  path->spills[index] = path->spills[path->n_spills];
}

/* Whether @word points into the start of the block, and how far. */
static gboolean
holds_result(const Path *path, FwWord word, guint16 *offset)
{
  guint spill = find_spill(path, word);
  gint64 sum = word.addend;

  if (spill < path->n_spills)
    sum += path->spills[spill].offset;
  else if (word.kind == FW_WORD_REGISTER && FW_HAS(path->holders.registers, word.base))
    sum += path->holders.offsets[word.base];
  else
    return FALSE;
  *offset = (guint16)sum;
  return sum >= 0 && sum <= MAX_OFFSET;
}

static void
forget_registers(Path *path, guint32 registers)
{
  path->holders.registers &= ~registers;
  path->loaded &= ~registers;
  path->addresses &= ~registers;
  for (guint i = path->n_spills; i > 0; i--)
    if (FW_HAS(registers, path->spills[i - 1].place.base))
      forget_spill(path, i - 1);
}

static void
hold(Path *path, guint8 reg, guint16 offset)
{
  path->holders.registers |= 1U << reg;
  path->holders.offsets[reg] = offset;
}

/* Moves */

/* NULL if the path leaves no steps, or the trail is full. */
static FwTrailStep *
add_step(Search *search, const Path *path)
{
  FwTrail *trail = search->trail;

  if (path->is_doubtful || trail->n_steps == FW_MAX_TRAIL_STEPS)
    return NULL;
  trail->steps[trail->n_steps] = (FwTrailStep){.address = path->address, .holders = path->holders};
  return &trail->steps[trail->n_steps++];
}

static void
add_store_step(Search *search, const Path *path, FwWord target, guint16 offset)
{
  FwTrailStep *step = add_step(search, path);

  if (!step)
    return;
  step->stores = TRUE;
  step->stored_offset = offset;
  step->place = place_of(path, target);
  if (step->place.base != FW_NO_REGISTER && FW_HAS(path->loaded, step->place.base)) {
    step->base_was_loaded = TRUE;
    step->base_source = path->origins[step->place.base];
  }
}

static void
move_to_memory(Search *search, const Path *before, FwMove move, Path *after)
{
  FwWord target = move.target;
  gboolean is_on_stack = target.base == search->isa->sp || target.base == search->isa->fp;
  guint spill = find_spill(after, target);
  guint16 offset;

  if (spill < after->n_spills)
    forget_spill(after, spill);
  if (!holds_result(before, move.source, &offset))
    return;
  add_store_step(search, before, target, offset);
  if (is_on_stack && !target.is_indexed && after->n_spills < MAX_SPILLS)
    after->spills[after->n_spills++] = (Spill){
        .place = {.base = target.base, .displacement = target.number},
        .offset = offset,
    };
}

static void
move_to_register(const Path *before, FwMove move, Path *after)
{
  guint8 reg = move.target.base;
  FwWord source = move.source;
  guint16 offset;

  if (holds_result(before, source, &offset))
    hold(after, reg, offset);
  if (source.kind == FW_WORD_MEMORY) {
    after->loaded |= 1U << reg;
    after->origins[reg] = place_of(before, source);
  } else if (source.kind == FW_WORD_ADDRESS ||
             (source.kind == FW_WORD_REGISTER && FW_HAS(before->addresses, source.base))) {
    source.number += source.addend;
    after->addresses |= 1U << reg;
    after->origins[reg] = place_of(before, source);
  }
}

static void
make_moves(Search *search, Path *path, const FwMoves *moves, FwWhen when)
{
  const Path before = *path;
  guint n_moves = when == FW_WHEN_ALWAYS ? moves->n_moves : 0;

  for (guint i = 0; i < n_moves; i++)
    if (moves->moves[i].target.kind == FW_WORD_MEMORY)
      move_to_memory(search, &before, moves->moves[i], path);
  forget_registers(path, moves->written);
  for (guint i = 0; i < n_moves; i++)
    if (moves->moves[i].target.kind == FW_WORD_REGISTER)
      move_to_register(&before, moves->moves[i], path);
}

/* Control */

/* The result is not NULL. So this is FW_WHEN_ALWAYS, FW_WHEN_ZERO for never, or FW_WHEN_OTHER. */
static FwWhen
decide(Path *path, const FwMoves *moves)
{
  guint16 offset;
  gboolean tests_result = path->has_tested_result;

  if (moves->tested.kind != FW_WORD_UNKNOWN || moves->sets_flags)
    tests_result = holds_result(path, moves->tested, &offset);
  if (moves->sets_flags)
    path->has_tested_result = tests_result;
  if (moves->when == FW_WHEN_ALWAYS)
    return FW_WHEN_ALWAYS;
  if (!tests_result)
    return FW_WHEN_OTHER;
  return moves->when == FW_WHEN_NOT_ZERO ? FW_WHEN_ALWAYS : moves->when;
}

static void
put_off(Search *search, const Path *path, guint64 address)
{
  if (search->n_waiting == MAX_WAITING_PATHS)
    return;
  search->waiting[search->n_waiting] = *path;
  search->waiting[search->n_waiting].address = address;
  search->n_waiting++;
}

static void
note_return(Search *search, const Path *path, guint8 reg)
{
  if (search->trail->is_returned || !FW_HAS(path->holders.registers, reg))
    return;
  search->trail->is_returned = TRUE;
  search->trail->returned_offset = path->holders.offsets[reg];
}

static FwCalleeKind
classify(const Search *search, const FwControl *control, guint64 target)
{
  if (!control->has_target || !search->code->classify)
    return FW_CALLEE_UNKNOWN;
  return search->code->classify(target, search->code->data);
}

/* Returns whether the path goes on at once. */
static gboolean
pass_call(Search *search, Path *path, FwCalleeKind callee)
{
  const struct FwMoveReader *reader = search->reader;
  FwWord argument = {.kind = FW_WORD_REGISTER, .base = reader->first_argument};
  guint16 offset = 0;
  gboolean gives_back =
      callee == FW_CALLEE_RETURNS_ARGUMENT && holds_result(path, argument, &offset);

  if (callee == FW_CALLEE_NEVER_RETURNS)
    return FALSE;
  forget_registers(path, ~reader->preserved);
  path->has_tested_result = FALSE;
  if (gives_back)
    hold(path, reader->result, offset);
  if (callee == FW_CALLEE_RETURNS_ARGUMENT || !path->is_conditional || path->is_doubtful)
    return TRUE;
  path->is_doubtful = TRUE;
  put_off(search, path, path->address);
  return FALSE;
}

/* A jump may be a tail call. Returns whether the path goes on. */
static gboolean
take_jump(Search *search, Path *path, const FwControl *control, guint64 target)
{
  FwCalleeKind callee = classify(search, control, target);

  if (callee == FW_CALLEE_RETURNS_ARGUMENT)
    note_return(search, path, search->reader->first_argument);
  path->address = target;
  return control->has_target && callee == FW_CALLEE_UNKNOWN;
}

/* Takes @path over one instruction. Returns whether it goes on. */
static gboolean
follow_instruction(Search *search, Path *path, const FwMoves *moves)
{
  const FwControl *control = &moves->control;
  guint64 target = path->address + control->distance;
  FwWhen when = decide(path, moves);

  add_step(search, path);
  if (control->kind == FW_CONTROL_NEXT && when != FW_WHEN_ZERO)
    make_moves(search, path, moves, when);
  path->address += control->length;

  switch (control->kind) {
  case FW_CONTROL_RETURN:
    note_return(search, path, search->reader->result);
    return FALSE;
  case FW_CONTROL_CALL:
    return pass_call(search, path, classify(search, control, target));
  case FW_CONTROL_JUMP:
    return take_jump(search, path, control, target);
  case FW_CONTROL_BRANCH:
    if (when == FW_WHEN_ALWAYS)
      return take_jump(search, path, control, target);
    if (when == FW_WHEN_OTHER) {
      path->is_conditional = TRUE;
      put_off(search, path, target);
    }
    return TRUE;
  default:
    return TRUE;
  }
}

/* FALSE if the instruction at @address has been followed before, or if enough have. */
static gboolean
visit(Search *search, guint64 address)
{
  for (guint i = 0; i < search->n_visited; i++)
    if (search->visited[i] == address)
      return FALSE;
  if (search->n_visited == MAX_INSTRUCTIONS)
    return FALSE;
  search->visited[search->n_visited++] = address;
  return TRUE;
}

static void
follow_path(Search *search, Path path)
{
  const FwTrailCode *code = search->code;

  while (path.holders.registers != 0 || path.n_spills > 0) {
    guint64 position = path.address - code->address;
    FwMoves moves;

    if (position >= code->length || !visit(search, path.address))
      return;
    moves = search->reader->read(code->bytes + position, code->length - position, path.address);
    if (moves.control.length == 0 || !follow_instruction(search, &path, &moves))
      return;
  }
}

/* The doubtful paths come last, so that they take no instruction away from the others. */
static Path
take_waiting_path(Search *search)
{
  guint index = 0;
  Path path;

  while (index + 1 < search->n_waiting && search->waiting[index].is_doubtful)
    index++;
  path = search->waiting[index];
  search->n_waiting--;
  memmove(&search->waiting[index], &search->waiting[index + 1],
          (search->n_waiting - index) * sizeof path);
  return path;
}

void
fw_trail_follow(const FwIsa *isa, const FwTrailCode *code, guint64 start, FwTrail *trail)
{
  Search search = {.isa = isa, .code = code, .trail = trail};
  Path first = {.address = start};

  *trail = (FwTrail){0};
  if (!isa->decoder)
    return;
  search.reader = isa->decoder->move_reader;
  hold(&first, search.reader->result, 0);
  follow_path(&search, first);
  while (search.n_waiting > 0)
    follow_path(&search, take_waiting_path(&search));
}
