#include "symbols/elf/debug-file.h"

#include "symbols/elf/elf-file.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>

#define DEBUG_FOLDER "/usr/lib/debug"
#define MAX_UNPACKED_BYTES (256 * 1024 * 1024UL)

static gboolean
belongs(Elf *debug, const char *build_id, GElf_Word checksum)
{
  g_autofree char *own_id = fw_elf_build_id(debug);
  gsize size = 0;
  const char *bytes = build_id ? NULL : elf_rawfile(debug, &size);

  /* A link's name is often that of the stripped binary itself. */
  if (!fw_elf_section(debug, ".symtab") && !fw_elf_section(debug, ".debug_info"))
    return FALSE;
  return build_id ? g_strcmp0(own_id, build_id) == 0
                  : bytes && lzma_crc32((const guint8 *)bytes, size, 0) == checksum;
}

Elf *
fw_debug_file_open(Elf *elf, const char *path, const FwOpener *opener)
{
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *build_id = fw_elf_build_id(elf);
  g_autofree char *folder = g_path_get_dirname(path);
  GElf_Word checksum = 0;
  const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);

  if (build_id)
    g_ptr_array_add(
        paths, g_strdup_printf(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2));
  if (link && path[0] == '/') {
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_FOLDER, folder, link, NULL));
  }
  for (guint i = 0; i < paths->len; i++) {
    fw_autofd int fd =
        opener ? opener->open(paths->pdata[i], opener->data) : fw_open_regular(paths->pdata[i]);
    Elf *debug = fw_elf_open(fd);

    if (debug && belongs(debug, build_id, checksum))
      return debug;
    elf_end(debug);
  }
  return NULL;
}

Elf *
fw_debug_file_unpack(Elf *elf, GByteArray *memory)
{
  const Elf_Data *packed = elf_getdata(fw_elf_section(elf, ".gnu_debugdata"), NULL);

  for (gsize room = 65536; packed && packed->d_buf && room <= MAX_UNPACKED_BYTES; room *= 4) {
    size_t read = 0, written = 0;
    lzma_ret status = lzma_stream_buffer_decode(
        &(guint64){MAX_UNPACKED_BYTES}, 0, NULL, packed->d_buf, &read, packed->d_size,
        g_byte_array_set_size(memory, room)->data, &written, room);

    if (status != LZMA_BUF_ERROR)
      return status == LZMA_OK ? elf_memory((char *)memory->data, written) : NULL;
  }
  return NULL;
}
