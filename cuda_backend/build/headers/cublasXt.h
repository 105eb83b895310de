/* The CPU engine has none of cuBLASXt, but a program may include its header. */
#include "cublas_v2.h"
