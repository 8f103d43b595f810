test('export',
  executable('test-export', 'test-export.c', dependencies: [export_dep, picture_dep, test_support_dep]),
  env: test_env,
  suite: 'export',
  timeout: 120,
)
