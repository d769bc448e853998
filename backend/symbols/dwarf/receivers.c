/* An allocator returns memory without a type, but the program at once puts that in a pointer which
 * has one. The trail says which registers hold the result at each of the next instructions, and
 * where it is stored. DWARF says which variables are in those registers and places. So a receiver
 * is:
 *
 *   - a variable that lives in a register while that holds the result;
 *   - a global or local variable, or a member of one, into which the result is stored;
 *   - a member into which it is stored through a pointer, as in `table->rows = malloc(n)`;
 *   - the function itself, if it returns the result;
 *   - the allocate() of a C++ allocator, if that was inlined around the call.
 *
 * A pointer to bytes or to void says nothing. Of the others, the one to the largest struct decides,
 * because the constructors of base classes and of first members are given the same address. If the
 * block is not a whole number of those structs, it holds something more, and gets no type.
 *
 * A wrapper may keep a header for itself, and hand out what follows it. So does `new[]`. Then the
 * type is that of the pointer past the header, and must fit the rest of the block. An arena looks
 * the same when it hands out the first piece of a new block. It is told by its round size. */
#include "symbols/dwarf/receivers.h"

#include "symbols/dwarf/dies.h"

#define HEADER_ALIGNMENT 8
#define PAGE_BYTES 4096
#define LEAST_ARENA_BYTES 1024

typedef struct {
  char *name;
  guint offset; /* it gets the result plus this */
  FwType *pointee;
  FwType *block_type;  /* the pointee as an array, unless it ends with one */
  gboolean may_repeat; /* a larger block is an array, and not an object of a derived class */
} Receiver;

struct FwReceivers {
  GArray *all; /* Receiver */
  gboolean passes_on;
  guint passed_offset;
  guint bytes_offset; /* the furthest into the block that a pointer to bytes was set, or 0 */
};

typedef struct {
  const FwCall *call;
  FwReceivers *found;
  Dwarf_Die function;
  const FwTrailStep *step;
  guint offset; /* into the block, of the value that is being given to a pointer */
} Search;

static gboolean
is_pointer(Dwarf_Die *type)
{
  return dwarf_tag(type) == DW_TAG_pointer_type || dwarf_tag(type) == DW_TAG_reference_type;
}

