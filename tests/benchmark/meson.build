bench_window = executable('bench-window', 'bench-window.c',
  include_directories: include_directories('../ui'),
  link_with: ui_test_lib,
  dependencies: ui_test_deps,
)
bench_launch = executable('bench-launch', 'bench-launch.c', dependencies: [gio_dep, dependency('x11')])

bench_record = executable('bench-record', 'bench-record.c',
  include_directories: include_directories('../ui'),
  link_with: ui_test_lib,
  dependencies: ui_test_deps,
)

benchmark('recording', find_program('bench-record.py'),
  args: ['--cli', kiln_cli, '--window', bench_record],
  timeout: 900,
  verbose: true,
)

benchmark('everything', find_program('run.py'),
  args: [
    '--cli', kiln_cli,
    '--kiln', kiln_exe,
    '--launch', bench_launch,
    '--window', bench_window,
    '--stepper', step_branches,
    '--work', meson.current_build_dir() / 'inputs',
  ],
  depends: kiln_pictures,
  timeout: 3600,
  verbose: true,
)
