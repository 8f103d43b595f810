export_env = test_env
export_env.set('LSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() / '../cli/fontconfig.supp')

test('export',
  executable('test-export', 'test-export.c', dependencies: [export_dep, picture_dep, test_support_dep]),
  env: export_env,
  suite: 'export',
  timeout: 120,
)

test('page',
  executable('test-page', 'test-page.c',
    c_args: '-DKILN_CLI="@0@"'.format(kiln_cli.full_path()),
    dependencies: test_support_dep,
  ),
  depends: [kiln_cli, kiln_pictures],
  env: test_env,
  suite: 'export',
  timeout: 120,
)
