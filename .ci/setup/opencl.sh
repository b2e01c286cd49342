# examples/plugin-opencl runs on PoCL, an OpenCL driver for the CPU.
debian ocl-icd-libopencl1 pocl-opencl-icd
