# Language, warnings, optimisation and sanitizers.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O3 -g1")
set(CMAKE_C_FLAGS_CHECKED "-O1 -g1 -fno-omit-frame-pointer")

# No fused multiply-add, so that every machine gives the same last bit. Cells are read through unions and casts.
add_compile_options(-std=gnu17 -ffp-contract=off -fno-math-errno -fno-strict-aliasing)
# Plain char is unsigned on aarch64. One meaning everywhere keeps hashes, orders and parsers the same.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fsigned-char)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat -Wformat-security
                    -Wno-missing-field-initializers "-ffile-prefix-map=${CMAKE_SOURCE_DIR}/=")
if(MC_WERROR)
  add_compile_options(-Werror)
endif()
if(MC_SANITIZE)
  add_compile_options(-fsanitize=${MC_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${MC_SANITIZE})
  if(MC_SANITIZE MATCHES address)
    add_compile_definitions(MC_ASAN)
  endif()
endif()
if(MC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
endif()
