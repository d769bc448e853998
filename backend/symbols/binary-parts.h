/* The inside of an FwBinary. Private to the files that are called binary*.c. */
#pragma once

#include "isa/isa.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/variables.h"
#include "symbols/elf/go-table.h"
#include "symbols/elf/symtab.h"
#include "symbols/unwind/cfi.h"

struct FwBinary {
  FwSites sites;
  Elf *elf;               /* NULL if the file was not read, and then so is all the rest */
  const FwIsa *isa;       /* or NULL */
  const char *short_name; /* "liblzma.so.5" for the file liblzma.so.5.4.1 */
  Elf *debug_elf;         /* or NULL */
  GByteArray *unpacked;   /* holds @debug_elf if that is MiniDebugInfo */
  GArray *symtab;         /* of the code */
  FwCfi *cfi;
  FwGoTable *go;  /* or NULL */
  FwLines *lines; /* or NULL; use fw_binary_lines() */
  Elf *lines_elf; /* the file that has DWARF, or NULL */
  gboolean is_resting, was_used, lacks_split_unit;
  FwVariables *variables; /* NULL until they are needed */
  FwTypeReader *types;
  GHashTable *receivers;  /* FwReceivers, by the site of a call */
  GHashTable *functions;  /* DecodedFunction, by its address */
  GHashTable *frame_maps; /* FwFrameMap, by its entry in @symtab */
  GHashTable *symbols;    /* FwSymbol, by the same */
  gint64 modified_ns;
  GArray *data_symtab; /* NULL until it is needed, and so is the next */
  GHashTable *labels;  /* a name or NULL, by the address that an instruction refers to */
};

/* A new, sorted table from the binary and its debug file. */
GArray *fw_binary_read_symbols(const struct FwBinary *binary, FwSymbolKind kind);

/* NULL if it has no DWARF. It wakes a binary that rests. */
FwLines *fw_binary_lines(struct FwBinary *binary);

/* They are read when they are first asked for. */
FwVariables *fw_binary_variables(struct FwBinary *binary);

/* NULL unless @address is in the code that a signal handler returns to. */
FwRule *fw_binary_find_signal_rule(const struct FwBinary *binary, guint64 address);

/* Gives @site its `step` and its `call`, and a `rule` if .eh_frame had none. */
void fw_binary_prepare_step(struct FwBinary *binary, FwSite *site);
