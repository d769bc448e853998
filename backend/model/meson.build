model_uses = [base]
model_sources = files(
  'allocator.c',
  'code-map.c',
  'code.c',
  'data-set.c',
  'data.c',
  'event.c',
  'execution.c',
  'field-text.c',
  'fields.c',
  'generic-events.c',
  'own-work.c',
  'packed-column.c',
  'profile.c',
  'source-text.c',
  'type.c',
  'watch.c',
)
model = declare_dependency(
  link_with: static_library('model', model_sources, dependencies: model_uses),
  dependencies: model_uses)