/* Compilers call the pointer to the table of virtual functions "_vptr.Name" or "_vptr$Name". */
static gboolean
has_virtual_functions(const FwType *type)
{
  for (guint32 i = 0; i < type->n_members; i++) {
    const FwMember *member = &type->members[i];

    if (g_str_has_prefix(member->name, "_vptr"))
      return TRUE;
    if (member->is_base && has_virtual_functions(member->type))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_known(const GArray *all, const Receiver *receiver)
{
  for (guint i = 0; i < all->len; i++) {
    const Receiver *earlier = &g_array_index(all, Receiver, i);

    if (earlier->pointee == receiver->pointee && earlier->offset == receiver->offset)
      return TRUE;
  }
  return FALSE;
}

/* @pointer has no typedef around it. Returns the new receiver, or NULL if it says nothing new. */
static Receiver *
add_receiver(const Search *search, Dwarf_Die *pointer, const char *name)
{
  GArray *all = search->found->all;
  FwTypeReader *types = search->call->types;
  Receiver receiver = {.offset = search->offset};
  Dwarf_Die pointee;

  if (!is_pointer(pointer) || !fw_die_declared_type(pointer, &pointee))
    return NULL;
  receiver.pointee = fw_type_reader_read(types, &pointee);
  if (receiver.pointee->size <= 1)
    return NULL;
  receiver.may_repeat = !has_virtual_functions(receiver.pointee);
  if (fw_type_is_flexible(receiver.pointee))
    receiver.block_type = receiver.pointee;
  else
    receiver.block_type = fw_type_reader_repeat(types, receiver.pointee);
  if (is_known(all, &receiver))
    return NULL;
  receiver.name = g_utf8_make_valid(name, -1);
  g_array_append_val(all, receiver);
  return &g_array_index(all, Receiver, all->len - 1);
}

static gboolean
points_to_bytes(Dwarf_Die *pointer)
{
  Dwarf_Die pointee;

  return is_pointer(pointer) && (!fw_die_type(pointer, &pointee) || fw_die_size(&pointee) == 1);
}

/* Moves @type to the member that holds @offset, and @offset into that. */
static gboolean
enter_member(Dwarf_Die *type, guint64 *offset, GString *name)
{
  Dwarf_Die member, inner;

  FW_FOR_EACH_CHILD (member, type) {
    guint64 start = fw_die_number(&member, DW_AT_data_member_location);

    /* This passes over empty base classes, which are too small for a pointer. */
    if (!fw_die_is_member(&member, &inner) || *offset < start ||
        *offset - start + 1 >= fw_die_size(&inner))
      continue;
    if (dwarf_diename(&member))
      g_string_append_printf(name, "%s%s", g_str_has_suffix(name->str, "->") ? "" : ".",
                             dwarf_diename(&member));
    *type = inner;
    *offset -= start;
    return TRUE;
  }
  return FALSE;
}

/* Adds the pointer that is @offset bytes into something of @type, which is called @outer_name. */
static void
add_receiver_within(const Search *search, Dwarf_Die type, guint64 offset, const char *outer_name)
{
  g_autoptr(GString) name = g_string_new(outer_name);

  for (guint depth = 0; depth < FW_MAX_DIE_DEPTH; depth++) {
    int tag = dwarf_tag(&type);

    if (tag == DW_TAG_array_type && fw_die_type(&type, &type)) {
      offset %= MAX(fw_die_size(&type), 1);
    } else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
      if (!enter_member(&type, &offset, name))
        return;
    } else {
      break;
    }
  }
  if (offset != 0)
    return;
  if (points_to_bytes(&type))
    search->found->bytes_offset = MAX(search->found->bytes_offset, search->offset);
  else
    add_receiver(search, &type, name->str);
}

/* The step stores through @pointer, a variable called @name. */
static void
add_receiver_behind(const Search *search, Dwarf_Die *pointer, const char *name)
{
  g_autofree char *path = g_strconcat(name, "->", NULL);
  Dwarf_Die pointee;

  if (is_pointer(pointer) && fw_die_type(pointer, &pointee))
    add_receiver_within(search, pointee, search->step->place.displacement, path);
}

/* The location that @die has in @attribute at the step, if that is a single operation. */
static const Dwarf_Op *
find_location(const Search *search, Dwarf_Die *die, guint attribute_name)
{
  Dwarf_Attribute attribute;
  Dwarf_Op *ops;
  gsize n_ops;

  if (!dwarf_attr(die, attribute_name, &attribute) ||
      dwarf_getlocation_addr(&attribute, search->step->address, &ops, &n_ops, 1) != 1 || n_ops != 1)
    return NULL;
  return ops;
}

static guint8
register_of(const Dwarf_Op *op)
{
  return op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31 ? op->atom - DW_OP_reg0 : FW_NO_REGISTER;
}

/* Finds where a variable with the location @op is in the function's frame. */
static gboolean
find_place(Search *search, const Dwarf_Op *op, FwTrailPlace *place)
{
  const FwRule *rule = search->call->site->rule;
  const Dwarf_Op *frame_base = find_location(search, &search->function, DW_AT_frame_base);

  *place = (FwTrailPlace){.base = FW_NO_REGISTER, .displacement = (gint64)op->number};
  if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
    place->base = op->atom - DW_OP_breg0;
  } else if (op->atom != DW_OP_fbreg || !frame_base) {
    return FALSE;
  } else if (frame_base->atom != DW_OP_call_frame_cfa) {
    place->base = register_of(frame_base);
  } else if (rule && !rule->cfa.ops) {
    place->base = rule->cfa.reg;
    place->displacement = (gint64)(op->number + (guint64)rule->cfa.offset);
  }
  return place->base != FW_NO_REGISTER;
}

