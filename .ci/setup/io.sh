# NumPy and the safetensors library, which must read what @halyard/io writes.
conda_forge python python=3.12 numpy safetensors ml_dtypes
export HALYARD_PYTHON="$TOOLS/python/bin/python"
