/* Finds the allocator that a process uses. One thread at a time for each image. */
#pragma once

#include "client/image.h"
#include "model/allocator.h"

/* Fills in the file and the offsets of @allocator. */
gboolean fw_image_find_allocator(FwImage *image, FwAllocator *allocator, GError **error);
