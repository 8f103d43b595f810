# Headers are included as "part/kiln-name.h". Each part may use only the parts before it
# that docs/architecture.md lists for it.
src_inc = include_directories('.')

subdir('profile')
subdir('symbols')
subdir('unwind')
subdir('ingest')
subdir('analysis')
subdir('annotate')
subdir('explain')
subdir('tables')
subdir('render')
subdir('export')
subdir('pack')
subdir('record')
subdir('model')
subdir('cli')
subdir('ui')
