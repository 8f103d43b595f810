foreach name : ['debuginfod', 'generated-code', 'languages', 'locate', 'names', 'ownership', 'scanning', 'symbols']
  test(name,
    executable('test-' + name, 'test-' + name + '.c', 'test-sampling.c',
      include_directories: include_directories('../load'),
      link_whole: load_support_lib,
      link_args: load_link_args,
      dependencies: load_deps,
    ),
    suite: 'symbols',
    protocol: 'tap',
    env: test_env,
    timeout: 180,
  )
endforeach
