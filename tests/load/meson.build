load_sources = ['test-stacks.c', 'test-synthetic.c']
load_link_args = []
if get_option('b_sanitize').contains('thread')
  load_sources += 'test-tsan.c'
  foreach name : ['mutex_lock', 'mutex_trylock', 'mutex_unlock', 'cond_wait', 'once_init_enter', 'once_init_leave',
                  'thread_pool_new', 'thread_pool_push', 'thread_pool_free']
    load_link_args += '-Wl,--wrap=g_' + name
  endforeach
endif

load_deps = [test_support_dep, ingest_dep, export_dep, perfdata_dep]
load_support_lib = static_library('test-load-support', load_sources, dependencies: load_deps)

foreach name : ['address-space', 'archives', 'live', 'mapping', 'profile', 'repair', 'replay', 'several', 'unwind']
  test(name,
    executable('test-' + name, 'test-' + name + '.c',
      link_whole: load_support_lib,
      link_args: load_link_args,
      dependencies: load_deps,
    ),
    suite: 'load',
    protocol: 'tap',
    env: test_env,
    timeout: 180,
  )
endforeach
