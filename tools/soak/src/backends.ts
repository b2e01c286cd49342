import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/cuda-native";
import "@halyard/webgpu";
