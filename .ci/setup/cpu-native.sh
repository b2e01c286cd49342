# @halyard/cpu-native is tested with both compilers and their sanitizers. Its NEON code runs under QEMU.
debian gcc g++ libc6-dev clang libclang-rt-dev qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
