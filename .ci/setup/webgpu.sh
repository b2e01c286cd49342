# Chromium runs the browser tests, and brings SwiftShader. Dawn reaches that and lavapipe through the Vulkan loader.
# Debian 12's own lavapipe is too old for Dawn.
debian chromium libvulkan1
conda_forge lavapipe mesa-lavapipe
export HALYARD_LAVAPIPE_ICD="$TOOLS/lavapipe/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
# Deno has the other WGSL compiler, Naga.
conda_forge deno deno
export HALYARD_DENO="$TOOLS/deno/bin/deno"
# The kit also runs on cpu in the other two browser engines.
debian firefox-esr webkit2gtk-driver xvfb xauth
# The GPU bundle carries these.
debian libegl1 libglvnd0
