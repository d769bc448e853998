/* Finds the allocator that a process uses. One thread at a time for each image. */
#pragma once

#include "client/image.h"
#include "model/allocator.h"

/* Fills in the files, the offsets and the places of @allocator. */
gboolean fw_image_find_allocator(FwImage *image, FwAllocator *allocator, GError **error);
