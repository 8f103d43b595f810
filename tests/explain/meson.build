foreach name : ['explain', 'health']
  test(name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [explain_dep, test_support_dep]),
    env: test_env,
    suite: 'explain',
  )
endforeach

test('findings',
  executable('test-findings', 'test-findings.c',
    c_args: '-DKILN_CLI="@0@"'.format(kiln_cli.full_path()),
    dependencies: [explain_dep, test_support_dep],
  ),
  depends: kiln_cli,
  env: test_env,
  suite: 'explain',
  timeout: 120,
)
