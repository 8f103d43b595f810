test_record = executable('test-record', 'test-record.c',
  c_args: '-DKILN_CLI_DIR="@0@"'.format(meson.project_build_root() / 'src/cli'),
  dependencies: test_support_dep,
)
foreach name, path : {'record': '/record', 'record-stream': '/stream', 'live-health': '/health'}
  test(name, test_record,
    args: ['-p', path],
    depends: kiln_cli,
    env: test_env,
    suite: 'record',
    timeout: 180,
  )
endforeach