static void
try_variable(Search *search, Dwarf_Die *variable)
{
  const FwTrailStep *step = search->step;
  const Dwarf_Op *op = find_location(search, variable, DW_AT_location);
  const char *name = dwarf_diename(variable);
  Dwarf_Die type;
  FwTrailPlace place;
  guint64 offset;
  guint reg;

  if (!op || !name || !fw_die_type(variable, &type))
    return;
  search->offset = step->stored_offset;
  reg = register_of(op);
  if (reg < G_N_ELEMENTS(step->holders.offsets)) {
    if (step->stores && step->place.base == reg)
      add_receiver_behind(search, &type, name);
    search->offset = step->holders.offsets[reg];
    if (FW_HAS(step->holders.registers, reg))
      add_receiver(search, &type, name);
    return;
  }
  if (!step->stores || !find_place(search, op, &place))
    return;
  offset = (guint64)step->place.displacement - (guint64)place.displacement;
  if (step->place.base == place.base && offset < fw_die_size(&type))
    add_receiver_within(search, type, offset, name);
  if (step->base_was_loaded && step->base_source.base == place.base &&
      step->base_source.displacement == place.displacement)
    add_receiver_behind(search, &type, name);
}

static gboolean
is_scope_around(Dwarf_Die *die, guint64 address)
{
  int tag = dwarf_tag(die);

  return (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
         dwarf_haspc(die, address) == 1;
}

static void
try_scope(Search *search, Dwarf_Die *scope, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    int tag = dwarf_tag(&child);

    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
      try_variable(search, &child);
    else if (depth < FW_MAX_DIE_DEPTH && is_scope_around(&child, search->step->address))
      try_scope(search, &child, depth + 1);
  }
}

static void
try_globals(Search *search)
{
  const FwTrailStep *step = search->step;
  FwVariables *variables = search->call->variables;
  FwGlobal global;

  if (!step->stores)
    return;
  search->offset = step->stored_offset;
  if (step->place.base == FW_NO_REGISTER) {
    if (fw_variables_find_global(variables, step->place.displacement, &global))
      add_receiver_within(search, global.type, global.offset, global.name);
  } else if (step->base_was_loaded && step->base_source.base == FW_NO_REGISTER) {
    if (fw_variables_find_global(variables, step->base_source.displacement, &global))
      add_receiver_behind(search, &global.type, global.name);
  }
}

/* The allocate() of a C++ allocator returns an array of what a container holds. */
static gboolean
is_allocate(Dwarf_Die *function)
{
  return g_strcmp0(dwarf_diename(function), "allocate") == 0;
}

/* @function returns the result. */
static void
add_function(const Search *search, Dwarf_Die *function)
{
  const char *name = dwarf_diename(function);
  g_autofree char *call = g_strconcat(name ? name : "?", "()", NULL);
  Receiver *receiver;
  Dwarf_Die type;

  if (!fw_die_type(function, &type))
    return;
  receiver = add_receiver(search, &type, call);
  if (receiver && is_allocate(function))
    receiver->may_repeat = TRUE;
}

static void
try_inlined_allocators(const Search *search, Dwarf_Die *scope, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    if (depth >= FW_MAX_DIE_DEPTH || !is_scope_around(&child, search->call->site->frame.address))
      continue;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine && is_allocate(&child))
      add_function(search, &child);
    try_inlined_allocators(search, &child, depth + 1);
  }
}

static void
clear_receiver(gpointer receiver)
{
  g_free(((Receiver *)receiver)->name);
}

FwReceivers *
fw_receivers_new(const FwCall *call)
{
  const FwTrail *trail = call->trail;
  FwReceivers *receivers = g_new(FwReceivers, 1);
  Search search = {.call = call, .found = receivers};

  *receivers = (FwReceivers){
      .all = g_array_new(FALSE, FALSE, sizeof(Receiver)),
      .passes_on = trail->is_returned,
      .passed_offset = trail->returned_offset,
  };
  g_array_set_clear_func(receivers->all, clear_receiver);
  if (!call->lines ||
      !fw_lines_find_function(call->lines, call->site->frame.address, &search.function))
    return receivers;

  try_inlined_allocators(&search, &search.function, 0);
  for (guint i = 0; i < trail->n_steps; i++) {
    search.step = &trail->steps[i];
    /* A tail call leads out of the function. */
    if (dwarf_haspc(&search.function, search.step->address) == 1)
      try_scope(&search, &search.function, 0);
    try_globals(&search);
  }
  search.offset = trail->returned_offset;
  if (trail->is_returned)
    add_function(&search, &search.function);
  return receivers;
}

