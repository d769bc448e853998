analysis_sources += files('match.c', 'selection.c', 'suggest.c', 'transforms.c')
