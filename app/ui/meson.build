# The API is pinned to the oldest supported versions. Newer libraries then neither warn about
# deprecations nor offer functions that the old ones lack.
toolkit = declare_dependency(
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')])

ui_resources = gnome.compile_resources('resources', 'resources.xml', source_dir: ['.', '../../data/icons'])
ui_main = files('main.c')
ui_uses = [client, importer, naming, export, toolkit]
ui_sources = files(
  'common/canvas.c',
  'common/completion.c',
  'common/dialogs.c',
  'common/level-cell.c',
  'common/menus.c',
  'common/position-list.c',
  'common/settings.c',
  'common/table-cell.c',
  'common/table-view.c',
  'common/widgets.c',
  'common/work.c',
  'filter/filter-bar.c',
  'filter/filter-builder.c',
  'filter/filter-row.c',
  'filter/saved-filters.c',
  'filter/text-history.c',
  'flame/flame-area.c',
  'flame/flame-view.c',
  'flame/tree-steps.c',
  'functions/functions-view.c',
  'memory/heatmap-area.c',
  'memory/layout-view.c',
  'memory/levels-offer.c',
  'memory/memory-view.c',
  'record/command-line.c',
  'record/event-card.c',
  'record/live-page.c',
  'record/live-recording.c',
  'record/memory-group.c',
  'record/process-list.c',
  'record/record-dialog.c',
  'record/rerun.c',
  'record/running-processes.c',
  'record/watch-card.c',
  'record/watch-list.c',
  'session/baseline-bar.c',
  'document/document.c',
  'session/export-menu.c',
  'session/loading-page.c',
  'session/pages.c',
  'session/session-page.c',
  'strip/time-strip.c',
  'summary/summary-view.c',
  'time-axis/time-axis.c',
  'time-axis/viewport.c',
  'watch/timeline-area.c',
  'watch/watch-view.c',
  'welcome/demo.c',
  'welcome/welcome-page.c',
  'window.c',
)
ui = declare_dependency(
  link_with: static_library('ui', ui_sources, dependencies: ui_uses),
  sources: ui_resources,
  dependencies: ui_uses)
