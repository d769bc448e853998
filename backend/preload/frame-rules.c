/* .eh_frame_hdr is a sorted index of functions. Each leads to a frame description entry (FDE), and
 * that to a common information entry (CIE). Both hold instructions that build a table with a row
 * for each address. They are run up to the row that is wanted. DWARF calls the caller's stack
 * pointer the canonical frame address (CFA). */
#include "preload/frame-rules.h"

#include "preload/loaded.h"

#include <dwarf.h>

/* The numbers that DWARF gives the registers. */
#if defined(__x86_64__)
#define FP_REGISTER 6
#define SP_REGISTER 7
#else
#define FP_REGISTER 29
#define SP_REGISTER 31
#endif

#define INDEX_VERSION 1
#define INDEX_HEADER_BYTES 12
#define MAX_ENTRY_BYTES (1024 * 1024UL)
#define MAX_REMEMBERED_ROWS 4
/* What the members of an FwFrameRule can hold. */
#define MAX_OFFSET_WORDS ((1 << 19) - 1)
/* Three instructions have their operand in these bits of the opcode. */
#define INLINE_OPERAND 0x3f
#define FORMAT_BITS 0x0f

typedef struct {
  const uint8_t *at, *end;
  bool has_failed;
} Reader;

/* A reader of @bytes from @start, which has failed unless all of them can be read. */
static Reader
open_reader(const uint8_t *start, uint64_t bytes)
{
  FwWord first = (FwWord)start, end = first + bytes;

  for (FwWord page = first & ~(FW_SMALL_PAGE - 1); page < end; page += FW_SMALL_PAGE)
    if (!fw_is_readable(page))
      return (Reader){.has_failed = true};
  return (Reader){.at = start, .end = start + bytes, .has_failed = end < first};
}

/* Takes the next @bytes out of @reader. */
static Reader
take(Reader *reader, uint64_t bytes)
{
  if (reader->has_failed || bytes > (uint64_t)(reader->end - reader->at)) {
    reader->has_failed = true;
    return (Reader){.has_failed = true};
  }
  reader->at += bytes;
  return (Reader){.at = reader->at - bytes, .end = reader->at};
}

static bool
has_more(const Reader *reader)
{
  return !reader->has_failed && reader->at < reader->end;
}

/* The readers of numbers return 0 when they fail. */
static uint64_t
read_unsigned(Reader *reader, unsigned bytes)
{
  Reader number = take(reader, bytes);
  uint64_t value = 0;

  for (unsigned i = 0; !number.has_failed && i < bytes; i++)
    value |= (uint64_t)number.at[i] << 8 * i;
  return value;
}

static uint64_t
read_leb128(Reader *reader, bool is_signed)
{
  uint64_t value = 0;

  for (unsigned shift = 0; shift < 64; shift += 7) {
    uint64_t byte = read_unsigned(reader, 1);

    value |= (byte & 0x7f) << shift;
    if (byte & 0x80)
      continue;
    if (is_signed && (byte & 0x40) && shift + 7 < 64)
      value |= ~0ULL << (shift + 7);
    return value;
  }
  reader->has_failed = true;
  return 0;
}

static uint64_t
read_uleb(Reader *reader)
{
  return read_leb128(reader, false);
}

static uint64_t
read_sleb(Reader *reader)
{
  return read_leb128(reader, true);
}

/* The bare number, without what @encoding says that it is relative to. */
static uint64_t
read_encoded(Reader *reader, unsigned encoding)
{
  switch (encoding & FORMAT_BITS) {
  case DW_EH_PE_udata4:
    return read_unsigned(reader, 4);
  case DW_EH_PE_sdata4:
    return (int32_t)read_unsigned(reader, 4);
  case DW_EH_PE_absptr:
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return read_unsigned(reader, 8);
  default:
    reader->has_failed = true;
    return 0;
  }
}

/* The contents of the CIE or FDE at @start, after its length. */
static Reader
open_entry(const uint8_t *start)
{
  Reader length = open_reader(start, sizeof(uint32_t));
  uint64_t bytes = read_unsigned(&length, sizeof(uint32_t));

  if (length.has_failed || bytes > MAX_ENTRY_BYTES)
    return (Reader){.has_failed = true};
  return open_reader(length.end, bytes);
}

/* Returns the FDE of the last function that starts at or before @address, or NULL. Every linker
 * writes the index as pairs of 32-bit offsets from its own start. */
