views_uses = [render]
views_sources = files(
  'needs.c',
  'registry.c',
  'view.c',
)
views = declare_dependency(
  link_with: static_library('views', views_sources, dependencies: views_uses),
  dependencies: views_uses)
