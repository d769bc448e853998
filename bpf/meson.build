# Each is a folder with NAME.bpf.c, from which bpf/NAME.skel.h and its `struct fw_NAME` are made.
bpf_programs = ['allocations', 'arguments', 'family', 'sampler', 'waits']

clang = find_program('clang')
bpftool = find_program('bpftool', dirs: ['/usr/sbin', '/sbin'])
libbpf = dependency('libbpf', version: '>= 1.1')

bpf_compile = [
  clang, '-target', 'bpf', '-mcpu=v3', '-O2', '-g', '-Wall', '-Wextra', '-Werror',
  '-DFW_ARCH_HEADER="bpf/arch-@0@.bpf.h"'.format(host_machine.cpu_family()),
  '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'backend',
  '-idirafter', libbpf.get_variable('includedir'),
  '-ffile-prefix-map=@0@=.'.format(meson.project_build_root()),
  '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
]

skeletons = []
foreach name : bpf_programs
  object = custom_target(
    input: name / name + '.bpf.c', output: name + '.bpf.o', depfile: name + '.d',
    command: bpf_compile)
  skeletons += custom_target(
    input: object, output: name + '.skel.h', capture: true,
    command: [bpftool, 'gen', 'skeleton', '@INPUT@', 'name', 'fw_' + name])
endforeach
