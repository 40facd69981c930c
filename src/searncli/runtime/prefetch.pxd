# `prefetch` asks the processor to start loading an address into its cache. It does nothing under a
# compiler that lacks the builtin.

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define searn_prefetch(address) __builtin_prefetch(address)
    #else
    #define searn_prefetch(address) ((void)0)
    #endif
    """
    void prefetch "searn_prefetch"(const void* address) noexcept nogil
