gdbus_codegen = [find_program('gdbus-codegen'), '--interface-prefix', 'org.flamewatch.', '--c-namespace', 'Fw']
interface = []
foreach part : [['header', 'interface.h'], ['body', 'interface.c']]
  interface += custom_target(
    input: 'org.flamewatch.Helper1.xml', output: part[1],
    command: [gdbus_codegen, '--interface-info-' + part[0], '--output', '@OUTPUT@', '@INPUT@'])
endforeach

protocol_uses = [model, system, filter, gio]
protocol_sources = files(
  'bus.c',
  'caller.c',
  'channel.c',
  'dictionary.c',
  'grant.c',
  'request.c',
  'status.c',
)
protocol = declare_dependency(
  link_with: static_library('protocol', protocol_sources, interface, dependencies: protocol_uses),
  dependencies: protocol_uses)
