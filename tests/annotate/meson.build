step_branches = executable('step-branches', 'step-branches.c',
  dependencies: [annotate_dep, perfdata_dep],
)

annotate_support_dep = declare_dependency(
  link_with: static_library('test-recording', 'test-recording.c',
    dependencies: [annotate_dep, ingest_dep, test_support_dep],
  ),
  include_directories: include_directories('.'),
  dependencies: [annotate_dep, ingest_dep, test_support_dep],
)

foreach name : ['annotation', 'branches', 'commands', 'disassembler', 'other-code', 'source', 'trust']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      c_args: [
        '-DKILN_CLI="@0@"'.format(kiln_cli.full_path()),
        '-DSTEP_BRANCHES="@0@"'.format(step_branches.full_path()),
      ],
      include_directories: include_directories('../load'),
      link_with: load_support_lib,
      link_args: load_link_args,
      dependencies: [annotate_support_dep, perfdata_dep],
    ),
    depends: [kiln_cli, step_branches],
    env: test_env,
    suite: 'annotate',
    timeout: 120,
  )
endforeach
