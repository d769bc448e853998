#include "preload/loaded.h"

#include <dlfcn.h>

/* A symbol's version has this bit unless it is the default one. */
#define VERSION_IS_HIDDEN 0x8000

/* glibc has the first of these, and musl the second. */
#pragma weak _r_debug
extern struct r_debug *_dl_debug_addr __attribute__((weak));

typedef int (*Visitor)(struct dl_phdr_info *binary, size_t size, void *data);

/* These are the C library's own, and not those that a sanitizer puts before them. */
static int (*iterate_binaries)(Visitor visitor, void *data);
static int (*find_object)(void *address, void *result);
static FwWord page_bytes;

const struct link_map *
fw_loaded_first(void)
{
  if (&_r_debug)
    return _r_debug.r_map;
  if (&_dl_debug_addr)
    return _dl_debug_addr->r_map;
  return NULL;
}

const struct link_map *
fw_loaded_self(void)
{
  const struct link_map *binary = fw_loaded_first();

  while (binary && binary->l_ld != _DYNAMIC)
    binary = binary->l_next;
  return binary;
}

FwWord
fw_loaded_number(const struct link_map *binary, long tag)
{
  for (const Elf64_Dyn *entry = binary->l_ld; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

FwWord
fw_loaded_address(const struct link_map *binary, long tag)
{
  FwWord address = fw_loaded_number(binary, tag);

  /* glibc relocates most dynamic sections in place, but not that of the vDSO. musl relocates none.
   */
  if (address != 0 && address < binary->l_addr)
    address += binary->l_addr;
  return address;
}

/* A search for one name in one binary. */
typedef struct {
  const char *name;
  Elf64_Sym *symbols;
  const char *strings;
  const Elf64_Half *versions; /* or NULL */
} Search;

static bool
is_match(const Search *search, uint32_t index)
{
  const Elf64_Sym *symbol = &search->symbols[index];
  const char *rest = fw_skip_prefix(search->strings + symbol->st_name, search->name);

  if (!rest || *rest != '\0' || symbol->st_shndx == SHN_UNDEF || symbol->st_value == 0)
    return false;
  return !search->versions || !(search->versions[index] & VERSION_IS_HIDDEN);
}

/* Returns an index, or 0. The table has four numbers, a Bloom filter, the buckets, and then each
 * symbol's hash, whose lowest bit marks the end of a bucket. */
static uint32_t
search_gnu_table(const Search *search, const uint32_t *table)
{
  uint32_t n_buckets = table[0], first_hashed = table[1], n_filter_words = table[2];
  const uint32_t *buckets = table + 4 + n_filter_words * (sizeof(FwWord) / sizeof *table);
  const uint32_t *hashes = buckets + n_buckets;
  uint32_t hash = 5381;

  if (n_buckets == 0)
    return 0;
  for (const char *letter = search->name; *letter != '\0'; letter++)
    hash = hash * 33 + (uint8_t)*letter;
  for (uint32_t index = buckets[hash % n_buckets]; index != 0 && index >= first_hashed; index++) {
    uint32_t entry = hashes[index - first_hashed];

    if ((entry | 1) == (hash | 1) && is_match(search, index))
      return index;
    if (entry & 1)
      break;
  }
  return 0;
}

/* Few binaries have only this older table, so it serves just for its count of symbols. */
static uint32_t
search_old_table(const Search *search, const uint32_t *table)
{
  for (uint32_t index = 1; index < table[1]; index++)
    if (is_match(search, index))
      return index;
  return 0;
}

static uint32_t
search_tables(const Search *search, const uint32_t *gnu_table, const uint32_t *old_table)
{
  if (gnu_table)
    return search_gnu_table(search, gnu_table);
  return old_table ? search_old_table(search, old_table) : 0;
}

Elf64_Sym *
fw_loaded_symbol(const struct link_map *binary, const char *name)
{
  const uint32_t *gnu_table = (const uint32_t *)fw_loaded_address(binary, DT_GNU_HASH);
  const uint32_t *old_table = (const uint32_t *)fw_loaded_address(binary, DT_HASH);
  Search search = {
      .name = name,
      .symbols = (Elf64_Sym *)fw_loaded_address(binary, DT_SYMTAB),
      .strings = (const char *)fw_loaded_address(binary, DT_STRTAB),
      .versions = (const Elf64_Half *)fw_loaded_address(binary, DT_VERSYM),
  };
  uint32_t index;

  if (!search.symbols || !search.strings)
    return NULL;
  index = search_tables(&search, gnu_table, old_table);
  /* glibc's checking allocator has only hidden versions, to which programs are bound all the same.
   */
  if (index == 0 && search.versions) {
    search.versions = NULL;
    index = search_tables(&search, gnu_table, old_table);
  }
  return index != 0 ? &search.symbols[index] : NULL;
}

FwWord
fw_loaded_function(const struct link_map *binary, const char *name)
{
  const Elf64_Sym *symbol = fw_loaded_symbol(binary, name);
  FwWord address;

  if (!symbol)
    return 0;
  address = binary->l_addr + symbol->st_value;
  /* Such a symbol is a function that chooses the real one. It is told of no hardware features. */
  if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
    return ((FwWord(*)(FwWord))address)(0);
  return address;
}

bool
fw_loaded_is_c_library(const struct link_map *binary)
{
  return fw_loaded_symbol(binary, "__libc_start_main") && fw_loaded_symbol(binary, "getauxval");
}

void
fw_loaded_start(void)
{
  for (const struct link_map *binary = fw_loaded_first(); binary; binary = binary->l_next) {
    if (!fw_loaded_is_c_library(binary))
      continue;
    iterate_binaries = (int (*)(Visitor, void *))fw_loaded_function(binary, "dl_iterate_phdr");
    find_object = (int (*)(void *, void *))fw_loaded_function(binary, "_dl_find_object");
    page_bytes = ((int (*)(void))fw_loaded_function(binary, "getpagesize"))();
    return;
  }
}

/* What the program headers say about one address. */
typedef struct {
  FwWord address;
  FwLoadedRange range;
  int protection; /* of its page */
} Place;

static FwWord
page_of(FwWord address)
{
  return address & ~(page_bytes - 1);
}

static int
protection_of(const Elf64_Phdr *segment)
{
  return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
         (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static int
find_place(struct dl_phdr_info *binary, size_t size, void *data)
{
  Place *place = data;
  FwWord address = place->address;
  bool is_inside = false, is_protected = false;

  place->range = (FwLoadedRange){.start = UINTPTR_MAX};
  for (unsigned i = 0; i < binary->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
    FwWord start = binary->dlpi_addr + segment->p_vaddr;
    FwWord end = start + segment->p_memsz;

    if (segment->p_type == PT_GNU_EH_FRAME)
      place->range.frame_index = (const uint8_t *)start;
    if (segment->p_type == PT_GNU_RELRO)
      is_protected = page_of(start) <= address && address < page_of(end);
    if (segment->p_type != PT_LOAD)
      continue;
    if (start < place->range.start)
      place->range.start = start;
    if (end > place->range.end)
      place->range.end = end;
    if (start <= address && address < end) {
      is_inside = true;
      place->protection = protection_of(segment);
    }
  }
  if (is_protected)
    place->protection = PROT_READ;
  return is_inside;
}

bool
fw_loaded_find(FwWord address, FwLoadedRange *range)
{
  Place place = {.address = address};

#ifdef DLFO_EH_SEGMENT_TYPE
  if (find_object) {
    struct dl_find_object found;

    if (find_object((void *)address, &found) != 0)
      return false;
    *range = (FwLoadedRange){
        .start = (FwWord)found.dlfo_map_start,
        .end = (FwWord)found.dlfo_map_end,
        .frame_index = found.dlfo_eh_frame,
    };
    return true;
  }
#endif
  if (!iterate_binaries || !iterate_binaries(find_place, &place))
    return false;
  *range = place.range;
  return true;
}

void
fw_loaded_erase(const FwWord *addresses, unsigned count)
{
  FwWord lowest = UINTPTR_MAX, highest = 0;
  Place place;
  FwWord bytes;

  if (count == 0 || !iterate_binaries)
    return;
  for (unsigned i = 0; i < count; i++) {
    if (addresses[i] < lowest)
      lowest = addresses[i];
    if (addresses[i] > highest)
      highest = addresses[i];
  }
  place = (Place){.address = lowest};
  /* A page with code may be running, and may not be allowed to become executable again. */
  if (!iterate_binaries(find_place, &place) || (place.protection & PROT_EXEC))
    return;
  bytes = page_of(highest) + page_bytes - page_of(lowest);
  if (fw_syscall(SYS_mprotect, page_of(lowest), bytes, PROT_READ | PROT_WRITE, 0, 0) != 0)
    return;
  for (unsigned i = 0; i < count; i++)
    if (addresses[i] != 0)
      *(FwWord *)addresses[i] = 0;
  fw_syscall(SYS_mprotect, page_of(lowest), bytes, place.protection, 0, 0);
}
