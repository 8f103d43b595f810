cli_env = test_env
cli_env.set('LSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() / 'fontconfig.supp')

test('cli',
  executable('test-cli', 'test-cli.c',
    c_args: '-DKILN_CLI="@0@"'.format(kiln_cli.full_path()),
    dependencies: test_support_dep,
  ),
  depends: [kiln_cli, kiln_pictures],
  env: cli_env,
  suite: 'cli',
  timeout: 180,
)
