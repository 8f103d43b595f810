project('libperfdata', 'c', version: '0.1.0', license: 'GPL-3.0-or-later')
perfdata_dep = declare_dependency(include_directories: 'src', dependencies: dependency('glib-2.0'))
