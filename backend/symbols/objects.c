#include "symbols/objects.h"

#include "symbols/dwarf/types.h"
#include "symbols/elf/debug-file.h"
#include "symbols/elf/elf-file.h"

#include <gelf.h>

struct FwObjects {
  Elf *elf, *debug_elf;
  Dwarf *dwarf;
  GArray *all;
  gboolean has_symtab;
};

static void
add_symbols(FwObjects *objects, Elf *elf, guint table_type, GHashTable *seen)
{
  for (Elf_Scn *scn = NULL; elf && (scn = elf_nextscn(elf, scn));) {
    const char *source = NULL;
    GElf_Shdr section;
    GElf_Sym symbol;
    Elf_Data *data = gelf_getshdr(scn, &section) && section.sh_type == table_type
                         ? elf_getdata(scn, NULL)
                         : NULL;

    objects->has_symtab |= data && table_type == SHT_SYMTAB;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
      const char *name = elf_strptr(elf, section.sh_link, symbol.st_name);
      guint type = GELF_ST_TYPE(symbol.st_info);
      FwObject object = {NULL,
                         GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source : NULL,
                         symbol.st_value,
                         symbol.st_size,
                         type == STT_FUNC,
                         type == STT_TLS,
                         table_type == SHT_DYNSYM &&
                             GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT};

      source = type == STT_FILE ? (name && *name ? name : NULL) : source;
      if (!name || !*name || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS ||
          (type != STT_OBJECT && type != STT_FUNC && type != STT_TLS))
        continue;
      object.name = fw_readable_name(name);
      if (g_hash_table_add(
              seen, g_strdup_printf("%" G_GUINT64_FORMAT " %s", object.address, object.name)))
        g_array_append_val(objects->all, object);
      else
        g_free(object.name);
    }
  }
}

static void
clear_object(gpointer object)
{
  g_free(((FwObject *)object)->name);
}

FwObjects *
fw_objects_new(int fd, const char *path)
{
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Elf *elf = fw_elf_open(fd);
  FwObjects *objects;

  if (!elf)
    return NULL;
  objects = g_memdup2(&(FwObjects){elf, fw_debug_file_open(elf, path, NULL),
                                   .all = g_array_new(FALSE, FALSE, sizeof(FwObject))},
                      sizeof *objects);
  g_array_set_clear_func(objects->all, clear_object);
  add_symbols(objects, elf, SHT_DYNSYM, seen);
  add_symbols(objects, elf, SHT_SYMTAB, seen);
  add_symbols(objects, objects->debug_elf, SHT_SYMTAB, seen);
  return objects;
}

void
fw_objects_free(FwObjects *objects)
{
  g_array_unref(objects->all);
  dwarf_end(objects->dwarf);
  elf_end(objects->debug_elf);
  elf_end(objects->elf);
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
fw_object_is_called(const FwObject *object, const char *name)
{
  const char *own = object->name, *dot = object->is_function ? NULL : strchr(own, '.');
  const char *scope = g_strrstr(own, "::");

  if (strcmp(own, name) == 0 || (scope && !object->is_function && strcmp(scope + 2, name) == 0))
    return TRUE;
  /* GCC calls it "name.3", and Clang "function.name". */
  return dot && (g_ascii_isdigit(dot[1])
                     ? strlen(name) == (gsize)(dot - own) && g_str_has_prefix(own, name)
                     : strcmp(dot + 1, name) == 0);
}

gboolean
fw_objects_follow(FwObjects *objects, const FwObject *object, const char *path, FwShape *shape,
                  GError **error)
{
  Dwarf_Die type;

  *shape =
      (FwShape){.size = object->size, .members = g_ptr_array_new_null_terminated(0, g_free, TRUE)};
  if (!objects->dwarf && !object->is_function)
    objects->dwarf =
        dwarf_begin_elf(objects->debug_elf ? objects->debug_elf : objects->elf, DWARF_C_READ, NULL);
  if (!object->is_function && objects->dwarf && fw_type_of_variable(objects->dwarf, object, &type))
    return fw_type_follow(type, object->name, path, shape, error);
  return !*path || fw_fail(error, FW_ERROR_EVENT,
                           _("There is no debug information for %s, so “%s” cannot be found in it. "
                             "Build with -g, or give an offset and a length, as in %s+8/4."),
                           object->name, path, object->name);
}

void
fw_shape_clear(FwShape *shape)
{
  g_clear_pointer(&shape->labels, g_free);
  g_clear_pointer(&shape->members, g_ptr_array_unref);
}
