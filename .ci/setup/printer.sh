# The kernel printer's tests compile its output as C, with the undefined-behaviour sanitizer.
debian gcc libc6-dev
