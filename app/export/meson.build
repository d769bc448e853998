page_parts = []
foreach name : ['page.css', 'page.js']
  page_parts += custom_target(input: name, output: name + '.inc', capture: true,
    command: [files('../../build-aux/embed'), '@INPUT@'])
endforeach

export_uses = [views, pprof, dependency('json-glib-1.0'), dependency('zlib')]
export_sources = files(
  'export.c',
  'findings.c',
  'folded.c',
  'format.c',
  'html-graph.c',
  'html-markup.c',
  'html-page.c',
  'picture-view.c',
  'picture.c',
  'pprof-heap.c',
  'pprof.c',
  'summary.c',
  'tables.c',
  'text-table.c',
)
export = declare_dependency(
  link_with: static_library('export', export_sources, page_parts, dependencies: export_uses),
  dependencies: export_uses)
