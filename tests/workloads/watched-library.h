#pragma once

extern volatile long library_count;

void library_work(void);
