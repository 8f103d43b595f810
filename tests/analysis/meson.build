foreach name : ['analysis', 'diff', 'names', 'properties', 'timeline']
  test(name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [tables_dep, test_support_dep]),
    env: test_env,
    suite: 'analysis',
    timeout: 120,
  )
endforeach
