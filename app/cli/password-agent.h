/* Lets polkit ask for a password on the terminal. Only the main thread. */
#pragma once

/* Starts polkit's text agent, and waits until it is ready. It asks only if the desktop has no agent
 * that would, and it ends with this process. Root needs none, and without a terminal there is none.
 */
void fw_start_password_agent(void);
