clang = find_program('clang')
bpftool = find_program('bpftool', dirs: ['/usr/sbin', '/sbin'])
libbpf = dependency('libbpf', version: '>= 1.1')

bpf_compile = [
  clang, '-target', 'bpf', '-O2', '-g', '-Wall', '-Wextra', '-Werror',
  '-DFW_ARCH_HEADER="bpf/arch-@0@.bpf.h"'.format(host_machine.cpu_family()),
  '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'backend',
  '-idirafter', libbpf.get_variable('includedir'),
  '-ffile-prefix-map=@0@=.'.format(meson.project_build_root()),
  '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
]

sampler_object = custom_target(
  input: 'sampler.bpf.c', output: 'sampler.bpf.o', depfile: 'sampler.d', command: bpf_compile)
sampler_skeleton = custom_target(
  input: sampler_object, output: 'sampler.skel.h', capture: true,
  command: [bpftool, 'gen', 'skeleton', '@INPUT@', 'name', 'fw_sampler'])
