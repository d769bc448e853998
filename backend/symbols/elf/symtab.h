/* Names by address, from ELF symbol tables or kallsyms. Names are borrowed from the Elf or
 * the text that they were read from. */
#pragma once

#include "base/base.h"

#include <libelf.h>

typedef struct {
  guint64 address;
  const char *name;
  const char *origin; /* the module of a kernel symbol, the source file of a static one, or NULL */
  guint32 size;       /* 0 if unknown */
  guint32 rank;       /* of its binding; among symbols of one address, the highest wins */
} FwSymtabEntry;

typedef enum { FW_SYMBOLS_OF_CODE, FW_SYMBOLS_OF_DATA } FwSymbolKind;

/* An array of FwSymtabEntry. Add to it, and sort it before searching it. */
GArray *fw_symtab_new(void);

/* @elf may be NULL. */
void fw_symtab_add_elf(GArray *symtab, Elf *elf, FwSymbolKind kind);

/* Adds the functions in @text, which it cuts into strings in place. */
void fw_symtab_add_kallsyms(GArray *symtab, char *text);

void fw_symtab_sort(GArray *symtab);

/* The last entry that starts at or before @address, or NULL. */
const FwSymtabEntry *fw_symtab_before(const GArray *symtab, guint64 address);

static inline gboolean
fw_symtab_entry_contains(const FwSymtabEntry *entry, guint64 address)
{
  return address >= entry->address && address - entry->address < entry->size;
}
