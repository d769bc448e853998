#include "client/allocator.h"

#include "symbols/binary.h"

static const char *const function_names[FW_N_ALLOCATOR_FUNCTIONS] = {
    [FW_MALLOC] = "malloc",     [FW_CALLOC] = "calloc",
    [FW_REALLOC] = "realloc",   [FW_ALIGNED_ALLOC] = "aligned_alloc",
    [FW_MEMALIGN] = "memalign", [FW_POSIX_MEMALIGN] = "posix_memalign",
    [FW_FREE] = "free",
};

/* Where the function @name is in the module's file, or 0. */
static guint64
offset_of_function(FwModule *module, const char *name)
{
  const GArray *objects = fw_module_objects(module);

  for (guint i = 0; i < objects->len; i++) {
    const FwObject *object = &g_array_index(objects, FwObject, i);
    guint64 offset;

    if (!object->is_function || strcmp(object->name, name) != 0)
      continue;
    offset = fw_objects_offset(module->objects, object->address);
    if (offset != 0)
      return offset;
  }
  return 0;
}

/* Returns FALSE unless @module defines at least malloc and free. */
static gboolean
read_allocator(FwModule *module, FwAllocator *allocator)
{
  /* The dynamic loader has an allocator that serves only itself. */
  if (fw_module_is_called(module, "ld-linux"))
    return FALSE;
  for (guint i = 0; i < FW_N_ALLOCATOR_FUNCTIONS; i++)
    allocator->offsets[i] = offset_of_function(module, function_names[i]);
  if (!allocator->offsets[FW_MALLOC] || !allocator->offsets[FW_FREE])
    return FALSE;
  allocator->fd = fw_open_regular(module->path);
  return allocator->fd >= 0;
}

static gboolean
is_c_library(const FwModule *module)
{
  return fw_module_is_called(module, "libc") || fw_module_is_called(module, "ld-musl");
}

gboolean
fw_image_find_allocator(FwImage *image, FwAllocator *allocator, GError **error)
{
  /* An allocator in any other binary takes the place of the C library's, so those come first. */
  for (guint i = 0; i < fw_image_n_modules(image); i++) {
    FwModule *module = fw_image_module(image, i);

    if (!is_c_library(module) && read_allocator(module, allocator))
      return TRUE;
  }
  for (guint i = 0; i < fw_image_n_modules(image); i++) {
    FwModule *module = fw_image_module(image, i);

    if (is_c_library(module) && read_allocator(module, allocator))
      return TRUE;
  }
  return fw_fail(error, FW_ERROR_TARGET,
                 _("Neither %s nor its libraries have symbols for malloc and free. Do not strip a "
                   "static program, or record without allocations."),
                 fw_image_program(image)->name);
}
