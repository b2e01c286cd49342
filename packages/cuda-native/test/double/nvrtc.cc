// libnvrtc, as a test double: it compiles CUDA C++ with the host compiler, for the driver double to run.
//
// DOUBLE_COMPILE is the command, and DOUBLE_KERNELS the folder where results are kept by the hash of their source.
// The sources stay there too, as .cu files, so that a later test can give them to the real NVRTC.

#include <nvrtc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

struct _nvrtcProgram {
  std::string source, log, cubin, ptx;
};

namespace {

constexpr int supported[] = {75, 80, 86, 89, 90};

bool isWordCharacter(char character) { return isalnum(character) || character == '_'; }

// The identifier that ends just before `end`.
std::string wordBefore(const std::string& text, size_t end) {
  size_t start = end;
  while (start > 0 && isWordCharacter(text[start - 1])) start--;
  return text.substr(start, end - start);
}

// Replaces each statement from `opening` up to the semicolon of `closing`. `rewrite` gets what follows `opening`.
template <typename Rewrite>
void rewriteStatements(std::string& text, const std::string& opening, const char* closing, Rewrite rewrite) {
  for (size_t start; (start = text.find(opening)) != std::string::npos;) {
    const size_t length = text.find(closing, start) + 1 - start;
    text.replace(start, length, rewrite(text.substr(start + opening.size(), length - opening.size())));
  }
}

std::string forHost(const std::string& source) {
  std::string text = "#line 1 \"kernel.cu\"\n" + source + "\n";
  rewriteStatements(text, "asm(\"", ");", [](std::string rest) {
    std::replace(rest.begin(), rest.end(), '.', '_');
    return "double_" + rest.substr(0, rest.find(' ')) + "(result, value)";
  });
  rewriteStatements(text, "extern __shared__ ", "];", [](const std::string& rest) {
    const std::string name = wordBefore(rest, rest.find('['));
    const std::string type = rest.substr(0, rest.find('[') - name.size());
    return "auto* " + name + " = (" + type + "*)double_share->sharedMemory";
  });
  const bool meets = source.find("__syncthreads") != std::string::npos || source.find("__shfl") != std::string::npos;
  for (size_t at = 0; (at = source.find("extern \"C\" __global__", at)) != std::string::npos;) {
    at = source.find('(', at);
    if (wordBefore(source, at) == "__launch_bounds__") at = source.find('(', at + 1);
    text += "DOUBLE_ENTRY(" + wordBefore(source, at) + (meets ? ", true)\n" : ", false)\n");
  }
  return text;
}

// Compiles under a name of its own first, since tests run side by side.
bool build(_nvrtcProgram& program, const std::string& stem) {
  const std::string scratch = stem + "." + std::to_string(gettid());
  std::ofstream(scratch + ".cc") << forHost(program.source);
  const std::string command = std::string(getenv("DOUBLE_COMPILE")) + " '" + scratch + ".cc' -o '" + scratch + "' 2>&1";
  FILE* output = popen(command.c_str(), "re");
  for (int character; (character = fgetc(output)) != EOF;) program.log += char(character);
  const bool built = pclose(output) == 0;
  remove((scratch + ".cc").c_str());
  if (built) {
    std::ofstream(stem + ".cu") << program.source;
    rename(scratch.c_str(), (stem + ".so").c_str());
  }
  return built;
}

nvrtcResult sizeOf(const std::string& output, size_t* size) {
  *size = output.empty() ? 0 : output.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult give(const std::string& output, char* bytes) { return strcpy(bytes, output.c_str()), NVRTC_SUCCESS; }

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult status) {
  return status == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR_INVALID_OPTION";
}

nvrtcResult nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 0, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return *count = std::size(supported), NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int* all) { return memcpy(all, supported, sizeof supported), NVRTC_SUCCESS; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int, const char* const*,
                               const char* const*) {
  return *program = new _nvrtcProgram{source, "", "", ""}, NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { return delete *program, NVRTC_SUCCESS; }

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  char kind[8];
  int architecture;
  if (count != 1 || sscanf(options[0], "--gpu-architecture=%7[a-z]_%d", kind, &architecture) != 2 ||
      !std::count(std::begin(supported), std::end(supported), architecture)) {
    program->log = std::string("the double takes one supported architecture and no other option: ") + options[count - 1];
    return NVRTC_ERROR_INVALID_OPTION;
  }
  const std::string stem = getenv("DOUBLE_KERNELS") + ("/" + std::to_string(std::hash<std::string>()(program->source)));
  if (access((stem + ".so").c_str(), R_OK) != 0 && !build(*program, stem)) return NVRTC_ERROR_COMPILATION;
  (strcmp(kind, "sm") == 0 ? program->cubin : program->ptx) =
      "DOUBLE " + std::string(kind) + "_" + std::to_string(architecture) + " " + stem + ".so";
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) { return sizeOf(program->log, size); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return give(program->log, log); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) { return sizeOf(program->cubin, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return give(program->cubin, cubin); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) { return sizeOf(program->ptx, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return give(program->ptx, ptx); }
