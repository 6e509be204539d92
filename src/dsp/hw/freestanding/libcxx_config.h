// Configures libc++'s headers for the DSP, where we link no C or C++ library.
#pragma once

#define _LIBCPP___CONFIG_SITE  // takes the place of the configuration that the host's libc++ ships
#define _LIBCPP_ABI_VERSION 1
#define _LIBCPP_ABI_NAMESPACE __1
#define _LIBCPP_ABI_FORCE_ITANIUM 0
#define _LIBCPP_ABI_FORCE_MICROSOFT 0
#define _LIBCPP_HAS_THREADS 0
#define _LIBCPP_HAS_MONOTONIC_CLOCK 0
#define _LIBCPP_HAS_TERMINAL 0
#define _LIBCPP_HAS_MUSL_LIBC 0
#define _LIBCPP_HAS_FILESYSTEM 0
#define _LIBCPP_HAS_RANDOM_DEVICE 0
#define _LIBCPP_HAS_LOCALIZATION 0
#define _LIBCPP_HAS_UNICODE 0
#define _LIBCPP_HAS_WIDE_CHARACTERS 0
#define _LIBCPP_HAS_TIME_ZONE_DATABASE 0
#define _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS 0
#define _LIBCPP_PSTL_BACKEND_SERIAL
#define _LIBCPP_HARDENING_MODE_DEFAULT 2      // none
#define _LIBCPP_ASSERTION_SEMANTIC_DEFAULT 2  // follow the hardening mode

// The C declarations that those headers mention. We call none but the memory functions in string.h.
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define EOF (-1)
using time_t = long;
struct ldiv_t {
    long quot, rem;
};
struct lldiv_t {
    long long quot, rem;
};
extern "C" {
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);
int remove(const char*);
}
