/* Opens files of a recorder's targets that the recorder, having no privileges, cannot. It is a
 * process of its own, because opening a file can wait for ever. It reads no more of one than
 * the type in its ELF header. */
#pragma once

/* Serves the socket on its standard input until that closes. Returns an exit status. */
int fw_broker_run(void);
