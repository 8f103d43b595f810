# Opened on demand by kiln-cli-draw.c.
module_dir = get_option('libdir') / 'kiln'
kiln_pictures = shared_module('kiln-pictures',
  link_whole: picture_lib,
  dependencies: picture_deps,
  install: true,
  install_dir: module_dir,
)

modules_from_bindir = module_dir

foreach level : get_option('bindir').split('/')
  modules_from_bindir = '..' / modules_from_bindir
endforeach

cli_deps = [ingest_dep, export_dep, pack_dep, record_dep, cc.find_library('dl', required: false)]
cli_lib = static_library('kiln-cli',
  'kiln-cli-code.c',
  'kiln-cli-draw.c',
  'kiln-cli-health.c',
  'kiln-cli-load.c',
  'kiln-cli-commands.c',
  'kiln-cli-options.c',
  'kiln-cli-print.c',
  'kiln-command-annotate.c',
  'kiln-command-branches.c',
  'kiln-command-callers.c',
  'kiln-command-diff.c',
  'kiln-command-events.c',
  'kiln-command-explain.c',
  'kiln-command-export.c',
  'kiln-command-info.c',
  'kiln-command-pack.c',
  'kiln-command-record.c',
  'kiln-command-report.c',
  'kiln-command-spans.c',
  'kiln-command-trace.c',
  'kiln-command-tree.c',
  'kiln-command-waits.c',
  c_args: [
    '-DKILN_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    '-DKILN_MODULES_FROM_BINDIR="@0@"'.format(modules_from_bindir),
  ],
  dependencies: cli_deps,
)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: cli_deps)

kiln_cli = executable('kiln-cli', 'kiln-cli-main.c', dependencies: cli_dep, install: true)