static const uint8_t *
search_index(const FwLoadedRange *binary, FwWord address)
{
  const uint8_t *index = binary->frame_index;
  Reader header = open_reader(index, INDEX_HEADER_BYTES);
  uint64_t version = read_unsigned(&header, 1);
  uint64_t pointer_encoding = read_unsigned(&header, 1);
  uint64_t count_encoding = read_unsigned(&header, 1);
  uint64_t table_encoding = read_unsigned(&header, 1);
  const uint8_t *found = NULL;
  FwWord readable_page = 0;
  uint64_t low = 0, high;

  read_encoded(&header, pointer_encoding);
  high = read_encoded(&header, count_encoding);
  if (header.has_failed || version != INDEX_VERSION || (FwWord)index % sizeof(int32_t) != 0 ||
      table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return NULL;
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    const int32_t *pair = (const int32_t *)header.end + 2 * middle;

    for (unsigned i = 0; i < 2; i++) {
      FwWord page = (FwWord)&pair[i] & ~(FW_SMALL_PAGE - 1);

      if (page != readable_page && !fw_is_readable(page))
        return NULL;
      readable_page = page;
    }
    if ((FwWord)index + pair[0] <= address) {
      found = index + pair[1];
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

typedef struct {
  uint64_t code_factor, data_factor;
  uint64_t return_register;
  unsigned address_encoding;
  bool has_augmentation_data;
  bool is_signal_frame;
  Reader instructions;
} Cie;

/* Each letter after the first stands for some of the @data. */
static bool
read_augmentation(Cie *cie, const uint8_t *letters, Reader data)
{
  for (; *letters != '\0'; letters++) {
    if (*letters == 'R')
      cie->address_encoding = read_unsigned(&data, 1);
    else if (*letters == 'P')
      read_encoded(&data, read_unsigned(&data, 1));
    else if (*letters == 'L')
      read_unsigned(&data, 1);
    else if (*letters == 'S')
      cie->is_signal_frame = true;
  }
  return !data.has_failed;
}

static bool
read_cie(const uint8_t *start, Cie *cie)
{
  Reader reader = open_entry(start);
  uint64_t id = read_unsigned(&reader, sizeof(uint32_t));
  uint64_t version = read_unsigned(&reader, 1);
  const uint8_t *letters = reader.at;

  while (read_unsigned(&reader, 1) != '\0')
    continue;
  *cie = (Cie){.address_encoding = DW_EH_PE_absptr};
  cie->code_factor = read_uleb(&reader);
  cie->data_factor = read_sleb(&reader);
  cie->return_register = version == 1 ? read_unsigned(&reader, 1) : read_uleb(&reader);
  if (reader.has_failed || id != 0)
    return false;
  cie->has_augmentation_data = letters[0] == 'z';
  if (cie->has_augmentation_data &&
      !read_augmentation(cie, letters + 1, take(&reader, read_uleb(&reader))))
    return false;
  cie->instructions = reader;
  return cie->has_augmentation_data || letters[0] == '\0';
}

typedef enum { UNCHANGED, AT_CFA, AT_FP, UNKNOWN } Saving;

typedef struct {
  Saving how;
  int64_t offset;
} Saved;

typedef struct {
  uint64_t cfa_register; /* UINT64_MAX if the CFA is beyond this reader */
  int64_t cfa_offset;
  bool cfa_is_stored; /* it is not that sum, but the word there */
  Saved fp, return_address;
} Row;

typedef struct {
  const Cie *cie;
  FwWord location; /* from which the row holds */
  Row row, initial;
  Row remembered[MAX_REMEMBERED_ROWS];
  unsigned n_remembered;
} Table;

static void
save(Table *table, uint64_t number, Saving how, uint64_t offset)
{
  Saved saved = {.how = how, .offset = (int64_t)offset};

  if (number == FP_REGISTER)
    table->row.fp = saved;
  else if (number == table->cie->return_register)
    table->row.return_address = saved;
}

static void
restore(Table *table, uint64_t number)
{
  if (number == FP_REGISTER)
    table->row.fp = table->initial.fp;
  else if (number == table->cie->return_register)
    table->row.return_address = table->initial.return_address;
}

static void
define_cfa(Row *row, uint64_t number, uint64_t offset)
{
  row->cfa_register = number;
  row->cfa_offset = (int64_t)offset;
  row->cfa_is_stored = false;
}

/* The two expressions that are understood are those of a function that realigns its stack. */
static void
define_cfa_by_expression(Row *row, Reader expression)
{
  bool is_from_fp = read_unsigned(&expression, 1) == DW_OP_breg0 + FP_REGISTER;
  uint64_t offset = read_sleb(&expression);
  bool is_stored = read_unsigned(&expression, 1) == DW_OP_deref && !has_more(&expression);

  define_cfa(row, is_from_fp && is_stored ? FP_REGISTER : UINT64_MAX, offset);
  row->cfa_is_stored = true;
}

static void
save_by_expression(Table *table, uint64_t number, Reader expression)
{
  bool is_from_fp = read_unsigned(&expression, 1) == DW_OP_breg0 + FP_REGISTER;
  uint64_t offset = read_sleb(&expression);

  save(table, number, is_from_fp && !has_more(&expression) ? AT_FP : UNKNOWN, offset);
}

/* Runs an instruction whose first operand is the register @number. Returns false for any other. */
static bool
run_on_register(Table *table, unsigned opcode, uint64_t number, Reader *reader)
{
  uint64_t factor = table->cie->data_factor;

  switch (opcode) {
  case DW_CFA_offset_extended:
    save(table, number, AT_CFA, read_uleb(reader) * factor);
    return true;
  case DW_CFA_offset_extended_sf:
    save(table, number, AT_CFA, read_sleb(reader) * factor);
    return true;
  case DW_CFA_restore_extended:
    restore(table, number);
    return true;
  case DW_CFA_same_value:
    save(table, number, UNCHANGED, 0);
    return true;
  case DW_CFA_undefined:
    save(table, number, UNKNOWN, 0);
    return true;
  case DW_CFA_register:
  case DW_CFA_val_offset:
  case DW_CFA_val_offset_sf:
    save(table, number, UNKNOWN, read_uleb(reader));
    return true;
  case DW_CFA_expression:
    save_by_expression(table, number, take(reader, read_uleb(reader)));
    return true;
  case DW_CFA_val_expression:
    take(reader, read_uleb(reader));
    save(table, number, UNKNOWN, 0);
    return true;
  case DW_CFA_def_cfa:
    define_cfa(&table->row, number, read_uleb(reader));
    return true;
  case DW_CFA_def_cfa_sf:
    define_cfa(&table->row, number, read_sleb(reader) * factor);
    return true;
  case DW_CFA_def_cfa_register:
    define_cfa(&table->row, number, table->row.cfa_offset);
    return true;
  default:
    return false;
  }
}

static bool
run_instruction(Table *table, Reader *reader)
{
  unsigned opcode = read_unsigned(reader, 1);
  const Cie *cie = table->cie;

  switch (opcode & ~INLINE_OPERAND) {
  case DW_CFA_advance_loc:
    table->location += (opcode & INLINE_OPERAND) * cie->code_factor;
    return true;
  case DW_CFA_offset:
    return run_on_register(table, DW_CFA_offset_extended, opcode & INLINE_OPERAND, reader);
  case DW_CFA_restore:
    return run_on_register(table, DW_CFA_restore_extended, opcode & INLINE_OPERAND, reader);
  default:
    break;
  }
  switch (opcode) {
  case DW_CFA_nop:
  case DW_CFA_AARCH64_negate_ra_state: /* a signature is stripped from every return address */
    return true;
  case DW_CFA_advance_loc1:
  case DW_CFA_advance_loc2:
  case DW_CFA_advance_loc4:
    table->location +=
        read_unsigned(reader, 1 << (opcode - DW_CFA_advance_loc1)) * cie->code_factor;
    return true;
  case DW_CFA_remember_state:
    if (table->n_remembered == MAX_REMEMBERED_ROWS)
      return false;
    table->remembered[table->n_remembered++] = table->row;
    return true;
  case DW_CFA_restore_state:
    if (table->n_remembered == 0)
      return false;
    table->row = table->remembered[--table->n_remembered];
    return true;
  case DW_CFA_def_cfa_offset:
    table->row.cfa_offset = (int64_t)read_uleb(reader);
    return true;
  case DW_CFA_def_cfa_offset_sf:
    table->row.cfa_offset = (int64_t)(read_sleb(reader) * cie->data_factor);
    return true;
  case DW_CFA_def_cfa_expression:
    define_cfa_by_expression(&table->row, take(reader, read_uleb(reader)));
    return true;
  case DW_CFA_GNU_args_size:
    read_uleb(reader);
    return true;
  default:
    return run_on_register(table, opcode, read_uleb(reader), reader);
  }
}

static bool
run_until(Table *table, Reader instructions, FwWord address)
{
  while (has_more(&instructions) && table->location <= address)
    if (!run_instruction(table, &instructions))
      return false;
  return !instructions.has_failed;
}

static bool
fits(int64_t offset)
{
  int64_t word = sizeof(FwWord);

  return offset % word == 0 && offset / word >= -MAX_OFFSET_WORDS &&
         offset / word <= MAX_OFFSET_WORDS;
}

static FwFrameKind
kind_of(const Row *row)
{
  if (!fits(row->cfa_offset) || !fits(row->fp.offset) || !fits(row->return_address.offset))
    return FW_FRAME_IS_LAST;
  if (row->return_address.how != AT_CFA && row->return_address.how != UNCHANGED)
    return FW_FRAME_IS_LAST;
  if (row->cfa_is_stored) {
    if (row->cfa_register == FP_REGISTER && row->fp.how == AT_FP && row->fp.offset == 0)
      return FW_FRAME_IS_REALIGNED;
    return FW_FRAME_IS_LAST;
  }
  if (row->fp.how != AT_CFA && row->fp.how != UNCHANGED)
    return FW_FRAME_IS_LAST;
  if (row->cfa_register == SP_REGISTER)
    return FW_FRAME_FROM_SP;
  return row->cfa_register == FP_REGISTER ? FW_FRAME_FROM_FP : FW_FRAME_IS_LAST;
}

static FwFrameRule
read_fde(const uint8_t *start, FwWord address)
{
  const FwFrameRule last = {.kind = FW_FRAME_IS_LAST};
  const int64_t word = sizeof(FwWord);
  Reader reader = open_entry(start);
  const uint8_t *contents = reader.at;
  uint64_t cie_distance = read_unsigned(&reader, sizeof(uint32_t));
  uint64_t function_bytes;
  Table table;
  Cie cie;

  if (reader.has_failed || !read_cie(contents - cie_distance, &cie))
    return last;
  table.cie = &cie;
  table.n_remembered = 0;
  table.location = (cie.address_encoding & DW_EH_PE_pcrel) ? (FwWord)reader.at : 0;
  table.location += read_encoded(&reader, cie.address_encoding);
  function_bytes = read_encoded(&reader, cie.address_encoding);
  if (cie.has_augmentation_data)
    take(&reader, read_uleb(&reader));
  if (reader.has_failed || address - table.location >= function_bytes)
    return last;
  if (cie.is_signal_frame)
    return (FwFrameRule){.kind = FW_FRAME_OF_SIGNAL};

  table.row = (Row){.cfa_register = UINT64_MAX};
  table.initial = table.row;
  if (!run_until(&table, cie.instructions, address))
    return last;
  table.initial = table.row;
  if (!run_until(&table, reader, address))
    return last;
  return (FwFrameRule){
      .kind = kind_of(&table.row),
      .frame_words = table.row.cfa_offset / word,
      .return_words = table.row.return_address.offset / word,
      .fp_words = table.row.fp.offset / word,
  };
}

/* Whether a call at @address would return to the code that ends a signal handler. On aarch64 that
 * code has no rules. */
static bool
precedes_sigreturn(FwWord address)
{
#if defined(__aarch64__)
  const uint64_t mov_x8_139_and_svc = 0xd4000001d2801168;
  Reader code = open_reader((const uint8_t *)address + 1, sizeof mov_x8_139_and_svc);

  return read_unsigned(&code, sizeof mov_x8_139_and_svc) == mov_x8_139_and_svc;
#else
  return false;
#endif
}

FwFrameRule
fw_frame_rule_find(FwWord address)
{
  FwLoadedRange binary;
  const uint8_t *fde;

  if (precedes_sigreturn(address))
    return (FwFrameRule){.kind = FW_FRAME_OF_SIGNAL};
  if (!fw_loaded_find(address, &binary))
    return (FwFrameRule){.kind = FW_FRAME_OF_GENERATED};
  fde = search_index(&binary, address);
  if (!fde)
    return (FwFrameRule){.kind = FW_FRAME_IS_LAST};
  return read_fde(fde, address);
}
