<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/flamewatch/Flamewatch">
    <file>style.css</file>
    <file>chart/chart-area.ui</file>
    <file>chart/chart-view.ui</file>
    <file>code/code-view.ui</file>
    <file>code/function-chooser.ui</file>
    <file>code/listing-area.ui</file>
    <file>code/source-pane.ui</file>
    <file>common/stack-pane.ui</file>
    <file>common/table-search-bar.ui</file>
    <file>common/table-view.ui</file>
    <file>filter/chip-row.ui</file>
    <file>filter/comparison-editor.ui</file>
    <file>filter/event-chooser.ui</file>
    <file>filter/filter-bar.ui</file>
    <file>filter/filter-builder.ui</file>
    <file>filter/filter-row.ui</file>
    <file>flame/flame-area.ui</file>
    <file>flame/flame-preview.ui</file>
    <file>flame/flame-search.ui</file>
    <file>flame/flame-view.ui</file>
    <file>functions/function-details.ui</file>
    <file>functions/functions-view.ui</file>
    <file>heap/heap-area.ui</file>
    <file>heap/heap-view.ui</file>
    <file>heap/site-pane.ui</file>
    <file>memory/heatmap-area.ui</file>
    <file>memory/layout-view.ui</file>
    <file>memory/levels-offer.ui</file>
    <file>memory/memory-view.ui</file>
    <file>record/event-card.ui</file>
    <file>record/live-page.ui</file>
    <file>record/memory-group.ui</file>
    <file>record/process-list.ui</file>
    <file>record/record-dialog.ui</file>
    <file>record/watch-card.ui</file>
    <file>record/watch-list.ui</file>
    <file>runs/run-list.ui</file>
    <file>session/baseline-bar.ui</file>
    <file>session/header.ui</file>
    <file>session/loading-page.ui</file>
    <file>session/session-page.ui</file>
    <file>session/transform-bar.ui</file>
    <file>strip/lanes-area.ui</file>
    <file>strip/time-ruler.ui</file>
    <file>summary/finding-row.ui</file>
    <file>summary/findings-group.ui</file>
    <file>summary/summary-view.ui</file>
    <file>tree/tree-view.ui</file>
    <file>waits/wait-details.ui</file>
    <file>waits/waits-view.ui</file>
    <file>watch/timeline-area.ui</file>
    <file>watch/watch-view.ui</file>
    <file>welcome/welcome-page.ui</file>
    <file>window.ui</file>
  </gresource>
  <gresource prefix="/org/flamewatch/Flamewatch/icons/scalable/actions">
    <file alias="fw-chart-symbolic.svg">icons/fw-chart-symbolic.svg</file>
    <file alias="fw-code-symbolic.svg">icons/fw-code-symbolic.svg</file>
    <file alias="fw-compare-symbolic.svg">icons/fw-compare-symbolic.svg</file>
    <file alias="fw-filter-symbolic.svg">icons/fw-filter-symbolic.svg</file>
    <file alias="fw-flame-symbolic.svg">icons/fw-flame-symbolic.svg</file>
    <file alias="fw-functions-symbolic.svg">icons/fw-functions-symbolic.svg</file>
    <file alias="fw-heap-symbolic.svg">icons/fw-heap-symbolic.svg</file>
    <file alias="fw-memory-symbolic.svg">icons/fw-memory-symbolic.svg</file>
    <file alias="fw-summary-symbolic.svg">icons/fw-summary-symbolic.svg</file>
    <file alias="fw-tree-symbolic.svg">icons/fw-tree-symbolic.svg</file>
    <file alias="fw-waits-symbolic.svg">icons/fw-waits-symbolic.svg</file>
    <file alias="fw-watch-symbolic.svg">icons/fw-watch-symbolic.svg</file>
    <file>org.flamewatch.Flamewatch.svg</file>
  </gresource>
</gresources>
