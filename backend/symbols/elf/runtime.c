#include "symbols/elf/runtime.h"

#include "symbols/elf/elf-file.h"

static const struct {
  const char *function;
  FwRuntime runtime;
} marks[] = {
    {.function = "Py_Initialize", .runtime = FW_RUNTIME_PYTHON},
    {.function = "JNI_CreateJavaVM", .runtime = FW_RUNTIME_JAVA},
    {.function = "node_module_register", .runtime = FW_RUNTIME_NODE},
    {.function = "coreclr_initialize", .runtime = FW_RUNTIME_DOTNET},
};

static FwRuntime
find_runtime(Elf *elf)
{
  Elf_Scn *section = fw_elf_section(elf, ".dynsym");
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Shdr header;
  GElf_Sym symbol;

  if (!data || !gelf_getshdr(section, &header))
    return FW_RUNTIME_NONE;
  for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

    for (guint mark = 0; name && symbol.st_shndx != SHN_UNDEF && mark < G_N_ELEMENTS(marks); mark++)
      if (name[0] == marks[mark].function[0] && strcmp(name, marks[mark].function) == 0)
        return marks[mark].runtime;
  }
  return FW_RUNTIME_NONE;
}

/* A program that is position-independent has the type of a library, and a flag or an interpreter.
 * So has the C library, which also has a name to be linked by. */
static gboolean
is_program(Elf *elf)
{
  Elf_Data *dynamic = elf_getdata(fw_elf_section(elf, ".dynamic"), NULL);
  GElf_Ehdr header;
  GElf_Dyn entry;

  if (gelf_getehdr(elf, &header) && header.e_type == ET_EXEC)
    return TRUE;
  for (int i = 0; dynamic && gelf_getdyn(dynamic, i, &entry); i++)
    if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
      return TRUE;
  return fw_elf_section(elf, ".interp") && !fw_elf_soname(elf);
}

void
fw_elf_classify(Elf *elf, FwDso *dso)
{
  dso->runtime = find_runtime(elf);
  if (dso->runtime != FW_RUNTIME_NONE)
    dso->kind = FW_CODE_RUNTIME;
  else
    dso->kind = is_program(elf) ? FW_CODE_PROGRAM : FW_CODE_LIBRARY;
}
