# cuda.h, nvrtc.h, NVRTC and the disassembler, for the tests of @halyard/cuda-native. None of them needs a GPU.

command -v c++ >/dev/null || debian g++
conda_forge cuda cuda-nvrtc-dev=13.0 cuda-cudart-dev_linux-64=13.0 cuda-nvdisasm=13.0
export HALYARD_TEST_CUDA_TOOLKIT="$TOOLS/cuda/targets/x86_64-linux"
