#include "model/field-text.h"

#include "base/text.h"

static const char *
comm_text(const FwTextSource *source)
{
  return source->task->comm;
}

static const char *
cgroup_text(const FwTextSource *source)
{
  return source->task->cgroup;
}

static const char *
event_text(const FwTextSource *source)
{
  return source->event->name;
}

static const char *
symbol_text(const FwTextSource *source)
{
  return source->symbol->name;
}

static const char *
signature_text(const FwTextSource *source)
{
  return fw_symbol_signature(source->symbol);
}

static const char *
dso_text(const FwTextSource *source)
{
  const FwDso *dso = source->symbol->dso;

  if (!dso)
    return NULL;
  return source->wants_path ? dso->path : dso->name;
}

static const char *
file_text(const FwTextSource *source)
{
  const char *path = source->frame->file;

  if (!path)
    return NULL;
  return source->wants_path ? path : fw_file_name(path);
}

typedef const char *(*Accessor)(const FwTextSource *source);

#define ACCESSOR(unused, name, traits, accessor, ...) [FW_FIELD_##name] = (accessor),

static const Accessor accessors[FW_N_FIELDS] = {
    FW_FIELD_TABLE(FW_ROW_SKIP, FW_ROW_SKIP, ACCESSOR, FW_ROW_SKIP, 0)};

gboolean
fw_field_has_text(FwField field)
{
  return accessors[field] != NULL;
}

const char *
fw_field_text(FwField field, const FwTextSource *source)
{
  return accessors[field](source);
}
