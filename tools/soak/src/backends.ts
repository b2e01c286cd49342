import "@halyard/cpu";
import "@halyard/cuda-native";
import "@halyard/webgpu";
