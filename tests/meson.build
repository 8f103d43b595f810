test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly',
  'G_SLICE': 'always-malloc',
  'DEBUGINFOD_URLS': '',
  'LC_ALL': 'C.UTF-8',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

subdir('support')
subdir('load')
subdir('symbols')
subdir('pack')
subdir('time')
subdir('fuzz')
subdir('analysis')
subdir('annotate')
subdir('explain')
subdir('export')
subdir('import')
subdir('compare')
subdir('cli')
subdir('record')
subdir('ui')
subdir('benchmark')
