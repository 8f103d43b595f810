foreach name : ['explain', 'health']
  test(name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [explain_dep, test_support_dep]),
    env: test_env,
    suite: 'explain',
  )
endforeach
