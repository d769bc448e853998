#include "records/shadow.h"

/* The bits of `known` for @element, or 0 if the watched range has no shadow. */
static guint64
bits_of(const FwWatch *watch, const FwElement *element)
{
  guint64 offset = element->address - watch->address;

  if (watch->length > FW_SHADOW_BYTES || offset >= watch->length ||
      offset + element->size > FW_SHADOW_BYTES)
    return 0;
  return ((1ULL << element->size) - 1) << offset;
}

void
fw_shadow_write(FwShadow *shadow, const FwWatch *watch, const FwElement *element)
{
  guint64 bits = bits_of(watch, element);

  if (bits == 0)
    return;
  memcpy(shadow->bytes + (element->address - watch->address), &element->bytes, element->size);
  shadow->known |= bits;
}

void
fw_shadow_forget(FwShadow *shadow, const FwWatch *watch, const FwElement *element)
{
  shadow->known &= ~bits_of(watch, element);
}

gboolean
fw_shadow_read(const FwShadow *shadow, const FwWatch *watch, FwElement *element)
{
  guint64 bits = bits_of(watch, element);

  if (bits == 0 || (shadow->known & bits) != bits)
    return FALSE;
  element->bytes = 0;
  memcpy(&element->bytes, shadow->bytes + (element->address - watch->address), element->size);
  return TRUE;
}
