/* The CPU engine has none of cuBLAS's first interface, but a program may include its header. */
#include "cublas_api.h"
