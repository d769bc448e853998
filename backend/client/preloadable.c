#include "client/preloadable.h"

#include "symbols/binary.h"

#include <gelf.h>
#include <sys/stat.h>
#include <sys/xattr.h>

/* The kernel reads this much of a script, and follows this many interpreters. */
#define FIRST_LINE_BYTES 256
#define MAX_INTERPRETERS 4

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* The loader ignores LD_PRELOAD in a program that gains privileges. */
static gboolean
gains_privileges(const char *path)
{
  struct stat file;

  if (stat(path, &file) != 0)
    return FALSE;
  if ((file.st_mode & S_ISUID) && file.st_uid != getuid())
    return TRUE;
  if ((file.st_mode & S_ISGID) && file.st_gid != getgid())
    return TRUE;
  return getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0;
}

/* The dynamic loader has no interpreter either, but can be run to start a program. */
static gboolean
is_loader(const char *name)
{
  return g_str_has_prefix(name, "ld-") || strcmp(name, "ld.so") == 0;
}

static gboolean
has_interpreter(Elf *elf)
{
  size_t n_segments = 0;
  GElf_Phdr segment;

  elf_getphdrnum(elf, &n_segments);
  for (size_t i = 0; i < n_segments; i++)
    if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_INTERP)
      return TRUE;
  return FALSE;
}

typedef struct {
  gboolean has_allocator, has_sanitizer;
} Contents;

static void
read_symbols(Elf *elf, Elf_Scn *section, guint strings, Contents *contents)
{
  /* The last two are how Redis and Rust link jemalloc. */
  static const char *const allocators[] = {"malloc", "je_malloc", "_rjem_malloc", NULL};
  static const char *const sanitizers[] = {"__asan_init",   "__tsan_init", "__msan_init",
                                           "__hwasan_init", "__lsan_init", NULL};
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Sym symbol;

  for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, strings, symbol.st_name);

    if (!name)
      continue;
    if (symbol.st_shndx != SHN_UNDEF && g_strv_contains(allocators, name))
      contents->has_allocator = TRUE;
    if (g_strv_contains(sanitizers, name))
      contents->has_sanitizer = TRUE;
  }
}

static gboolean
check_binary(Elf *elf, const char *name, GError **error)
{
  Contents contents = {0};
  Elf_Scn *section = NULL;
  GElf_Shdr header;

  if (gelf_getclass(elf) != ELFCLASS64)
    return fw_fail(error, FW_ERROR_TARGET, _("%s is a 32-bit program."), name);
  if (is_loader(name))
    return TRUE;
  if (!has_interpreter(elf))
    return fw_fail(error, FW_ERROR_TARGET, _("%s is linked statically."), name);
  while ((section = elf_nextscn(elf, section)))
    if (gelf_getshdr(section, &header) &&
        (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB))
      read_symbols(elf, section, header.sh_link, &contents);
  if (contents.has_sanitizer)
    return fw_fail(error, FW_ERROR_TARGET, _("%s is built with a sanitizer."), name);
  if (contents.has_allocator)
    return fw_fail(error, FW_ERROR_TARGET, _("%s has an allocator of its own."), name);
  return TRUE;
}

/* NULL unless @fd is a script. */
static char *
read_interpreter(int fd)
{
  char line[FIRST_LINE_BYTES] = "";
  const char *start;

  if (pread(fd, line, sizeof line - 1, 0) < 0 || !g_str_has_prefix(line, "#!"))
    return NULL;
  start = line + strlen("#!");
  start += strspn(start, " \t");
  return g_strndup(start, strcspn(start, " \t\n"));
}

static gboolean
check_program(const char *path, guint n_interpreters, GError **error)
{
  g_autofree char *name = g_filename_display_basename(path);
  fw_autofd int fd = fw_open_regular(path);
  g_autofree char *interpreter = read_interpreter(fd);
  g_autoptr(Elf) elf = NULL;

  if (interpreter)
    return n_interpreters == MAX_INTERPRETERS ||
           check_program(interpreter, n_interpreters + 1, error);
  if (gains_privileges(path))
    return fw_fail(error, FW_ERROR_TARGET, _("%s gains privileges when it starts."), name);
  elf_version(EV_CURRENT);
  elf = elf_begin(fd, ELF_C_READ, NULL);
  return elf_kind(elf) != ELF_K_ELF || check_binary(elf, name, error);
}

gboolean
fw_program_is_preloadable(const char *path, GError **error)
{
  return check_program(path, 0, error);
}