void
fw_receivers_free(FwReceivers *receivers)
{
  g_array_unref(receivers->all);
  g_free(receivers);
}

static gboolean
suits(const Receiver *receiver, guint64 block_size)
{
  if (fw_type_is_flexible(receiver->pointee))
    return block_size >= receiver->pointee->size;
  if (!receiver->may_repeat)
    return block_size == receiver->pointee->size;
  return block_size % receiver->pointee->size == 0;
}

static gboolean
is_better(const FwType *type, const FwType *other)
{
  if ((type->n_members > 0) != (other->n_members > 0))
    return type->n_members > 0;
  return type->size > other->size;
}

/* The receiver that says most, among those from @first to @last bytes into the block. */
static const Receiver *
find_best(const FwReceivers *receivers, guint first, guint last)
{
  const Receiver *best = NULL;

  for (guint i = 0; i < receivers->all->len; i++) {
    const Receiver *receiver = &g_array_index(receivers->all, Receiver, i);

    if (receiver->offset < first || receiver->offset > last ||
        receiver->offset % HEADER_ALIGNMENT != 0)
      continue;
    if (!best || is_better(receiver->pointee, best->pointee) ||
        (receiver->pointee == best->pointee && receiver->offset < best->offset))
      best = receiver;
  }
  return best;
}

/* Whether the function hands out what lies behind the struct that @first points to. */
static gboolean
is_header(const FwReceivers *receivers, const Receiver *first, guint64 size)
{
  guint64 end = first->pointee->size;

  if (receivers->passes_on && receivers->passed_offset >= end && receivers->passed_offset < size)
    return TRUE;
  return first->pointee->n_members > 0 && !fw_type_is_flexible(first->pointee) &&
         receivers->bytes_offset >= end && receivers->bytes_offset < size;
}

static gboolean
may_be_arena(guint64 size)
{
  return size % PAGE_BYTES == 0 || (size >= LEAST_ARENA_BYTES && (size & (size - 1)) == 0);
}

/* @offset is where the type would begin, from the result of the call. */
static gboolean
try_receiver(const Receiver *receiver, guint offset, FwBlockGuess *guess)
{
  guint header_bytes = guess->header_bytes + offset;

  if (header_bytes >= guess->size || !suits(receiver, guess->size - header_bytes) ||
      (header_bytes > 0 && may_be_arena(guess->size)))
    return FALSE;
  guess->header_bytes = header_bytes;
  guess->type = receiver->block_type;
  guess->receiver = receiver->name;
  return TRUE;
}

gboolean
fw_receivers_choose(const FwReceivers *receivers, FwBlockGuess *guess)
{
  const Receiver *first = find_best(receivers, 0, 0);
  guint after_first = first ? MIN(first->pointee->size, G_MAXUINT) : 1;
  const Receiver *later = find_best(receivers, after_first, G_MAXUINT);

  if (first && !is_header(receivers, first, guess->size - guess->header_bytes) &&
      try_receiver(first, 0, guess))
    return FALSE;
  if (later && later->pointee->n_members > 0 && (!first || first->pointee != later->pointee)) {
    /* It may point to a later element of an array whose start no variable shows. */
    gboolean may_be_element = !first && later->offset % later->pointee->size == 0;

    if (try_receiver(later, may_be_element ? 0 : later->offset, guess))
      return FALSE;
  }
  guess->header_bytes += receivers->passed_offset;
  return receivers->passes_on && guess->header_bytes < guess->size;
}

gboolean
fw_receivers_pass_on(const FwReceivers *receivers)
{
  return receivers->passes_on;
}
