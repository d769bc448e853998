analysis_uses = [filter, isa]
analysis_sources = []

# Each folder adds its own files to analysis_sources.
subdir('select')
subdir('tables')
subdir('calls')
subdir('code')
subdir('memory')
subdir('heap')
subdir('allocations')
subdir('watch')
subdir('waits')
subdir('summary')
subdir('findings')

analysis = declare_dependency(
  link_with: static_library('analysis', analysis_sources, dependencies: analysis_uses),
  dependencies: analysis_uses)
