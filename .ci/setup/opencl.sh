# examples/plugin-opencl runs on PoCL, an OpenCL driver for the CPU. Oclgrind looks for races in the code that it prints.
debian ocl-icd-libopencl1 pocl-opencl-icd oclgrind
