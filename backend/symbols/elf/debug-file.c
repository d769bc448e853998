#include "symbols/elf/debug-file.h"

#include "symbols/elf/elf-file.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>

#define DEBUG_FOLDER "/usr/lib/debug"
#define MIN_UNPACKED_BYTES (64 * 1024UL)
#define MAX_UNPACKED_BYTES (256 * 1024 * 1024UL)

/* Whether @debug is for the binary with this @build_id or, if that is NULL, whether it has the
 * @checksum from the binary's debug link. */
static gboolean
belongs(Elf *debug, const char *build_id, GElf_Word checksum)
{
  const char *bytes;
  gsize size = 0;

  /* A link's name is often that of the stripped binary itself. */
  if (!fw_elf_section(debug, ".symtab") && !fw_elf_section(debug, ".debug_info"))
    return FALSE;
  if (build_id) {
    g_autofree char *own_id = fw_elf_build_id(debug);

    return g_strcmp0(own_id, build_id) == 0;
  }
  bytes = elf_rawfile(debug, &size);
  return bytes && lzma_crc32((const guint8 *)bytes, size, 0) == checksum;
}

/* The places where GDB would look, in its order. @build_id and @link may be NULL. */
static GPtrArray *
list_candidates(const char *path, const char *build_id, const char *link)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *folder = g_path_get_dirname(path);

  if (build_id)
    g_ptr_array_add(
        paths, g_strdup_printf(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2));
  if (link && path[0] == '/') {
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_FOLDER, folder, link, NULL));
  }
  return paths;
}

Elf *
fw_debug_file_open(Elf *elf, const char *path, const FwOpener *opener, int *debug_fd)
{
  g_autofree char *build_id = fw_elf_build_id(elf);
  GElf_Word checksum = 0;
  const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
  g_autoptr(GPtrArray) candidates = list_candidates(path, build_id, link);

  for (guint i = 0; i < candidates->len; i++) {
    const char *candidate = candidates->pdata[i];
    fw_autofd int fd = opener ? opener->open(candidate, opener->data) : fw_open_regular(candidate);
    Elf *debug = fw_elf_open(fd);

    if (debug && belongs(debug, build_id, checksum)) {
      *debug_fd = fw_steal_fd(&fd);
      return debug;
    }
    fw_elf_close(debug);
  }
  return NULL;
}

Elf *
fw_debug_file_unpack(Elf *elf, GByteArray *memory)
{
  const Elf_Data *packed = elf_getdata(fw_elf_section(elf, ".gnu_debugdata"), NULL);

  if (!packed || !packed->d_buf)
    return NULL;
  /* The unpacked size is not known, so the buffer grows until everything fits. */
  for (gsize size = MIN_UNPACKED_BYTES; size <= MAX_UNPACKED_BYTES; size *= 4) {
    guint64 memory_limit = MAX_UNPACKED_BYTES;
    size_t n_read = 0;
    size_t n_written = 0;
    lzma_ret status;

    g_byte_array_set_size(memory, size);
    status = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->d_buf, &n_read,
                                       packed->d_size, memory->data, &n_written, size);
    if (status == LZMA_OK)
      return elf_memory((char *)memory->data, n_written);
    if (status != LZMA_BUF_ERROR)
      return NULL;
  }
  return NULL;
}
