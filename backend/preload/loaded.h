/* The binaries that the dynamic loader has loaded, and their exported symbols.
 *
 * dlsym() would take the loader's lock, call malloc() and change what dlerror() says. This reads
 * the loader's tables itself, so it works in the first malloc() of a process. */
#pragma once

#include "preload/system.h"

#include <link.h>

/* The first is the program. Follow `l_next` for the others, in the order of the search for symbols.
 * No other thread may unload a library meanwhile. */
const struct link_map *fw_loaded_first(void);
const struct link_map *fw_loaded_self(void);

/* The value of an entry of @binary's dynamic section, as a number or as an address; or 0. */
FwWord fw_loaded_number(const struct link_map *binary, long tag);
FwWord fw_loaded_address(const struct link_map *binary, long tag);

/* The symbol that @binary defines as @name, in its default version if it has one; or NULL. */
Elf64_Sym *fw_loaded_symbol(const struct link_map *binary, const char *name);
/* The address of that function, or 0. */
FwWord fw_loaded_function(const struct link_map *binary, const char *name);

bool fw_loaded_is_c_library(const struct link_map *binary);

typedef struct {
  FwWord start, end;
  const uint8_t *frame_index; /* its .eh_frame_hdr, or NULL */
} FwLoadedRange;

/* Call this once, before the following functions. Any thread may call those. */
void fw_loaded_start(void);

/* Finds the binary that @address is in. From glibc 2.35 on, this takes no lock. */
bool fw_loaded_find(FwWord address, FwLoadedRange *range);

/* Sets the words at @addresses to 0, even if they are read-only. They are all in one table of one
 * binary. */
void fw_loaded_erase(const FwWord *addresses, unsigned count);
