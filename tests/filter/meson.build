evaluator_object = custom_target(
  input: 'evaluate.bpf.c', output: 'evaluate.bpf.o', depfile: 'evaluate.d', command: bpf_compile)
evaluator_skeleton = custom_target(
  input: evaluator_object, output: 'evaluate.skel.h', capture: true,
  command: [bpftool, 'gen', 'skeleton', '@INPUT@', 'name', 'evaluator'])

cases += [
  ['language', files('test-language.c'), [filter]],
  ['suggest', files('test-suggest.c'), [analysis]],
  ['pick', files('test-pick.c'), [filter]],
  ['property', files('test-property.c', 'world.c') + evaluator_skeleton, [analysis, libbpf]],
]
