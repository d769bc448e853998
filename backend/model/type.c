#include "model/type.h"

gboolean
fw_type_measure(FwType *type)
{
  guint64 n_parts = 0;
  guint32 depth = 0;

  if (type->element) {
    n_parts = type->element->n_parts;
    depth = type->element->depth;
  }
  for (guint32 i = 0; i < type->n_members; i++) {
    const FwMember *member = &type->members[i];

    if (member->offset > FW_MAX_TYPE_BYTES || member->size > FW_MAX_TYPE_BYTES)
      return FALSE;
    n_parts += member->type->n_parts;
    depth = MAX(depth, member->type->depth);
  }
  if (n_parts >= FW_MAX_TYPE_PARTS || depth >= FW_MAX_TYPE_DEPTH)
    return FALSE;
  type->n_parts = n_parts + 1;
  type->depth = depth + 1;
  return type->size <= FW_MAX_TYPE_BYTES;
}

const FwType *
fw_type_innermost(const FwType *type)
{
  while (type->element)
    type = type->element;
  return type;
}

gboolean
fw_type_is_flexible(const FwType *type)
{
  const FwMember *last;

  if (type->kind != FW_TYPE_KIND_STRUCT || type->n_members == 0)
    return FALSE;
  last = &type->members[type->n_members - 1];
  return last->type->element && last->type->size == 0;
}

typedef struct {
  FwMemberFunc visit;
  gpointer data;
} Visitor;

static void visit_range(const Visitor *visitor, gsize outer, const FwType *type, guint64 start,
                        guint64 end);

/* Folds the range onto one element. There it is the whole, one piece, or both ends. */
static void
visit_elements(const Visitor *visitor, gsize outer, const FwType *element, guint64 start,
               guint64 end)
{
  guint64 folded_start = start % element->size;
  guint64 folded_end = folded_start + (end - start);

  if (end - start >= element->size) {
    visit_range(visitor, outer, element, 0, element->size);
  } else if (folded_end <= element->size) {
    visit_range(visitor, outer, element, folded_start, folded_end);
  } else {
    visit_range(visitor, outer, element, folded_start, element->size);
    visit_range(visitor, outer, element, 0, folded_end - element->size);
  }
}

static void
visit_range(const Visitor *visitor, gsize outer, const FwType *type, guint64 start, guint64 end)
{
  if (type->element)
    visit_elements(visitor, outer, type->element, start, end);

  for (guint32 i = 0; i < type->n_members && type->members[i].offset < end; i++) {
    const FwMember *member = &type->members[i];
    gboolean is_endless = i + 1 == type->n_members && fw_type_is_flexible(type);
    guint64 from = MAX(start, member->offset);
    guint64 to = is_endless ? end : MIN(end, member->offset + member->size);
    gsize inner;

    if (from >= to)
      continue;
    inner = visitor->visit(outer, type, i, visitor->data);
    visit_range(visitor, inner, member->type, from - member->offset, to - member->offset);
  }
}

void
fw_type_visit(const FwType *type, guint64 offset, guint64 n_bytes, FwMemberFunc visit,
              gpointer data)
{
  Visitor visitor = {.visit = visit, .data = data};
  guint64 end;

  if (offset > FW_MAX_TYPE_BYTES)
    return;
  end = offset + CLAMP(n_bytes, 1, FW_MAX_TYPE_BYTES);
  /* An access may run beyond the last element of an array. */
  if (type->element && type->size > offset)
    end = MIN(end, type->size);
  visit_range(&visitor, 0, type, offset, end);
}

void
fw_field_path_append(GString *path, const FwMember *member)
{
  if (path->len > 0 && *member->name)
    g_string_append_c(path, '.');
  g_string_append(path, member->name);
}
