project('kiln', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.64',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

application_id = 'org.kiln.Kiln'
datadir = get_option('prefix') / get_option('datadir')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Kiln"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGETTEXT_PACKAGE="kiln"',
  '-DKILN_APPLICATION_ID="@0@"'.format(application_id),
  '-DKILN_LOCALEDIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
  '-DKILN_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wno-format-nonliteral',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

glib_dep = dependency('glib-2.0', version: '>= 2.74')
gio_dep = dependency('gio-2.0', version: '>= 2.74')
math_dep = cc.find_library('m', required: false)
traceevent_dep = dependency('libtraceevent')
protobuf_c_dep = dependency('libprotobuf-c')
yajl_dep = dependency('yajl')
perfdata_dep = subproject('libperfdata').get_variable('perfdata_dep')

subdir('data')
subdir('src')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
