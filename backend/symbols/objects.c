#include "symbols/objects.h"

#include "symbols/dwarf/dwarf-file.h"
#include "symbols/dwarf/inlined-calls.h"
#include "symbols/dwarf/types.h"
#include "symbols/elf/debug-file.h"
#include "symbols/elf/elf-file.h"
#include "symbols/elf/slots.h"
#include "symbols/spelling.h"

struct FwObjects {
  Elf *elf, *debug_elf;
  int debug_fd;
  Dwarf *dwarf; /* NULL until it is needed */
  GArray *all;  /* FwObject */
  gboolean has_symtab;
  gboolean may_load_more;
  gboolean has_sanitizer;
};

static gboolean
is_defined_object(const GElf_Sym *symbol)
{
  guint type = GELF_ST_TYPE(symbol->st_info);

  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
    return FALSE;
  return type == STT_OBJECT || type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_TLS;
}

static void
clear_object(gpointer data)
{
  FwObject *object = data;

  g_free(object->name);
  g_free(object->symbol);
}

/* Takes ownership of the object's names. Several tables list the same object, so @seen has a key
 * for each that was added. */
static void
add_once(FwObjects *objects, FwObject object, GHashTable *seen)
{
  char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", object.address, object.symbol);

  if (g_hash_table_add(seen, key))
    g_array_append_val(objects->all, object);
  else
    clear_object(&object);
}

static gboolean
loads_code(const char *function)
{
  static const char *const starts[] = {"dlopen",      "dlmopen", "exec",
                                       "posix_spawn", "system",  "popen"};

  for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
    if (g_str_has_prefix(function, starts[i]))
      return TRUE;
  return FALSE;
}

static void
add_table(FwObjects *objects, Elf *elf, const GElf_Shdr *header, Elf_Data *data, GHashTable *seen)
{
  const char *source = NULL;
  GElf_Sym symbol;

  for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
    gboolean has_name = name && *name;
    guint type = GELF_ST_TYPE(symbol.st_info);

    if (g_strcmp0(name, "__asan_init") == 0 || g_strcmp0(name, "__lsan_init") == 0)
      objects->has_sanitizer = TRUE;
    /* A source file's symbol comes before the local symbols of that file. */
    if (type == STT_FILE) {
      source = has_name ? name : NULL;
    } else if (has_name && is_defined_object(&symbol)) {
      FwObject object = {
          .name = fw_readable_name(name),
          .symbol = g_strndup(name, strcspn(name, "@")),
          .source = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source : NULL,
          .address = symbol.st_value,
          .size = symbol.st_size,
          .is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
          .is_indirect = type == STT_GNU_IFUNC,
          .is_thread_local = type == STT_TLS,
          .is_exported =
              header->sh_type == SHT_DYNSYM && GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT,
      };

      add_once(objects, object, seen);
    } else if (has_name && loads_code(name)) {
      objects->may_load_more = TRUE;
    }
  }
}

static void
add_tables(FwObjects *objects, Elf *elf, guint table_type, GHashTable *seen)
{
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    Elf_Data *data;

    if (!gelf_getshdr(section, &header) || header.sh_type != table_type)
      continue;
    data = elf_getdata(section, NULL);
    if (!data)
      continue;
    if (table_type == SHT_SYMTAB)
      objects->has_symtab = TRUE;
    add_table(objects, elf, &header, data, seen);
  }
}

FwObjects *
fw_objects_new(int fd, const char *path)
{
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Elf *elf = fw_elf_open(fd);
  FwObjects *objects;

  if (!elf)
    return NULL;
  objects = g_new(FwObjects, 1);
  *objects = (FwObjects){
      .elf = elf,
      .debug_fd = -1,
      .all = g_array_new(FALSE, FALSE, sizeof(FwObject)),
  };
  objects->debug_elf = fw_debug_file_open(elf, path, NULL, &objects->debug_fd);
  g_array_set_clear_func(objects->all, clear_object);
  /* The dynamic table goes first, because only it says what is exported. */
  add_tables(objects, elf, SHT_DYNSYM, seen);
  add_tables(objects, elf, SHT_SYMTAB, seen);
  if (objects->debug_elf)
    add_tables(objects, objects->debug_elf, SHT_SYMTAB, seen);
  return objects;
}

void
fw_objects_free(FwObjects *objects)
{
  g_array_unref(objects->all);
  fw_dwarf_close(objects->dwarf);
  fw_elf_close(objects->debug_elf);
  fw_elf_close(objects->elf);
  fw_close(&objects->debug_fd);
  g_free(objects);
}

const GArray *
fw_objects_all(const FwObjects *objects)
{
  return objects->all;
}

gboolean
fw_objects_are_stripped(const FwObjects *objects)
{
  return !objects->has_symtab;
}

guint64
fw_objects_base(const FwObjects *objects)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(objects->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD)
      return segment.p_vaddr - segment.p_offset;
  return 0;
}

guint64
fw_objects_offset(const FwObjects *objects, guint64 address)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(objects->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return address - segment.p_vaddr + segment.p_offset;
  return 0;
}

gboolean
fw_objects_may_load_more(const FwObjects *objects)
{
  return objects->may_load_more;
}

gboolean
fw_objects_have_sanitizer(const FwObjects *objects)
{
  return objects->has_sanitizer;
}

GArray *
fw_objects_slots(const FwObjects *objects, const char *symbol, guint64 resolver)
{
  return fw_slots_find(objects->elf, symbol, resolver);
}

gboolean
fw_objects_is_stub(const FwObjects *objects, guint64 address)
{
  return fw_slots_is_stub(objects->elf, address);
}

/* NULL if there is none. */
static Dwarf *
ensure_dwarf(FwObjects *objects)
{
  if (!objects->dwarf)
    objects->dwarf = fw_dwarf_open(objects->debug_elf ? objects->debug_elf : objects->elf);
  return objects->dwarf;
}

static gboolean
is_spelled(const char *symbol, gconstpointer typed)
{
  g_autofree char *readable = fw_readable_name(symbol);

  return fw_spelling_match(typed, symbol, readable, TRUE) != FW_MATCH_NONE;
}

GPtrArray *
fw_objects_inlined_calls(FwObjects *objects, const char *typed)
{
  if (!ensure_dwarf(objects))
    return g_ptr_array_new();
  return fw_inlined_calls_find(objects->dwarf, is_spelled, typed);
}

static gboolean
find_type(FwObjects *objects, const FwObject *object, Dwarf_Die *type)
{
  if (object->is_function || !ensure_dwarf(objects))
    return FALSE;
  return fw_type_of_variable(objects->dwarf, object->address,
                             object->is_exported ? object->name : NULL, type);
}

gboolean
fw_objects_follow(FwObjects *objects, const FwObject *object, const char *path, FwShape *shape,
                  GError **error)
{
  Dwarf_Die type;

  *shape = (FwShape){
      .size = object->size,
      .members = g_ptr_array_new_null_terminated(0, g_free, TRUE),
  };
  if (find_type(objects, object, &type))
    return fw_type_follow(type, object->name, path, shape, error);
  /* A whole object can be watched without its type. */
  if (*path == '\0')
    return TRUE;
  return fw_fail(error, FW_ERROR_EVENT,
                 _("There is no debug information for %s, so “%s” cannot be found in it. "
                   "Build with -g, or give an offset and a length, as in %s+8/4."),
                 object->name, path, object->name);
}
