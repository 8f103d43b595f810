project('libperfdata', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2'],
)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="libperfdata"',
  '-DGETTEXT_PACKAGE="kiln"',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  '-Wno-unused-parameter',
  '-Wshadow',
  language: 'c',
)

glib_dep = dependency('glib-2.0', version: '>= 2.74')
zstd_dep = dependency('libzstd')

perfdata_lib = static_library('perfdata',
  'src/pd-attr.c',
  'src/pd-block.c',
  'src/pd-event-name.c',
  'src/pd-features.c',
  'src/pd-file-header.c',
  'src/pd-metadata.c',
  'src/pd-reader.c',
  'src/pd-sample.c',
  'src/pd-sideband.c',
  'src/pd-simpleperf.c',
  'src/pd-sorter.c',
  'src/pd-stream.c',
  'src/pd-tracing.c',
  'src/pd-writer-records.c',
  'src/pd-writer.c',
  dependencies: [glib_dep, zstd_dep],
)
perfdata_dep = declare_dependency(
  link_with: perfdata_lib,
  include_directories: 'src',
  dependencies: glib_dep,
)

if get_option('tests')
  subdir('tests')
endif
