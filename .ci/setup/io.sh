# NumPy and the safetensors library must read what @halyard/io writes. The gguf library quantises the chat example's model.
conda_forge python python=3.12 numpy safetensors ml_dtypes gguf
export HALYARD_PYTHON="$TOOLS/python/bin/python"
