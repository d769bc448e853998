/* Names by address, from ELF symbol tables or kallsyms. Names are borrowed from the Elf or
 * the text that they were read from. */
#pragma once

#include "base/base.h"

#include <libelf.h>

typedef struct {
  guint64 address;
  const char *name;
  const char *module; /* of a kernel symbol, or NULL */
  guint32 size;       /* 0 if unknown */
  guint32 rank;       /* of its binding; the highest names an address that has several symbols */
} FwSymtabEntry;

typedef enum { FW_SYMBOLS_OF_CODE, FW_SYMBOLS_OF_DATA } FwSymbolKind;

/* An array of FwSymtabEntry. Add to it, then sort it once. */
GArray *fw_symtab_new(void);
/* @elf may be NULL. */
void fw_symtab_add_elf(GArray *symtab, Elf *elf, FwSymbolKind kind);
/* Cuts @text into strings. */
void fw_symtab_add_kallsyms(GArray *symtab, char *text);
void fw_symtab_sort(GArray *symtab);

/* The last entry that starts at or before @address, or NULL. */
const FwSymtabEntry *fw_symtab_before(const GArray *symtab, guint64 address);
