#pragma once

#ifdef __cplusplus
extern "C"
#endif
long with_tax(long cents, int percent);
